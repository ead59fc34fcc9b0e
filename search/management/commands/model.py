from typing import Annotated

import typer
from django_typer.management import command

from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, emit, say
from cbvir.library import terminal
from search import recipes


class Command(ProductCommand):
    help = "Show or change the embedding model."

    @command()
    def show(self) -> None:
        """Name the model in use, and one that is being built."""
        recipes.active_model()
        for recipe in recipes.models().order_by("-is_active"):
            waiting = recipe.vectors.filter(pending=True).count()
            emit(f"{'active' if recipe.is_active else 'building'}\t{recipe.name}\t{waiting:,} images to index")

    @command()
    def use(
        self, model: Annotated[str, typer.Argument(help="A SigLIP model: a folder, or OWNER/NAME[@REVISION].")]
    ) -> None:
        """Index with another model. Searches use the old one until the new one is ready, and no mark is lost."""
        recipe = recipes.use_model(OPERATOR, model)
        terminal.finish_indexing()
        say(f"The library now uses {recipe.name}.")
