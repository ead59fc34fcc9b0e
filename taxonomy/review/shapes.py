"""Categories, members and proposals as the API and the commands give them."""

from collections.abc import Iterable
from typing import Any

from cbvir.library.scope import Scope
from taxonomy.models import Category, Membership
from taxonomy.review import pictures
from taxonomy.review.outline import Outline
from taxonomy.review.proposals import Proposal

PLAIN = (
    "id",
    "name",
    "status",
    "description",
    "synonyms",
    "identifier",
    "size",
    "people",
    "searches",
    "agreement",
    "predicts",
    "version",
)


def categories(ids: Iterable[int], outline: Outline) -> list[dict[str, Any]]:
    return [
        {name: getattr(row, name) for name in PLAIN}
        | {
            "locked": row.is_locked,
            "merged_into": row.merged_into_id,
            "parents": sorted(outline.parents(row.pk)),
            "cover": row.cover_image and row.cover_image.pk,
        }
        for row in outline.covers(list(ids))
    ]


def member(row: Membership) -> dict[str, Any]:
    return {
        "id": row.image_id,
        "path": row.image.path,
        "state": row.state,
        "origin": row.source,
        "confidence": row.confidence,
        "inherited": row.is_inherited,
    }


def proposal(one: Proposal, scope: Scope | None = None) -> dict[str, Any]:
    """With a scope, its pictures too."""
    shape = {
        "key": one.key,
        "kind": one.kind,
        "question": one.question,
        "category": _backing(one.category),
        "other": one.other and _backing(one.other),
        "name": one.name or None,
        "overlap": one.overlap,
    }
    if scope:
        shape["pictures"] = {role: [image.pk for image in images] for role, _, images in pictures.of(one, scope)}
    return shape


def _backing(category: Category) -> dict[str, Any]:
    return {name: getattr(category, name) for name in ("id", "name", "people", "searches", "agreement")}
