import json
import sys
from enum import StrEnum
from typing import Annotated

import typer
from django_typer.management import command, initialize

from cbvir.commands import ProductCommand, emit
from cbvir.library.models import Image
from cbvir.library.reports import image_data


class Format(StrEnum):
    JSON = "json"


class Command(ProductCommand):
    help = "Export the list of images."

    @initialize()
    def images(self) -> None:
        """Export the list of images."""

    @command()
    def export(self, shape: Annotated[Format, typer.Option("--format")] = Format.JSON) -> None:
        """Print every image, the missing ones included."""
        images = Image.objects.filter(state__in=[Image.State.PRESENT, Image.State.MISSING])
        sys.stdout.write("[")
        for position, image in enumerate(images.select_related("location__source").order_by("pk").iterator(2000)):
            sys.stdout.write((",\n" if position else "") + json.dumps(image_data(image)))
        emit("]")
