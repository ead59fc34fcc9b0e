"""One question put to the library as one person may see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import Q
from django.utils.translation import gettext
from PIL.Image import Image

from cbvir.errors import Invalid, Unavailable
from cbvir.library import thumbnails
from cbvir.library.scope import Scope
from search import filters, index, words
from search.asking import clues, editing, embedding, files
from search.asking.question import Question, Use
from search.asking.typed import Typed
from search.asking.wording import Wording
from search.copies import stacks
from search.looks import building
from search.regions.clue import Thing
from search.space import NO_IDS, ExactSpace, Ids, Mask, Vectors

MOST_MATCHES = 10_000
MOST_VIEWS = 70  # each is one run of the model
CALLED = 10.0  # the margin of an exact file name or reference number


@dataclass(frozen=True)
class Ranking:
    """Best first, with one image for each stack of copies."""

    ids: Ids
    margins: Vectors

    @property
    def likely(self) -> Ids:
        return self.ids[self.margins >= 0]

    def only(self, kept: Mask) -> "Ranking":
        return Ranking(self.ids[kept], self.margins[kept])


class Inquiry:
    """`liked` and `disliked` got a yes and a no since. They steer the search for a region, and leave the rest alone."""

    def __init__(self, question: Question, everything: Scope, liked: Ids = NO_IDS, disliked: Ids = NO_IDS) -> None:
        self.question, self.everything, self.liked, self.disliked = question, everything, liked, disliked
        self.typed = Typed.read(question.text, everything)
        self.scope = self.typed.narrow(filters.apply(everything, question.filters))
        self.library = index.embeddings(everything)
        self.space = self.library if self.scope == everything else index.embeddings(self.scope)
        self.stacks = stacks.current()

    @cached_property
    def wording(self) -> Wording | None:
        if not self.typed.subject and not any(branch.unwanted for branch in self.typed.branches):
            return None
        return Wording(self.typed, self.scope, self.space, self.library, MOST_MATCHES)

    @property
    def named(self) -> Ids:
        """The images whose own text holds the words."""
        return np.union1d(self.typed.called, self.wording.named if self.wording and self.typed.subject else NO_IDS)

    @cached_property
    def meaning(self) -> Vectors | None:
        """The words as one vector, for a learner."""
        if not (self.wording and self.typed.subject) or self.wording.trouble:
            return None
        return np.mean([words.meaning(branch.text) for branch in self.typed.branches if branch.words], axis=0)

    @property
    def is_plain(self) -> bool:
        """It is no more than a learner understands: one text that no image's own words hold, and examples."""
        question, (branch, *others) = self.question, self.typed.branches
        if question.pictures or question.palette or (question.ignored and question.examples):
            return False
        only_conditions = bool(branch.conditions) and not (branch.words or question.examples)
        return not (others or branch.unwanted or only_conditions or len(self.named))

    @property
    def is_exact(self) -> bool:
        """It has conditions at most, so that every image of `scope` matches."""
        return not self._clues and not self._unlikeness

    @property
    def notice(self) -> str:
        """What the answer lacks, as a sentence. Mostly empty."""
        if self.wording and self.wording.trouble:
            return gettext("Only names, captions and keywords were searched.") + f" {self.wording.trouble}"
        if self.thing and self.thing.unindexed:
            return gettext(
                "{count:,} of these images are not in the index of regions, so they were compared "
                "whole and small things in them are missed. An admin can turn it on for their collection."
            ).format(count=self.thing.unindexed)
        return ""

    @cached_property
    def thing(self) -> Thing | None:
        if not (regions := self._views(Use.REGION)):
            return None
        return Thing(regions, self.space, self.library, self.liked, self.disliked)

    @cached_property
    def ranking(self) -> Ranking:
        return self.best(MOST_MATCHES)

    def best(self, count: int) -> Ranking:
        """About that many or more, without the question's own images and their copies."""
        found = [clue.candidates(count) for clue in self._clues] or [words.ids_in(self.scope, count)]
        called = self.typed.called
        called = called[np.isin(called, index.ids_of(self.scope.narrowed(Q(pk__in=called.tolist()))))]
        ids = np.unique(np.concatenate([called, *found]))[::-1]
        margins = self.margins(ids)
        margins[np.searchsorted(-ids, -called)] = CALLED - np.arange(len(called)) / 1000
        order = np.argsort(-margins, kind="stable")
        ids, margins = ids[order], margins[order]
        ids = np.where(np.isin(ids, called), ids, self.stacks.faces(ids, self.space.holds))
        own = self.stacks.families(np.array(self.question.own_images, np.int64))
        shown = ~np.isin(ids, own) & (~np.isin(ids, self.stacks.hidden(self.library.holds)) | np.isin(ids, called))
        ranking = Ranking(ids, margins).only(shown)
        return ranking.only(self.stacks.firsts(ranking.ids))

    def margins(self, ids: Ids) -> Vectors:
        """Halfway between the clues' mean and the worst of them: one strong clue cannot make up for a missed one."""
        each = np.array([clue.margins(ids) for clue in self._clues] or [np.zeros(len(ids), np.float32)], np.float32)
        return (each.mean(axis=0) + each.min(axis=0)) / 2 - (self._unlikeness.costs(ids) if self._unlikeness else 0)

    def boxes(self, ids: Sequence[int]) -> dict[int, list[float]]:
        """Where the region that is asked for lies in each image, as far as the index of regions knows."""
        return self.thing.boxes(np.array(ids, np.int64)) if self.thing else {}

    @cached_property
    def _clues(self) -> list[clues.Clue]:
        question = self.question
        found: list[clues.Clue] = [clue for clue in (self.wording, self._likeness, self.thing) if clue]
        if question.palette:
            found.append(clues.Colours(question.palette, self._looks(building.PALETTE)))
        for painting in question.used_as(Use.PAINTING):
            found.append(clues.Painting(editing.turned(painting, question.ignored), self._looks(building.LAYOUT)))
        for sketch in question.used_as(Use.SKETCH):
            subject = embedding.whole([sketch])[0] - embedding.whole([embedding.scribble()])[0]
            views = editing.turned(sketch, question.ignored)
            found.append(clues.Sketch(views, self._looks(building.OUTLINE), subject, self.space))
        return found

    @cached_property
    def _likeness(self) -> clues.Likeness | None:
        examples = [embedding.whole(views) for views in self._views(Use.LIKE)]
        ids = np.array(() if self.question.ignored else self.question.examples, np.int64)
        if len(ids := ids[self.library.holds(ids)]):
            examples += list(self.library.vectors(ids[self.stacks.firsts(ids)])[:, None])
        return clues.Likeness(examples, self.space, self.library) if examples else None

    @cached_property
    def _unlikeness(self) -> clues.Unlikeness | None:
        if not (examples := self._views(Use.UNLIKE)):
            return None
        views = np.concatenate([embedding.whole(views) for views in examples])
        return clues.Unlikeness(views, self._likeness, self.space)

    def _views(self, use: Use) -> list[list[Image]]:
        """For each picture of this use, those that the model is to see."""
        pictures, ignored = self.question.used_as(use), self.question.ignored
        if use == Use.LIKE and ignored:
            examples = self.everything.images().filter(pk__in=self.question.examples[:MOST_VIEWS]).exclude(picture="")
            pictures += [thumbnails.opened(files.thumbnail(image)) for image in examples.order_by("pk")]
        if pictures and len(pictures) > (most := MOST_VIEWS // len(editing.views(pictures[0], ignored))):
            raise Invalid("With this much ignored, a search can have {most} pictures of a kind at most.", most=most)
        if pictures and not len(self.library.ids):
            raise Unavailable("No picture is indexed yet, so there is nothing to compare an example with.")
        return [editing.views(picture, ignored) for picture in pictures]

    def _looks(self, name: str) -> ExactSpace:
        return index.space_of(building.recipe(name), self.scope)
