from pathlib import Path
from typing import Annotated

import typer

from cbvir.commands import ProductCommand, say
from cbvir.operations.restore import restore


class Command(ProductCommand):
    help = "Fill an empty library from a backup. Run it before the site is started."

    def handle(self, file: Annotated[Path, typer.Argument(help="What `cbvir backup` wrote.")]) -> None:
        restore(file)
        say("The library is restored.")
