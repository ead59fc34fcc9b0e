"""Suggests a category's name from what people called it, or from its members' keywords."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from django.db.models import Max, QuerySet
from django.db.models.functions import Mod

from cbvir.library.models import Image
from cbvir.text import fold
from feedback.models import LONGEST_LABEL
from search.descriptors.features import spread_over
from search.space import Ids
from taxonomy.models import Category
from taxonomy.pipeline.searches import Search

SAMPLE = 500
# One person's query is their own business, so a wording needs this many people.
PEOPLE_FOR_A_WORDING = 2
# A keyword must be on this share of the members, and this many times as common there as in the library.
KEYWORD_SHARE = 0.5
KEYWORD_LIFT = 1.5
# The model is asked again when a category has grown or shrunk by this factor.
RENAME_FACTOR = 1.5


def suggest(category: Category, searches: list[Search], members: Ids, keywords: "KeywordNames") -> None:
    """Sets the name on the object. With nothing to go by, it is left for `by_looks`."""
    sources = Category.NameSource
    if name := most_used(((search.label, search.ballot.user) for search in searches), 1):
        source = sources.LABEL
    elif name := most_used(((search.text, search.ballot.user) for search in searches), PEOPLE_FOR_A_WORDING):
        source = sources.WORDING
    elif name := keywords.of(members):
        source = sources.KEYWORDS
    else:
        if category.name_source not in (sources.MODEL, ""):
            category.suggested_name = category.name_source = ""
        elif not 1 / RENAME_FACTOR < len(members) / max(category.named_at_size, 1) < RENAME_FACTOR:
            category.name_source = ""
        return
    category.suggested_name, category.name_source = name[:LONGEST_LABEL], source


def most_used(wordings: Iterable[tuple[str, int]], fewest_people: int) -> str:
    """Of (wording, person) pairs, the one that most people used, as most of them spelt it."""
    people: dict[str, set[int]] = defaultdict(set)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for wording, person in dict.fromkeys(wordings):
        if key := fold(wording):
            people[key].add(person)
            spellings[key][wording] += 1
    key = max(people, key=lambda key: len(people[key]), default="")
    return spellings[key].most_common(1)[0][0] if len(people[key]) >= fewest_people else ""


class KeywordNames:
    """Samples the library's keywords once, however many categories it names."""

    def __init__(self) -> None:
        self._spelling: dict[str, str] = {}

    def of(self, members: Ids) -> str:
        shares = self._shares(Image.objects.filter(pk__in=spread_over(members, SAMPLE).tolist()))
        telling = {
            term: share - self._usual.get(term, 0)
            for term, share in shares.items()
            if share >= KEYWORD_SHARE and share >= KEYWORD_LIFT * self._usual.get(term, 0)
        }
        return self._spelling[max(sorted(telling), key=telling.__getitem__)] if telling else ""

    @cached_property
    def _usual(self) -> dict[str, float]:
        step = (Image.objects.aggregate(last=Max("pk"))["last"] or 0) // (4 * SAMPLE) + 1
        return self._shares(Image.objects.alias(remainder=Mod("pk", step)).filter(remainder=0))

    def _shares(self, images: QuerySet[Image]) -> dict[str, float]:
        tagged, counts = list(images.values_list("keywords", flat=True)), Counter[str]()
        for keywords in tagged:
            terms = {fold(term): term for keyword in keywords for term in keyword.split("|")}
            counts.update(terms.keys())
            self._spelling.update(terms)
        return {term: count / len(tagged) for term, count in counts.items()}
