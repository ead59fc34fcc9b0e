from typing import Annotated

import typer
from django.core.paginator import Paginator
from django_typer.management import command

from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, emit, emit_json, say
from cbvir.library.scope import scope_for
from cbvir.library.terminal import printable
from search.copies import groups, ruling

READ_AT_ONCE = 5000


class Command(ProductCommand):
    help = "List duplicates, and keep one of a group or dismiss it. No file is ever deleted."

    @command(name="list")
    def list_(
        self,
        kind: Annotated[str, typer.Option(help="copies or near. Without it, both.")] = "",
        json: Annotated[bool, typer.Option("--json")] = False,
    ) -> None:
        """Print a line for each file of each open group: the group, its kind, the image's id and its path."""
        scope = scope_for(OPERATOR)
        pages = Paginator(list(groups.open_groups(scope, kind)), READ_AT_ONCE)
        found = [group for page in pages for group in groups.described(list(page), scope)]
        if json:
            emit_json([group.as_json() for group in found])
            return
        for number, group in enumerate(found, 1):
            for image in group.images:
                emit(f"{number}\t{group.kind}\t{image.pk}\t{printable(image.path)}")

    @command()
    def keep(self, kept: int, others: list[int]) -> None:
        """Hide the OTHERS, by id, and carry their marks over to KEPT."""
        say(f"Hidden. To take it back: cbvir duplicates undo {ruling.keep(OPERATOR, kept, others).pk}")

    @command()
    def dismiss(
        self,
        images: list[int],
        different: Annotated[bool, typer.Option("--different", help="They are no copies: unstack them.")] = False,
    ) -> None:
        """Keep them all, and take their group off the list."""
        number = ruling.dismiss(OPERATOR, images, different=different).pk
        say(f"Dismissed. To take it back: cbvir duplicates undo {number}")

    @command()
    def undo(self, number: int) -> None:
        """Take back a `keep` or a `dismiss`."""
        ruling.undo(OPERATOR, number)
