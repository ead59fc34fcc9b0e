from importlib import import_module

from django.apps import AppConfig


class CampaignsConfig(AppConfig):
    name = "taxonomy.campaigns"

    def ready(self) -> None:
        import_module("taxonomy.campaigns.receivers")
