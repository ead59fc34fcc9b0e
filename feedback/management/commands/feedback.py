from pathlib import Path
from typing import Annotated, Literal

import typer
from django_typer.management import command

from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, say, standard_output
from feedback.exchange import exporting, importing
from feedback.signals import import_finished


class Command(ProductCommand):
    help = "Import and export marks."

    @command(name="import")
    def import_(
        self,
        file: Annotated[Path, typer.Argument(help="CSV or .xlsx: user, image, and session or label.")],
        create_users: Annotated[bool, typer.Option("--create-users", help="Add unknown people as members.")] = False,
        one_of: Annotated[bool, typer.Option("--one-of", help="Each image has exactly one of the labels.")] = False,
        dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the file and record nothing.")] = False,
    ) -> None:
        """Record a file's marks, and return when the categories reflect them."""
        done = importing.import_file(OPERATOR, file, create_users=create_users, one_of=one_of, dry_run=dry_run)
        say(
            f"{'Would record' if dry_run else 'Recorded'} {done.marks:,} marks in {done.sessions:,} sessions, "
            f"with {done.users:,} new people. {done.already_there:,} sessions were there already."
        )
        if not dry_run:
            import_finished.send(Command)

    @command()
    def export(self, format: Literal["csv"] = "csv") -> None:
        """Print every standing mark, private ones too, in the import format."""
        exporting.export(OPERATOR, standard_output())
