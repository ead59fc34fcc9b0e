"""The `cbvir` command: sets the home up, then runs a Django management command."""

import os
import sys
from importlib.metadata import version

from cbvir import environment, home
from cbvir.errors import Refusal, database_trouble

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
    from django.db import DatabaseError

    from cbvir.operations import schema

    try:
        if words[0] != "doctor":  # which reports on the database itself
            schema.upgrade()
        execute_from_command_line(["cbvir", *words])
    except DatabaseError as error:
        raise database_trouble(error) from error
