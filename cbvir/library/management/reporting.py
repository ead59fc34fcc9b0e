"""What the commands that add a source share."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from cbvir.accounts import access
from cbvir.accounts.models import Collection
from cbvir.commands import emit_json, say
from cbvir.errors import Unavailable
from cbvir.library import reports, terminal
from cbvir.library.models import Source

AsJson = Annotated[bool, typer.Option("--json", help="Print what changed as JSON.")]
CollectionName = Annotated[
    str | None, typer.Option(help="The collection that a new source is in from the start. By default, the first.")
]


def add_and_report(add: Callable[[Collection | None], Source], collection: str | None, as_json: bool) -> None:
    before = reports.snapshot()
    source = add(None if collection is None else access.named(Collection, collection))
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
    say(f"{terminal.printable(source.root or source.name)}: {counts}.")
    if skipped := changes["skipped"]:
        say(f"Skipped: {', '.join(f'{count:,} {kind}' for kind, count in skipped.items())}.")
    if rules := source.rules.exclude(treatment="first").count():
        say(f"Paused or excluded folders: {rules:,}. `cbvir sources list` names them.")
    if as_json:
        emit_json(changes)
