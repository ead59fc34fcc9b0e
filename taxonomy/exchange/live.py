"""Today's categories as a snapshot."""

from collections import defaultdict
from collections.abc import Container, Iterator
from functools import partial

from cbvir.accounts.models import Role, User
from cbvir.library.models import Image, Source
from cbvir.library.scope import Scope, scope_for
from taxonomy import queries, standings
from taxonomy.exchange.models import Identity
from taxonomy.exchange.records import NO, UNSURE, Concept, Filing, Picture, Snapshot
from taxonomy.models import Membership

BATCH = 2000
DETAILS = ("format", "title", "caption", "creator", "credit", "rights", "reference", "date", "rating", "keywords")


def snapshot(actor: User, *, with_non_members: bool = False) -> Snapshot:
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
    return Snapshot(scheme, "", concepts, partial(_pictures, scope_for(actor), concepts, with_non_members))


def _pictures(scope: Scope, categories: Container[int], with_non_members: bool) -> Iterator[Picture]:
    outside = _non_members(scope, categories) if with_non_members else {}
    images, last = scope.images().select_related("location").defer("words", "in_file").order_by("pk"), 0
    while batch := list(images.filter(pk__gt=last)[:BATCH]):
        inside, last = _members(batch[0].pk, batch[-1].pk, categories), batch[-1].pk
        sources = dict(Source.objects.values_list("pk", "name"))
        for image in batch:
            if filings := outside.get(image.pk, {}) | inside[image.pk]:
                source, ordered = sources[image.location.source_id], [filings[pk] for pk in sorted(filings)]
                yield Picture(image.pk, source, image.path, image.checksum, _details(image), ordered)


def _details(image: Image) -> dict[str, object]:
    return {name: value for name in DETAILS if (value := getattr(image, name))}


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
