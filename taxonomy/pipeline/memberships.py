"""Works out a category's members from its sources, its children, direct votes and rulings, and stores them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from django.db.models import Q

from feedback.models import Mark
from search.space import Ids
from taxonomy import members, rows
from taxonomy.members import Members
from taxonomy.models import Category, MemberSet, Membership, Poll, Ruling
from taxonomy.pipeline import searches

Origin = Membership.Origin
COLUMNS = ("image", "confidence", "origin", "is_inherited")

# By how many the disputes must outnumber the confirmations to remove a member that searches voted for.
DISPUTES_AGAINST_VOTES = 2
# The confidence of a member that stays although it is disputed, which brings it before a curator.
CONTESTED = 0.5


def stored(category: int, images: Ids | None = None) -> Members:
    found = np.array(rows.about(Membership.objects.filter(category=category), images, *COLUMNS), members.ROW)
    return found[np.argsort(found["image"])]


def unpacked(*conditions: Q) -> Members:
    sets = MemberSet.objects.filter(*conditions).values_list("data", flat=True)
    return members.union(np.frombuffer(data, members.ROW) for data in sets)


def flowing(category: int, family: Sequence[int], children: dict[int, bool], images: Ids | None = None) -> Members:
    """The members that it has with no ruling and no lock. `children` tells for each whether its link is decided."""
    own = Q(category__in=family, kind=MemberSet.Kind.FOUND) | Q(category=category, kind=MemberSet.Kind.SEEDED)
    gathered = members.union([members.within(unpacked(own), images), _inherited(children, images)])
    return _after_votes(gathered, family, images)


def refresh(category: Category, family: Sequence[int], children: dict[int, bool], images: Ids | None) -> Ids:
    """Makes the rows on these images right, or all rows for None. Returns the images whose rows changed."""
    if category.lock_id:
        from_below = _inherited(children, images)
        frozen = members.within(unpacked(Q(pk=category.lock_id)), images)
        wanted = members.union([frozen, from_below[from_below["origin"] >= Origin.IMPORTED]])
    else:
        wanted = flowing(category.pk, family, children, images)
    if not category.predicts:
        wanted = wanted[wanted["origin"] >= Origin.VOTED]
    wanted = _after_rulings(wanted, category.pk, images)

    changed = members.differing(stored(category.pk, images), wanted)
    rows.delete(Membership.objects.filter(category=category), np.setdiff1d(changed, wanted["image"]).tolist())
    written = members.within(wanted, changed).tolist()
    rows.put(Membership, COLUMNS[1:], ((category.pk, i, round(c, 3), o, h) for i, c, o, h in written))
    return changed


def _inherited(children: dict[int, bool], images: Ids | None) -> Members:
    parts = []
    for is_decided in set(children.values()):
        below = Membership.objects.filter(category__in=[pk for pk in children if children[pk] == is_decided])
        part = np.array(rows.about(below, images, *COLUMNS), members.ROW)
        part["is_inherited"] = True
        if not is_decided:
            part["origin"] = np.minimum(part["origin"], Origin.PREDICTED.value)
        parts.append(part)
    return members.union(parts)


def _after_votes(gathered: Members, family: Sequence[int], images: Ids | None) -> Members:
    if not Poll.objects.filter(category__in=family).exists():
        return gathered
    marks = Mark.objects.filter(session__in=searches.by_people().filter(poll__category__in=family))
    voters: dict[int, dict[int, str]] = defaultdict(dict)
    for image, user, value in rows.about(marks.order_by("time"), images, "image", "session__user", "value"):
        voters[image][user] = value
    if not voters:
        return gathered
    voted_on = np.array(list(voters))
    yes, no = (np.array([list(own.values()).count(value) for own in voters.values()]) for value in ("yes", "no"))
    needed = np.where(
        np.isin(voted_on, gathered["image"][gathered["origin"] >= Origin.VOTED]), DISPUTES_AGAINST_VOTES, 1
    )
    confirmed = members.of(voted_on[yes > no], ((yes + 2) / (yes + no + 3))[yes > no], Origin.VOTED)
    kept = members.union([members.without(gathered, voted_on[no - yes >= needed]), confirmed])
    contested = np.isin(kept["image"], voted_on[(no >= yes) & (no > 0)])
    kept["confidence"][contested] = np.minimum(kept["confidence"][contested], CONTESTED)
    return kept


def _after_rulings(wanted: Members, category: int, images: Ids | None) -> Members:
    rulings = rows.about(Ruling.objects.filter(category=category), images, "image", "belongs", "is_imported")
    ruled, belongs, is_imported = np.array(rulings, np.int64).reshape(-1, 3).T
    origin = np.where(is_imported, Origin.IMPORTED, Origin.CURATOR)
    return members.union([members.without(wanted, ruled), members.of(ruled[belongs > 0], 1, origin[belongs > 0])])
