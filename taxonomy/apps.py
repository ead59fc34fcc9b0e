from importlib import import_module

from django.apps import AppConfig


class TaxonomyConfig(AppConfig):
    name = "taxonomy"

    def ready(self) -> None:
        import_module("taxonomy.wiring")
