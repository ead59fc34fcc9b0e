from importlib import import_module

from django.apps import AppConfig


class LibraryConfig(AppConfig):
    name = "cbvir.library"

    def ready(self) -> None:
        for declares_preferences in ("sources", "previews", "remote.downloads"):
            import_module(f"{self.name}.{declares_preferences}")
