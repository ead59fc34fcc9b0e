import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from cbvir import address
from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, emit, say
from cbvir.library.terminal import printable
from feedback.evaluation import own_library
from feedback.evaluation.folder import index_folder
from feedback.simulation import show
from search import recipes
from taxonomy.exchange import exporting


class Command(ProductCommand):
    help = "Watch a simulated crowd grow a hierarchy from a folder, in a library of its own. Yours is left alone."

    def handle(
        self,
        folder: Annotated[Path, typer.Argument(help="Pictures, best sorted into sub-folders. They are only read.")],
        searches: Annotated[int, typer.Option(min=1, max=1000, help="Searches for each subject.")] = 10,
        seed: Annotated[int, typer.Option(min=0)] = 1,
        serve: Annotated[bool, typer.Option(help="Without the site, the hierarchy is printed at the end.")] = True,
        pause: Annotated[int, typer.Option(min=0, max=60_000, help="Milliseconds between two searches.")] = 500,
        port: Annotated[int, typer.Option(min=1, max=65535)] = address.DEFAULT_PORT + 1,
        browser: Annotated[bool, typer.Option(help="Open the site in a browser.")] = True,
    ) -> None:
        script = show.Script(searches, seed)
        with own_library.claimed("simulations", folder) as home:
            with own_library.claimed("evaluations", folder) as indexed:
                say(f"The folder's index is kept in {indexed}, and the simulation in {home}. You may delete both.")
                own_library.run_in(indexed, index_folder, folder.resolve(), recipes.active_model().name)
                shutil.rmtree(home)
                shutil.copytree(indexed, home)
            if serve:
                own_library.run_in(home, show.play_on_site, script, pause / 1000, port, browser)
            else:
                for line in own_library.run_in(home, _grown_hierarchy, script):
                    emit(line)


def _grown_hierarchy(script: show.Script) -> list[str]:
    show.play_at_once(script)
    if not (categories := exporting.as_json(OPERATOR)["categories"]):
        say("No category has enough people behind it yet. Try more --searches.")
    return list(_outline(categories, None, 0))


def _outline(categories: list[dict[str, Any]], parent: int | None, depth: int) -> Iterator[str]:
    for category in categories:
        if parent in (category["parents"] or [None]):
            yield f"{'  ' * depth}{printable(category['name'])} ({len(category['images']):,})"
            yield from _outline(categories, category["id"], depth + 1)
