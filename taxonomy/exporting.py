from collections import defaultdict
from typing import Any

from cbvir.accounts.models import Role, User
from cbvir.library.scope import scope_for
from taxonomy import queries
from taxonomy.models import Category


def as_json(actor: User) -> dict[str, Any]:
    actor.require(Role.CURATOR)
    categories = list(Category.objects.shown().order_by("-interest", "pk"))
    ids, parents, images = {category.pk for category in categories}, defaultdict(list), defaultdict(list)
    for parent, child in queries.links():
        if parent in ids:  # it may have been published since the categories were read
            parents[child].append(parent)
    members = queries.shown_memberships().filter(image__in=scope_for(actor).images())
    for category, path in members.values_list("category", "image__location__path").iterator():
        images[category].append(path)
    return {
        "categories": [
            {"id": c.pk, "name": c.name, "status": c.status, "parents": parents[c.pk], "images": sorted(images[c.pk])}
            for c in categories
        ]
    }
