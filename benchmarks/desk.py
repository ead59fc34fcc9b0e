"""Times the curator's pages and decisions in a synthetic library, with an imported three-level hierarchy."""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from benchmarks.synthetic import home
from search.space import Ids

Result = TypeVar("Result")
CHILDREN = 12


def timed(what: str, act: Callable[[], Result]) -> Result:
    wall, processor = time.perf_counter(), time.process_time()
    result = act()
    print(f"| {what} | {time.perf_counter() - wall:.2f} | {time.process_time() - processor:.2f} |", flush=True)
    return result


def measure(images: Ids, count: int) -> None:
    from django.test import Client

    from cbvir.accounts import people
    from cbvir.accounts.models import OPERATOR, Role
    from cbvir.library.scope import Scope
    from search import index
    from taxonomy import decisions, members, votes
    from taxonomy.models import MemberSet, Membership
    from taxonomy.pipeline import settling

    # Numbered level by level, so that the parent of n is n // CHILDREN - 1, and only leaves hold images of their own.
    leaves = range(count // CHILDREN - 1, count)
    own = dict(zip(leaves, np.array_split(images, len(leaves)), strict=True))
    entries = [
        decisions.Entry(
            n, f"Term {n}", parents=[n // CHILDREN - 1] * (n >= CHILDREN), images=own.get(n, images[:0]).tolist()
        )
        for n in range(count)
    ]
    curator, client = people.add(OPERATOR, "curator", Role.CURATOR), Client(headers={"host": "localhost"})
    client.force_login(curator, "django.contrib.auth.backends.ModelBackend")
    index.embeddings(Scope())

    print("| | Seconds | Processor seconds |\n|---|---|---|")
    ids = timed("Import it all", partial(decisions.import_categories, curator, entries, "a list")).ids
    top, leaf, other = ids[0], ids[leaves[-1]], ids[leaves[len(leaves) // 2]]
    found = [(leaf, members.of(images[:200], 0.6, Membership.Origin.PREDICTED))]
    timed("Store 200 predicted members of a leaf", partial(settling.store, MemberSet.Kind.FOUND, found))
    timed("Rename", partial(decisions.edit, curator, leaf, name="Renamed"))
    timed("Vote", partial(votes.vote, curator, leaf, int(images[0]), "no"))
    timed("Add 1,000 members", partial(decisions.rule, curator, leaf, add=images[-2000:-1000].tolist()))
    merge = timed("Merge two leaves", partial(decisions.merge, curator, leaf, other))
    timed("Undo that", partial(decisions.undo, curator, merge.pk))
    timed("Move a top category under another", partial(decisions.edit, curator, top, parents=[ids[1]]))
    pages = {
        "Tree": "/categories/",
        "Graph": "/categories/graph/",
        "A top category": f"/categories/{top}/",
        "Its editor": f"/categories/{top}/edit/",
        "Queue": "/review/",
        "Dashboard": "/review/dashboard/",
    }
    for name, url in pages.items():
        if timed(f"{name} (page)", partial(client.get, url)).status_code != 200:
            raise SystemExit(f"{url} was refused.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.desk", description=__doc__)
    parser.add_argument("--categories", type=int, default=2000)
    home.add_arguments(parser, sessions=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(home.create(Path(folder), args).ids, args.categories)


if __name__ == "__main__":
    main()
