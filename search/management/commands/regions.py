from typing import Annotated

import typer
from django_typer.management import command

from cbvir.accounts import access
from cbvir.accounts.models import OPERATOR, Collection
from cbvir.commands import ProductCommand, emit, say
from cbvir.library import terminal
from search.regions import building

Name = Annotated[str | None, typer.Argument(help="Without one, every collection.")]


class Command(ProductCommand):
    help = "Turn the index of regions, which finds small things inside images, on or off."

    @command()
    def on(self, collection: Name = None) -> None:
        """Build it, which runs the model once more for each image, and return when it is ready."""
        _turn(collection, on=True)
        terminal.finish_indexing()
        say("The index of regions is ready.")

    @command()
    def off(self, collection: Name = None) -> None:
        """Delete it."""
        _turn(collection, on=False)

    @command(name="list")
    def list_(self) -> None:
        """Print each collection, whether it is on, and how many of its images are indexed."""
        for row in building.states(OPERATOR):
            emit(f"{row['name']}\t{'on' if row['on'] else 'off'}\t{row['indexed']}\t{row['images']}")


def _turn(name: str | None, *, on: bool) -> None:
    for collection in [access.named(Collection, name)] if name else Collection.objects.all():
        building.turn(OPERATOR, collection, on=on)
