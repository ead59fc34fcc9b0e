"""A library of the drawings, with the categories that a simulated crowd's searches give."""

import shutil
from collections import Counter
from pathlib import Path, PurePosixPath

from docs.screenshots import drawings
from feedback.evaluation.own_library import run_in
from tests.support.site import Site

SEARCHES, SEED = 8, 1


def prepared(work: Path) -> Site:
    """The index and the crowd's work are kept in `work`, so that a second run starts at once."""
    folder, indexed, played = work / "Clip art", work / "indexed", work / "played"
    if not played.exists():
        drawings.copy_to(folder)
        Site(work, CBVIR_HOME=str(indexed)).run("ingest", folder)
        run_in(_copied(indexed, work / "playing"), _play)
        (work / "playing").rename(played)
    site = Site(work)
    run_in(_copied(played, site.home), _curate)
    return site


def _copied(home: Path, to: Path) -> Path:
    shutil.rmtree(to, ignore_errors=True)
    return shutil.copytree(home, to)


def _play() -> None:
    from feedback.simulation import show  # it needs Django's set-up

    show.play_at_once(show.Script(SEARCHES, SEED))


def _curate() -> None:
    """Where the suggested name is not that of the folder which holds most members, gives it that one and approves."""
    from cbvir.accounts.models import OPERATOR
    from taxonomy import decisions
    from taxonomy.models import Category

    names = {}
    for category in Category.objects.shown():
        paths = category.memberships.values_list("image__location__path", flat=True)
        counts = Counter(folder for path in paths for folder in PurePosixPath(path).parent.parts[::-1])
        most = max(counts.values())
        name = min((folder for folder in counts if counts[folder] > 0.8 * most), key=counts.__getitem__)
        if (name := name.replace("_", " ").capitalize()) != category.name:
            names[category.pk] = name
    for pk in names:  # first, since one may want the name that was suggested for another
        decisions.edit(OPERATOR, pk, name=f"Category {pk}")
    for pk, name in names.items():
        decisions.edit(OPERATOR, pk, name=name, status="approved")
