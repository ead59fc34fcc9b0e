"""The `cbvir` command: sets the home up, then runs a Django management command."""

import os
import sys
from importlib.metadata import version

from cbvir import environment, home
from cbvir.errors import Refusal

HELP = """\
A self-hosted image library that organises itself from the way people search it.

Usage: cbvir COMMAND [OPTIONS]

  serve        Run the site and its worker, and index folders meanwhile
  ingest       Add or rescan a folder
  sources      List, pause, exclude, move or purge folders, and retry files
  search       Search by words or by an example
  images       Export the list of images
  feedback     Import and export marks
  taxonomy     Export or rebuild the categories
  user         Add people and make API tokens
  settings     Show and change the library's settings
  model        Show or change the embedding model
  descriptors  Compute the descriptors that the papers' methods need

`cbvir COMMAND --help` says more. CBVIR_HOME names the library's folder; it is now {home}
"""


def main() -> None:
    words, folder = sys.argv[1:], environment.folder("CBVIR_HOME")
    if words in ([], ["help"], ["--help"], ["-h"]):
        sys.stdout.write(HELP.format(home=folder))
        return
    if words == ["--version"]:
        sys.stdout.write(f"cbvir {version('cbvir')}\n")
        return
    try:
        home.create(folder)
        set_up_django()
        home.migrate(folder)
        _run(words)
    except Refusal as refusal:
        sys.exit(str(refusal))
    except KeyboardInterrupt:
        sys.exit(130)


def set_up_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "cbvir.settings"
    django.setup()


def _run(words: list[str]) -> None:
    from django.core.management import execute_from_command_line

    execute_from_command_line(["cbvir", *words])
