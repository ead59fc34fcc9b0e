from typing import Literal

from django_typer.management import command

from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, emit_json, say
from taxonomy import exporting
from taxonomy.models import Category


class Command(ProductCommand):
    help = "Export or rebuild the categories."

    @command()
    def export(self, format: Literal["json"] = "json") -> None:
        """Print the proposed and approved categories, with their parents and members."""
        emit_json(exporting.as_json(OPERATOR))

    @command()
    def rebuild(self) -> None:
        """Recompute the categories from all the marks. Ids and curators' decisions stay."""
        from taxonomy.pipeline import run

        run.rebuild(OPERATOR)
        say(f"There are {Category.objects.shown().count():,} categories.")
