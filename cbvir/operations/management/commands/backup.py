from pathlib import Path
from typing import Annotated

import typer

from cbvir.commands import ProductCommand, say
from cbvir.operations import backup


class Command(ProductCommand):
    help = "Write the whole library, without the originals in its folders, to one file. The site may stay live."

    def handle(self, file: Annotated[Path, typer.Argument(help="A new .zip file.")]) -> None:
        say("Writing the tables, and then the uploads and thumbnails.")
        backup.write(file)
        say(f"Wrote {file}. It holds private searches and password hashes, so keep it safe.")
