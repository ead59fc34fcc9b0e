from pathlib import Path
from typing import Annotated, Any

import typer

from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, emit_json, say
from cbvir.errors import Unavailable
from cbvir.library import reports, sources, terminal
from cbvir.library.models import Source


class Command(ProductCommand):
    help = "Add or rescan a folder, and return when it is indexed."

    def handle(
        self,
        folder: Annotated[Path, typer.Argument(help="A folder of pictures. It is only read.", readable=False)],
        as_json: Annotated[bool, typer.Option("--json", help="Print what changed as JSON.")] = False,
    ) -> None:
        before = reports.snapshot()
        source = sources.add_folder(OPERATOR, folder)
        try:
            terminal.finish_indexing()
        except Unavailable:
            _report(source, reports.changes(source, before), as_json)
            raise
        _report(source, reports.changes(source, before), as_json)


def _report(source: Source, changes: dict[str, Any], as_json: bool) -> None:
    for problem in changes["problems"]:
        say(f"{terminal.printable(problem['path'])}: {problem['reason']}")
    counts = ", ".join(f"{count:,} {name}" for name, count in changes.items() if isinstance(count, int))
    say(f"{terminal.printable(source.root)}: {counts}.")
    if skipped := changes["skipped"]:
        say(f"Skipped: {', '.join(f'{count:,} {kind}' for kind, count in skipped.items())}.")
    if rules := source.rules.exclude(treatment="first").count():
        say(f"Paused or excluded folders: {rules:,}. `cbvir sources list` names them.")
    if as_json:
        emit_json(changes)
