"""The truth that folders give, and simulated searchers with the four profiles of MUSE's section 4.5."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from feedback.learners.base import Context
from feedback.votes import NO, SEEN, YES, Votes
from search.descriptors import EMBEDDING
from search.descriptors.features import Choice, Feature
from search.space import Ids, Mask

PROFILES = ("cautious", "moderate", "aggressive", "semantic")
COLOUR = "colour-histogram"
EYE_NOISE = 0.05
SIMILAR, DISSIMILAR = 0.85, 1.0  # as distances, where random images are 1 apart


class NoTruth(ValueError):
    def __init__(self) -> None:
        super().__init__("Sort the images into sub-folders first: at least two, one with two images or more.")


class Truth:
    """Every folder that holds two images or more, but not all, is a category. It includes its sub-folders."""

    def __init__(self, ids: Ids, folders: Sequence[str]) -> None:
        self._folder_of = dict(zip(ids.tolist(), folders, strict=True))
        members = defaultdict(list)
        for image, folder in self._folder_of.items():
            parts = folder.split("/") if folder else []
            for depth in range(1, len(parts) + 1):
                members["/".join(parts[:depth])].append(image)
        self.categories = {name: np.array(held) for name, held in sorted(members.items()) if 1 < len(held) < len(ids)}
        if not self.categories:
            raise NoTruth

    def beside(self, image: int, others: Ids) -> Mask:
        """Which of `others` are in the same folder."""
        return np.array([self._folder_of[other] == self._folder_of[image] for other in others.tolist()], bool)


class Searcher:
    """Judges likeness to a target by folder, colour and embedding in equal parts, with some noise."""

    def __init__(self, profile: str, truth: Truth, context: Context) -> None:
        self.profile, self._truth = profile, truth
        self._senses = [Feature(Choice(name), context.space, context.descriptors) for name in (COLOUR, EMBEDDING)]

    def marks(self, target: int, shown: Ids, rng: np.random.Generator) -> Votes:
        colour, meaning = (eye.between(eye.rows(np.array([target])), eye.rows(shown))[0] for eye in self._senses)
        same_subject, noise = self._truth.beside(target, shown), rng.normal(0, EYE_NOISE, len(shown))
        if self.profile == "semantic":
            same_colours = colour + noise < SIMILAR
            return _votes(same_subject & same_colours, ~same_subject & ~same_colours)
        distances = (colour + meaning + ~same_subject) / 3 + noise
        places = distances.argsort().argsort()
        if self.profile == "aggressive":
            good = (distances < SIMILAR) | (places == 0)
            return _votes(good, ~good & (distances > DISSIMILAR))
        each = min({"cautious": 1, "moderate": 2}[self.profile], len(shown) // 2)
        return _votes(places < each, places >= len(shown) - each)


def _votes(good: Mask, bad: Mask) -> Votes:
    return np.select([good, bad], [YES, NO], SEEN).astype(np.int8)
