"""Why an image is in a category, or is not."""

from collections import Counter
from typing import Any

from cbvir.accounts.models import Role, User
from cbvir.library.scope import scope_for
from taxonomy import decisions, queries, standings, votes
from taxonomy.models import Category

MOST_VOTERS = 200


def why(actor: User, category: Category, image_id: int) -> dict[str, Any]:
    """Who voted and who decided is for curators alone. Nobody is shown what a voter searched for."""
    scope = scope_for(actor)
    image = scope.image(image_id)
    standing = next(iter(standings.of(category, scope, only=image.pk)), None)
    marks = standings.marks_on(category).filter(image=image)
    counts = Counter(marks.values_list("value", flat=True))
    children = queries.visible(actor).filter(parent_links__parent=category, memberships__image=image)
    account: dict[str, Any] = {
        "category": category.pk,
        "image": image.pk,
        "state": standing and standing.state,
        "origin": standing and standing.source,
        "confidence": standing and standing.confidence,
        "inherited": bool(standing and standing.is_inherited),
        "through": [{"id": child.pk, "name": child.name} for child in children],
        "votes": {value: counts[value] for value in votes.ANSWERS},
        "own_vote": votes.own_vote(actor, category, image.pk),
    }
    if actor.has(Role.CURATOR):
        latest = marks.order_by("-time").values_list("session__user__name", "value", "time")[:MOST_VOTERS]
        ruled_by = category.rulings.filter(image=image).values("decision")
        decision = decisions.history(actor).filter(pk__in=ruled_by).first()
        account["voters"] = [{"person": name, "mark": value, "time": time} for name, value, time in latest]
        account["decision"] = decision and decisions.described(decision)
    return account
