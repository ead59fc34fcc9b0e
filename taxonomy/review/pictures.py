"""The pictures that a proposal is judged by, as far as the curator may see them."""

from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext as _

from cbvir.library.models import Image
from cbvir.library.scope import Scope
from search import index
from taxonomy import members, queries, rows
from taxonomy.models import Category, Hint
from taxonomy.models.derived import DOUBTFUL
from taxonomy.review import proposals
from taxonomy.review.proposals import Proposal

IN_A_ROW = 6


class Exhibit(NamedTuple):
    role: str
    title: str
    images: list[Image]


def of(proposal: Proposal, scope: Scope) -> list[Exhibit]:
    category, other = proposal.category, proposal.other
    if proposal.kind == "members":
        found = [
            ("doubtful", _("In doubt"), in_doubt(category, scope)),
            ("sure", _("Confirmed"), _sure(category, scope)),
        ]
    elif proposal.kind == "split":
        moved = split_off(category, scope)
        found = [
            ("stays", _("Would stay"), _typical(category, scope, moved)),
            ("moves", _("Would move"), moved[:IN_A_ROW]),
        ]
    else:
        typical = _typical(category, scope)
        own = queries.memberships_in(scope).filter(category=category).exclude(image__in=typical)
        borderline = list(own.order_by("confidence", "origin", "image").values_list("image", flat=True)[:IN_A_ROW])
        found = [
            ("typical", _("Typical of “{name}”").format(name=category), typical),
            ("borderline", _("Borderline"), borderline),
        ]
        if other:
            theirs = _typical(other, scope, typical) or _typical(other, scope)
            found.insert(1, ("other", _("Typical of “{name}”").format(name=other), theirs))
    return [Exhibit(role, title, scope.in_order(ids)) for role, title, ids in found if ids]


def in_doubt(category: Category, scope: Scope) -> list[int]:
    own = proposals.doubtful(scope).filter(category=category).order_by("-confidence", "image")
    return list(own.values_list("image", flat=True)[: proposals.DOUBTFUL_AT_ONCE])


def split_off(category: Category, scope: Scope) -> list[int]:
    hinted = Hint.objects.filter(category=category, other=None).values_list("images", flat=True).first() or []
    own = queries.memberships_in(scope).filter(category=category)
    present = {image for (image,) in rows.about(own, np.array(hinted, np.int64), "image")}
    return [image for image in hinted if image in present]


def _sure(category: Category, scope: Scope) -> list[int]:
    own = queries.members(category, scope, "confirmed").filter(confidence__gte=DOUBTFUL)
    return list(own.values_list("image", flat=True)[:IN_A_ROW])


def _typical(category: Category, scope: Scope, but: list[int] | None = None) -> list[int]:
    own = queries.memberships_in(scope).filter(category=category).order_by("-origin", "-confidence", "image")
    surest = np.array(own.values_list("image", flat=True)[: members.COVER_CANDIDATES + len(but or ())], np.int64)
    surest = surest[~np.isin(surest, but or [])][: members.COVER_CANDIDATES]
    return members.typical(surest, index.embeddings(Scope()), IN_A_ROW).tolist() or surest[:IN_A_ROW].tolist()
