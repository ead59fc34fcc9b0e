import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from django_typer.management import command

from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, emit, say, standard_output
from cbvir.errors import Invalid
from cbvir.library.corrections import history, planning
from cbvir.library.corrections import table as captions
from cbvir.library.models import Image
from cbvir.library.reports import image_data
from cbvir.tables import write_table

Number = Annotated[int, typer.Argument(metavar="CORRECTION", help="Its number in `cbvir images history`.")]
CHANGE_COLUMNS = ("image", "path", "field", "before", "after")


class Command(ProductCommand):
    help = "Export the list of images, and correct their captions, credits, dates and reference numbers."

    @command()
    def export(self, format: Literal["json", "csv"] = "json") -> None:
        """As JSON, every image, the missing ones included. As CSV, a table to edit for `correct --table`."""
        if format == "csv":
            captions.export(OPERATOR, standard_output())
            return
        images = Image.objects.filter(state__in=[Image.State.PRESENT, Image.State.MISSING])
        sys.stdout.write("[")
        for position, image in enumerate(images.select_related("location__source").order_by("pk").iterator(2000)):
            sys.stdout.write((",\n" if position else "") + json.dumps(image_data(image)))
        emit("]")

    @command()
    def correct(
        self,
        table: Annotated[Path | None, typer.Option(help="CSV or .xlsx: image, and the fields to correct.")] = None,
        values: Annotated[list[str] | None, typer.Option("--set", metavar="FIELD=TEXT")] = None,
        restore: Annotated[list[str] | None, typer.Option(metavar="FIELD", help="Use the file's again.")] = None,
        replace: Annotated[tuple[str, str, str] | None, typer.Option(metavar="FIELD OLD NEW")] = None,
        image: Annotated[list[int] | None, typer.Option(min=1, max=2**63 - 1, help="An image's id.")] = None,
        source: Annotated[str, typer.Option(help="Only pictures of this source.")] = "",
        folder: Annotated[str, typer.Option(help="Only pictures below this folder of a source.")] = "",
        words: Annotated[str, typer.Option(help="Only pictures with these words in their name or text.")] = "",
        everything: Annotated[bool, typer.Option("--all", help="Every picture.")] = False,
        dry_run: Annotated[bool, typer.Option("--dry-run", help="Change nothing.")] = False,
    ) -> None:
        """Correct pictures in bulk or from a table, and print the changes as CSV. No file is written."""
        selection = planning.Selection(tuple(image or ()), source, folder, words, everything)
        if sum(map(bool, (table, values or restore, replace))) != 1 or (table and selection != planning.Selection()):
            raise Invalid("Give --table alone, or choose pictures and give either --replace, or --set and --restore.")
        if table:
            plan = planning.of_table(OPERATOR, table, table.name)
        elif replace:
            plan = planning.of_replacement(OPERATOR, selection, *replace)
        else:
            plan = planning.of_values(
                OPERATOR, selection, dict(map(_pair, values or ())) | dict.fromkeys(restore or ())
            )
        correction = None if dry_run else history.correct(OPERATOR, plan)
        write_table(standard_output(), CHANGE_COLUMNS, (change._asdict() for change in plan.changes))
        counts = "Fields: {changes:,}. Pictures: {images:,}.".format(**plan.summary())
        if correction:
            say(f"Corrected. {counts} `cbvir images undo {correction.pk}` takes it back.")
        else:
            say(f"This would be corrected. {counts}" if plan.changes else "There is nothing to change.")

    @command(name="history")
    def show_history(
        self,
        correction: Annotated[int | None, typer.Argument(help="List this correction's changes.")] = None,
        image: Annotated[int | None, typer.Option(help="List this image's changes.")] = None,
    ) -> None:
        """List the corrections as CSV, newest first."""
        if correction is not None:
            changes = history.of_correction(OPERATOR, history.one(OPERATOR, correction))
        elif image is not None:
            changes = history.of_image(OPERATOR, image)
        else:
            rows = history.described(OPERATOR, list(history.listed(OPERATOR)))
            write_table(standard_output(), ("id", "time", "by", "state", "images", "changes", "origin"), rows)
            return
        columns = ("correction", "time", "by", "state", *CHANGE_COLUMNS)
        write_table(standard_output(), columns, map(history.change_data, changes.iterator(2000)))

    @command()
    def undo(self, correction: Number) -> None:
        """Take a correction back. Later ones stand."""
        history.undo(OPERATOR, correction)
        say(f"Correction {correction} is undone.")

    @command()
    def redo(self, correction: Number) -> None:
        """Make a correction that was undone hold again."""
        history.publish(OPERATOR, correction)
        say(f"Correction {correction} holds.")


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise Invalid('Write --set as FIELD=TEXT, such as --set "credit=City Archive".')
    return name, value
