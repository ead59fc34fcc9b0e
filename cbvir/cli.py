"""The `cbvir` command: sets the home up, then runs a Django management command."""

import gc
import io
import os
import sys
from importlib.metadata import version

from cbvir import environment, home
from cbvir.errors import Refusal, database_trouble

SERVICE_PATIENCE = 120  # seconds that a service waits for a database which is starting too

HELP = """\
A self-hosted image library that organises itself from the way people search it.

Usage: cbvir COMMAND [OPTIONS]

Pictures
  serve        Run the site and its worker, and index folders meanwhile
  ingest       Add or rescan a folder
  sources      Add IIIF and URL lists; list, pause, exclude, move or purge sources
  search       Search by words, examples or colours
  images       Export the list of images, and correct captions and credits
  duplicates   List duplicates, and keep one or dismiss the group

Marks and categories
  feedback     Import and export marks
  category     Review and edit categories
  campaign     Ask people about pictures, and audit a category
  taxonomy     Import, export, release or rebuild the categories
  evaluate     Compare learners and descriptors on a folder sorted into sub-folders
  simulate     Watch a simulated crowd grow a hierarchy, in a library of its own

Administration
  user         Manage people and make API tokens
  collection   Choose who may see which sources
  settings     Show and change the library's settings
  model        Show or change the embedding model
  descriptors  Compute the descriptors that the papers' methods need
  regions      Turn the index of regions on or off for a collection
  backup       Write the whole library to one file
  restore      Fill an empty library from a backup
  doctor       Check the set-up, and name the fix for each fault
  status       Print the queues, the work that waits and the failed jobs

Production
  web          Run the site alone
  worker       Run a worker
  beat         Run the timer that wakes the workers

`cbvir COMMAND --help` says more. CBVIR_HOME names the library's folder; it is now {home}
"""


def main() -> None:
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a pipe has a code page that lacks most letters
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    words, folder = sys.argv[1:], environment.folder("CBVIR_HOME")
    if words in ([], ["help"], ["--help"], ["-h"]):
        sys.stdout.write(HELP.format(home=folder))
        return
    if words == ["--version"]:
        sys.stdout.write(f"cbvir {version('cbvir')}\n")
        return
    # Matrices here are small, and the idle threads of NumPy's and SciPy's pools would spin against all other work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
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
    # Imports make no garbage, and every later collection would look through all that they made.
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()


def _run(words: list[str]) -> None:
    from django.core.management import execute_from_command_line
    from django.db import DatabaseError

    from cbvir.operations import schema

    try:
        if words[0] != "doctor":  # which reports on the database itself
            schema.upgrade(patience=SERVICE_PATIENCE if words[0] in ("web", "worker", "beat") else 0)
        execute_from_command_line(["cbvir", *words])
    except DatabaseError as error:
        raise database_trouble(error) from error
