from importlib import import_module

from django.apps import AppConfig


class ShortlistsConfig(AppConfig):
    name = "feedback.shortlists"

    def ready(self) -> None:
        import_module("feedback.shortlists.receivers")
        import_module("feedback.shortlists.sharing")  # declares a preference
