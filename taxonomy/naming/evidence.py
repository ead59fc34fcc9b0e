"""Suggests a category's name from what people called it, or from its members' keywords."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from django.db.models import Exists, Max, OuterRef, QuerySet
from django.db.models.functions import Mod

from cbvir.library.models import Image
from cbvir.library.scope import common_scope
from cbvir.text import fold_name
from feedback.models import LONGEST_LABEL, Mark, Session, Sessions
from search.descriptors.features import spread_over
from search.space import Ids
from taxonomy.models import Category

SAMPLE = 500
# One person's query is their own business, so a wording needs this many people.
PEOPLE_FOR_A_WORDING = 2
# A keyword must be on this share of the members, and this many times as common there as in the library.
KEYWORD_SHARE = 0.5
KEYWORD_LIFT = 1.5
# The model is asked again when a category has grown or shrunk by this factor.
RENAME_FACTOR = 1.5


def suggest(category: Category, members: Ids, common: "Common") -> dict[str, str]:
    """The fields that hold its suggested name. With nothing to go by, the name is left for `by_looks`."""
    sources = Category.NameSource
    backing = Session.objects.filter(pk__in=category.backing.values("session"), poll=None).order_by("pk")
    in_the_open, members = common.sessions(backing), common.among(members)
    # With no member in the open, only people who see some of its pictures see the category and its label.
    labelled = in_the_open if len(members) else backing
    if name := most_used(labelled.values_list("label", "user"), 1):
        source: str = sources.LABEL
    elif name := most_used(in_the_open.values_list("text", "user"), PEOPLE_FOR_A_WORDING):
        source = sources.WORDING
    elif name := common.keyword_of(members):
        source = sources.KEYWORDS
    elif category.name_source in (sources.MODEL, "") and category.named_within == common.digest:
        is_alike = 1 / RENAME_FACTOR < len(members) / max(category.named_at_size, 1) < RENAME_FACTOR
        name, source = category.suggested_name, category.name_source if is_alike else ""
    else:
        source = ""
    return {"suggested_name": name[:LONGEST_LABEL], "name_source": source, "named_within": common.digest}


def most_used(wordings: Iterable[tuple[str, int]], fewest_people: int) -> str:
    """Of (wording, person) pairs, the one that most people used, as most of them spelt it."""
    people: dict[str, set[int]] = defaultdict(set)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for wording, person in dict.fromkeys(wordings):
        if key := fold_name(wording):
            people[key].add(person)
            spellings[key][wording] += 1
    key = max(people, key=lambda key: len(people[key]), default="")
    return spellings[key].most_common(1)[0][0] if len(people[key]) >= fewest_people else ""


class Common:
    """The part of the library that everybody may see, since everybody sees the same names. Each fact is read once."""

    def __init__(self) -> None:
        self.scope = common_scope()
        self._spelling: dict[str, str] = {}

    @cached_property
    def digest(self) -> str:
        """Changes when a collection is opened or closed, and the names must be suggested again."""
        return hashlib.sha256(repr(self.scope.filters).encode()).hexdigest()[:16]

    def among(self, images: Ids) -> Ids:
        return images[np.isin(images, self._ids)] if self.scope.filters else images

    def sessions(self, sessions: Sessions) -> Sessions:
        """Those that said yes to an image in the open."""
        if not self.scope.filters:
            return sessions
        liked = self.scope.images().filter(marks__session=OuterRef("pk"), marks__value=Mark.Value.YES)
        return sessions.filter(Exists(liked))

    def keyword_of(self, members: Ids) -> str:
        shares = self._shares(Image.objects.filter(pk__in=spread_over(members, SAMPLE).tolist()))
        telling = {
            term: share - self._usual.get(term, 0)
            for term, share in shares.items()
            if share >= KEYWORD_SHARE and share >= KEYWORD_LIFT * self._usual.get(term, 0)
        }
        return self._spelling[max(sorted(telling), key=telling.__getitem__)] if telling else ""

    @cached_property
    def _ids(self) -> Ids:
        return np.fromiter(self.scope.images().values_list("pk", flat=True), np.int64)

    @cached_property
    def _usual(self) -> dict[str, float]:
        step = (Image.objects.aggregate(last=Max("pk"))["last"] or 0) // (4 * SAMPLE) + 1
        return self._shares(self.scope.images().alias(remainder=Mod("pk", step)).filter(remainder=0))

    def _shares(self, images: QuerySet[Image]) -> dict[str, float]:
        tagged, counts = list(images.values_list("keywords", flat=True)), Counter[str]()
        for keywords in tagged:
            terms = {fold_name(term): term for keyword in keywords for term in keyword.split("|")}
            counts.update(terms.keys())
            self._spelling.update(terms)
        return {term: count / len(tagged) for term, count in counts.items()}
