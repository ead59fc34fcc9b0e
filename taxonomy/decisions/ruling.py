"""Adding and removing members."""

from collections.abc import Collection

from django.db import transaction

from cbvir.accounts.models import User
from cbvir.errors import Invalid
from taxonomy.decisions.draft import Draft, counted
from taxonomy.models import Decision


@transaction.atomic
def rule(
    actor: User,
    category_id: int,
    *,
    add: Collection[int] = (),
    remove: Collection[int] = (),
    release: Collection[int] = (),
) -> Decision:
    """No vote, prediction or child category overrules it. A released image follows those again."""
    draft = Draft(actor)
    category = draft.category(category_id)
    parts = [(set(add), True, "added"), (set(remove), False, "removed"), (set(release), None, "left to the crowd")]
    everything = draft.images([*add, *remove, *release])
    if not everything:
        raise Invalid("Choose at least one picture.")
    if len(everything) < sum(len(images) for images, _, _ in parts):
        raise Invalid("A picture can be added, removed or released, but only one of those.")
    for images, belongs, _ in parts:
        draft.rule(category.pk, images, belongs)
    done = ", ".join(f"{counted(images)} {verb}" for images, _, verb in parts if images)
    return draft.commit("ruled", f"“{category.name}”: {done}")
