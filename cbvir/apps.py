from django.apps import AppConfig
from django.utils.translation import gettext

from cbvir.errors import Refusal


class CbvirConfig(AppConfig):
    name = "cbvir"

    def ready(self) -> None:
        Refusal.translate = gettext
