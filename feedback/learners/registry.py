"""The learners by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from feedback.learners.adoption import Adoption
from feedback.learners.base import Learner
from feedback.learners.category import CategoryLearner
from feedback.learners.mars import Mars
from feedback.learners.muse import Muse
from feedback.learners.muse_clusters import MuseClusters
from feedback.learners.organise import MixedSample
from feedback.learners.pichunter import PicHunter
from feedback.learners.plain import QueryAlone, RandomBrowsing
from feedback.learners.rocchio import Rocchio
from feedback.learners.target import TargetLearner
from search.descriptors import EMBEDDING
from search.descriptors.features import Choice

Goal = Literal["category", "target"]


@dataclass(frozen=True)
class Method:
    title: str
    help: str
    build: Callable[[Sequence[Choice]], Learner]
    descriptors: tuple[Choice, ...] = ()  # the default; a method without any takes no choice of descriptors
    goal: Goal = "category"  # the kind of search that it was made for

    def chosen(self, choices: Sequence[Choice]) -> tuple[Choice, ...]:
        """The descriptors that it works on when a search asks for `choices`."""
        return (tuple(choices) or self.descriptors) if self.descriptors else (Choice(EMBEDDING),)


def _evenly(*names: str) -> tuple[Choice, ...]:
    return tuple(Choice(name) for name in names)


COLOUR_TEXTURE_SHAPE = _evenly("colour-histogram", "autocorrelogram", "gabor", "edge-coherence")

METHODS = {
    "none": Method(
        "Query alone", "Ranks by the words and examples, and ignores marks.", QueryAlone, _evenly(EMBEDDING)
    ),
    "random": Method("Random browsing", "Shows the images in a random order.", RandomBrowsing),
    "organise": Method("Help organise", "Shows samples that mix filed and unfiled images.", lambda _: MixedSample()),
    "rocchio": Method("Rocchio", "Moves the query towards the yeses and away from the noes.", Rocchio),
    "mars": Method("MARS", "Moves the query and learns which descriptors matter.", Mars, COLOUR_TEXTURE_SHAPE),
    "adoption": Method(
        "Bayesian adoption",
        "MARS, after dropping the marks that later ones contradict.",
        lambda choices: Adoption(choices, Mars(choices)),
        COLOUR_TEXTURE_SHAPE,
    ),
    "muse": Method(
        "MUSE",
        "Shows the images most likely to be the one in mind, by colour.",
        Muse,
        _evenly("colour-histogram"),
        "target",
    ),
    "muse-clusters": Method(
        "MUSE with clusters",
        "Learns which clusters and descriptors matter, and keeps the page varied.",
        MuseClusters,
        COLOUR_TEXTURE_SHAPE,
        "target",
    ),
    "pichunter": Method(
        "PicHunter",
        "Shows the page that should narrow the search most. Uses keywords too.",
        PicHunter,
        COLOUR_TEXTURE_SHAPE,
        "target",
    ),
}


def _method(name: str) -> Method:
    if name not in METHODS:
        raise ValueError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]


def needed_descriptors(method: str | None, goal: Goal, choices: Sequence[Choice] = ()) -> set[str]:
    """The stored descriptors that must be ready first. The default for either goal needs none."""
    return {choice.name for choice in _method(method).chosen(choices)} - {EMBEDDING} if method else set()


def make_learner(method: str | None, goal: Goal, choices: Sequence[Choice] = ()) -> Learner:
    """The named learner, or the goal's default for None. The defaults ignore `choices`."""
    if not method:
        return TargetLearner() if goal == "target" else CategoryLearner()
    entry = _method(method)
    return entry.build(entry.chosen(choices))
