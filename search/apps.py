from importlib import import_module

from django.apps import AppConfig


class SearchConfig(AppConfig):
    name = "search"

    def ready(self) -> None:
        import_module("search.filters")  # registers with the main grid
        import_module("search.receivers")
        import_module("search.upkeep")
