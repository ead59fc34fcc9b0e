"""A round as its owner sees it now."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cbvir.library.models import Image
from cbvir.library.scope import scope_for
from feedback import crowd
from feedback.models import Round
from search.copies import groups


@dataclass(frozen=True)
class Hit:
    image: Image
    score: float
    mark: str | None
    is_likely: bool | None
    like: list[Image]  # the closest of the examples and of the images that got a yes
    category: int | None  # the category that put it on the page
    named: bool  # its name, caption or keywords hold the typed words
    box: list[float] | None  # where the region that was asked for lies
    copies: list[Image]

    @property
    def outline(self) -> dict[str, int]:
        """The box in the image's pixels, as the attributes of an SVG rectangle."""
        left, top, right, bottom = np.multiply(self.box or 0, (self.image.width, self.image.height) * 2).round()
        return {"x": int(left), "y": int(top), "width": int(right - left), "height": int(bottom - top)}


def hits_of(shown: Round, *only: str) -> list[Hit]:
    """Leaves out what has gone missing, or out of the owner's sight, since the page was chosen.

    `only` names the images' fields, if few are needed.
    """
    wanted = {image for hit in shown.page for image in (hit["id"], *hit["why"]["like"])}
    scope = scope_for(shown.session.user)
    rows = scope.images().filter(pk__among=wanted).select_related("location")
    images, copies = (rows.only(*only) if only else rows).in_bulk(), groups.copies_of(shown.image_ids, scope)
    known = crowd.known_to(scope.reader, {hit["why"]["category"] for hit in shown.page} - {None})
    likely = shown.outlook.get("likely")
    return [
        Hit(
            images[hit["id"]],
            hit["score"],
            shown.draft.get(str(hit["id"])),
            None if likely is None else position < likely,
            [images[image] for image in hit["why"]["like"] if image in images],
            hit["why"]["category"] if hit["why"]["category"] in known else None,
            hit["why"]["named"],
            hit["box"],
            copies.get(hit["id"], []),
        )
        for position, hit in enumerate(shown.page)
        if hit["id"] in images
    ]


def as_json(shown: Round) -> dict[str, Any]:
    page = [
        {
            "id": hit.image.pk,
            "path": hit.image.path,
            "score": hit.score,
            "likely": hit.is_likely,
            "draft": hit.mark,
            "box": hit.box,
            "copies": [{"id": copy.pk, "path": copy.path} for copy in hit.copies],
            "why": {"like": [image.pk for image in hit.like], "category": hit.category, "named": hit.named},
        }
        for hit in hits_of(shown, "location__path")
    ]
    outlook = {
        name: shown.outlook.get(name) for name in ("matches", "capped", "matches_left", "indexed", "images", "notice")
    }
    return {"id": shown.session_id, "round": shown.number, "page": page, **outlook}
