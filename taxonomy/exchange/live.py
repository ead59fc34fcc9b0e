"""Today's categories as a snapshot."""

from collections import defaultdict
from collections.abc import Container, Iterator
from functools import partial

from cbvir.accounts.models import Role, User
from cbvir.library.models import Image
from cbvir.library.scope import Scope, scope_for
from taxonomy import queries, standings
from taxonomy.exchange.models import Identity
from taxonomy.exchange.records import NO, UNSURE, Concept, Filing, Picture, Snapshot
from taxonomy.models import Membership

BATCH = 2000
DETAILS = ("format", "title", "caption", "creator", "credit", "rights", "reference", "date", "rating", "keywords")


def snapshot(actor: User, *, with_non_members: bool = False, with_details: bool = False) -> Snapshot:
    actor.require(Role.CURATOR)
    categories, parents = list(queries.in_order(queries.visible(actor))), defaultdict(list)
    for parent, child in queries.links([category.pk for category in categories]):
        parents[child].append(parent)
    # A curator who cannot see a category may have imported its identifier again.
    owners = {category.identifier: category.pk for category in sorted(categories, key=lambda one: -one.pk)}
    uris = {pk: uri for uri, pk in owners.items()}
    concepts = {
        c.pk: Concept(c.pk, uris.get(c.pk, c.key.urn), c.name, c.status, c.description, c.synonyms, parents[c.pk])
        for c in categories
    }
    scheme = Identity.own().scheme.urn
    pictures = partial(_pictures, scope_for(actor), concepts, with_non_members, with_details)
    return Snapshot(scheme, "", concepts, pictures)


def _pictures(
    scope: Scope, categories: Container[int], with_non_members: bool, with_details: bool
) -> Iterator[Picture]:
    outside = _non_members(scope, categories) if with_non_members else {}
    rows = scope.images().order_by("pk").values_list("pk", "location__source__name", "location__path", "checksum")
    last = 0
    while batch := list(rows.filter(pk__gt=last)[:BATCH]):
        first, last = batch[0][0], batch[-1][0]
        inside, details = _members(first, last, categories), _details(first, last) if with_details else {}
        for image, source, path, checksum in batch:
            if filings := outside.get(image, {}) | inside[image]:
                yield Picture(image, source, path, checksum, details.get(image, {}), sorted(filings.values()))


def _details(first: int, last: int) -> dict[int, dict[str, object]]:
    """By image. Reading them takes longer than all the rest."""
    images = Image.objects.filter(pk__range=(first, last)).defer("words", "in_file")
    return {image.pk: {name: value for name in DETAILS if (value := getattr(image, name))} for image in images}


def _members(first: int, last: int, categories: Container[int]) -> dict[int, dict[int, Filing]]:
    """By image and category."""
    kinds = {origin: Membership(origin=origin) for origin in Membership.Origin.values}
    words = {origin: (kind.state, kind.source) for origin, kind in kinds.items()}
    found: dict[int, dict[int, Filing]] = defaultdict(dict)
    rows = Membership.objects.filter(image__gte=first, image__lte=last)
    fields = ("image", "category", "origin", "confidence", "is_inherited")
    for image, category, origin, confidence, is_inherited in rows.values_list(*fields):
        if category in categories:
            found[image][category] = Filing(category, *words[origin], confidence, is_inherited)
    return found


def _non_members(scope: Scope, categories: Container[int]) -> dict[int, dict[int, Filing]]:
    found: dict[int, dict[int, Filing]] = defaultdict(dict)
    for category, labels in standings.judged(categories).items():
        for standing in standings.of(category, scope, labels):
            if standing.state in (NO, UNSURE):
                found[standing.image][category.pk] = Filing(category.pk, standing.state, standing.source)
    return found
