from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand
from cbvir.library import sources
from cbvir.library.management.reporting import AsJson, CollectionName, add_and_report


class Command(ProductCommand):
    help = "Add or rescan a folder, and return when it is indexed."

    def handle(
        self,
        folder: Annotated[Path, typer.Argument(help="A folder of pictures. It is only read.", readable=False)],
        collection: CollectionName = None,
        as_json: AsJson = False,
    ) -> None:
        add_and_report(partial(sources.add_folder, OPERATOR, folder), collection, as_json)
