import os
from pathlib import Path
from typing import Annotated

import typer

from cbvir.commands import ProductCommand, emit, say
from cbvir.errors import Invalid
from feedback.evaluation import Plan, contenders_of, own_library
from feedback.evaluation.folder import evaluate_folder
from search import recipes


class Command(ProductCommand):
    help = (
        "Compare learners and descriptors on a folder, with its sub-folders as the truth. Your library is left alone."
    )

    def handle(
        self,
        folder: Annotated[Path, typer.Argument(help="Pictures sorted into sub-folders. They are only read.")],
        method: Annotated[
            list[str] | None, typer.Option(help="A learner, or `default`. Repeat it. Without any, all of them.")
        ] = None,
        descriptors: Annotated[
            list[str] | None, typer.Option(help="NAME[:WEIGHT[:DISTANCE]],... to use together. Repeat it to compare.")
        ] = None,
        html: Annotated[Path, typer.Option(help="Where to write the page with plots.")] = Path("evaluation.html"),
        page_size: Annotated[int, typer.Option(min=1, max=200)] = Plan.page_size,
        targets: Annotated[int, typer.Option(min=1, help="Targets for each profile.")] = Plan.targets,
        most_pages: Annotated[int, typer.Option(min=1, help="Pages before giving up on a target.")] = Plan.most_pages,
        examples: Annotated[int, typer.Option(min=1, max=100_000, help="Category searches.")] = Plan.examples,
        rounds: Annotated[int, typer.Option(min=1, max=100, help="Pages of a category search.")] = Plan.rounds,
        wrong_marks: Annotated[float, typer.Option(help="Their share in category searches.")] = Plan.wrong_marks,
        seed: Annotated[int, typer.Option(min=0)] = Plan.seed,
    ) -> None:
        try:
            contenders = contenders_of(method or [], descriptors or [])
            plan = Plan(page_size, targets, most_pages, examples, rounds, wrong_marks, seed)
        except ValueError as error:
            raise Invalid(str(error)) from error
        # Checked first, so that a long run is not lost, and so that a slip of the keys replaces no picture.
        if html.suffix.lower() != ".html" or html.is_dir() or not os.access(html.parent, os.W_OK):
            raise Invalid(f"--html needs a name that ends in .html, in a folder that can be written, not {html}.")

        with own_library.claimed("evaluations", folder) as home:
            say(f"The folder's index is kept in {home}, so that the next run is quick. You may delete it.")
            model = recipes.active_model().name
            report = own_library.run_in(home, evaluate_folder, folder.resolve(), model, contenders, plan)
        emit(report.text())
        try:
            html.write_text(report.html(), encoding="utf-8")
        except OSError as error:
            raise Invalid(f"{html} could not be written: {error.strerror}.") from error
        say(f"The plots are in {html}.")
