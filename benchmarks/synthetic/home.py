"""Makes a synthetic library in a new home, for the benchmark that runs in this process."""

import argparse
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.synthetic.world import World, real_vectors
from cbvir import home
from cbvir.cli import set_up_django
from search.space import Ids

if TYPE_CHECKING:
    from cbvir.accounts.models import User


@dataclass(frozen=True)
class Synthetic:
    world: World
    ids: Ids  # of the world's images
    crowd: "list[User]"


def add_arguments(parser: argparse.ArgumentParser, sessions: int) -> None:
    parser.add_argument("real", nargs="+", type=Path, help="vectors to mix: .npy files, or indexed libraries' homes")
    parser.add_argument("--images", type=int, default=100_000)
    parser.add_argument("--sessions", type=int, default=sessions, help="searches by a simulated crowd")
    parser.add_argument("--seed", type=int, default=0)


def create(folder: Path, args: argparse.Namespace) -> Synthetic:
    """Sets Django up on `folder`, so call it before importing any model. `args` are those of `add_arguments`."""
    if folder.exists() and any(folder.iterdir()):
        raise SystemExit(f"{folder} is not empty. A synthetic library needs a home of its own.")
    world = World(real_vectors(args.real), args.images, args.seed)
    os.environ["CBVIR_HOME"] = str(folder)
    home.create(folder)
    set_up_django()
    from benchmarks.synthetic import rows
    from cbvir.library.models import Image
    from cbvir.operations import schema
    from search import index, recipes
    from search.snapshot import store

    schema.upgrade()
    if Image.objects.exists():
        raise SystemExit("The database already holds images. A synthetic library needs one of its own.")
    made = Synthetic(world, rows.add_images(world), rows.add_people())
    rows.add_sessions(world, made.ids, made.crowd, args.sessions)
    store.renewed(recipes.active_model(), index.FRESH)  # an ingest would have left one
    return made
