from typing import Annotated

import typer
from django_typer.management import command

from cbvir.commands import ProductCommand, emit, say
from cbvir.errors import Invalid
from cbvir.library import terminal
from search import stored_descriptors
from search.descriptors import DESCRIPTORS


class Command(ProductCommand):
    help = "Compute the descriptors that only the papers' methods need."

    @command()
    def build(
        self, names: Annotated[list[str] | None, typer.Argument(help="Without any, all of them.")] = None
    ) -> None:
        """Compute descriptors for every image, and return when they are ready."""
        if unknown := [name for name in names or [] if name not in DESCRIPTORS]:
            raise Invalid(f"There is no descriptor {unknown[0]!r}. There are: {', '.join(DESCRIPTORS)}.")
        stored_descriptors.request(names or DESCRIPTORS)
        terminal.finish_indexing()
        say("The descriptors are ready.")

    @command(name="list")
    def list_(self) -> None:
        """Name every descriptor."""
        for name, descriptor in DESCRIPTORS.items():
            emit(f"{name}\t{descriptor.title}")
