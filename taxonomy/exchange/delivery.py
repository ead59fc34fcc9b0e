"""Writes an export of many files into a folder, for whoever runs a command."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from cbvir.errors import Invalid
from cbvir.library.kinds import FOLDER
from cbvir.library.kinds.folder import own_folders, root_of, shown
from cbvir.library.models import Source
from taxonomy.exchange.records import File


def into_folder(files: Iterable[File], folder: Path) -> int:
    """Returns the number of files. No file is ever replaced, and a failure leaves the folder empty."""
    folder, made, count = Path(os.path.realpath(folder)), set(), 0
    try:
        _check(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in files:
            made.add(folder / path.partition("/")[0])
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            with content, (folder / path).open("xb") as copy:
                shutil.copyfileobj(content, copy)
            count += 1
        made.clear()
    except OSError as error:
        raise Invalid(
            "{folder} cannot be written: {strerror}.", folder=shown(str(folder)), strerror=error.strerror
        ) from error
    finally:
        for top in made:
            if top.is_dir():
                shutil.rmtree(top)
            else:
                top.unlink(missing_ok=True)
    return count


def _check(folder: Path) -> None:
    guarded = [(root_of(source), f"the source {source.name}") for source in Source.objects.filter(kind=FOLDER)]
    for root, what in [*guarded, *((own, "the library's own files") for own in own_folders())]:
        if _is_within(folder, root) or root.is_relative_to(folder):
            raise Invalid(
                "{folder} overlaps {what}, where nothing is exported. Choose another folder.",
                folder=shown(str(folder)),
                what=what,
            )
    if folder.exists() and any(folder.iterdir()):
        raise Invalid("{folder} is not empty. Choose a new or an empty folder.", folder=shown(str(folder)))


def _is_within(folder: Path, root: Path) -> bool:
    """One folder can have several paths: through a second mount, or in other letter case."""
    above = (one for one in (folder, *folder.parents) if one.exists())
    return folder.is_relative_to(root) or (os.path.exists(root) and any(map(root.samefile, above)))  # noqa: PTH110
