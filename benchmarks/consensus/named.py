"""One-of filing on a real crowd's answers.csv (user, image, label), beside two standard aggregators."""

import sys
from importlib.util import find_spec

import numpy as np

from benchmarks.consensus.collection import Collection
from benchmarks.consensus.tables import Table
from benchmarks.truth import read_rows
from feedback.votes import YES
from search.space import Ids
from taxonomy.consensus.one_of import file_images


def compare_named(collection: Collection) -> Table:
    answers, count = read_rows(collection.folder / "answers.csv"), len(collection.truth)
    place = {row["image"]: number for number, row in enumerate(collection.truth)}
    images = np.array([place[answer["image"]] for answer in answers])
    users = np.unique([answer["user"] for answer in answers], return_inverse=True)[1]
    words = [row["concept"] for row in collection.truth] + [answer["label"] for answer in answers]
    names, numbers = np.unique(words, return_inverse=True)
    truth, labels = numbers[:count], numbers[count:]

    table = Table("Named labels", "Method", "Accuracy")
    table.add("Majority vote", [majority_accuracy(images, labels, truth)])
    if find_spec("crowdkit"):
        table.add("Dawid-Skene (crowd-kit)", [_dawid_skene_hits(images, users, labels, truth) / count])
    else:
        print("For the Dawid-Skene row, run with: uv run --with crowd-kit", file=sys.stderr)
    filing = file_images(images, users, labels, np.full(len(images), YES, np.int8), len(names), collection.embeddings)
    hits = sum((truth[finding.members] == label).sum() for label, finding in enumerate(filing.findings))
    table.add("Confusions and looks (cbvir)", [hits / count])
    return table


def majority_accuracy(images: Ids, labels: Ids, truth: Ids) -> float:
    """A tie earns what a draw by lot would earn on average."""
    tally = np.zeros((len(truth), max(labels.max(), truth.max()) + 1))
    np.add.at(tally, (images, labels), 1)
    leaders = (tally == tally.max(axis=1, keepdims=True)) & (tally > 0)
    return float((leaders[np.arange(len(truth)), truth] / leaders.sum(axis=1).clip(1)).mean())


def _dawid_skene_hits(images: Ids, users: Ids, labels: Ids, truth: Ids) -> int:
    from crowdkit.aggregation import DawidSkene
    from pandas import DataFrame

    chosen = DawidSkene().fit_predict(DataFrame({"task": images, "worker": users, "label": labels}))
    return int((truth[chosen.index] == chosen.to_numpy()).sum())
