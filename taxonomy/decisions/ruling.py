"""Adding and removing members."""

from collections.abc import Collection

from django.db import transaction

from cbvir.accounts.models import User
from cbvir.errors import Invalid
from taxonomy import queries
from taxonomy.decisions.draft import Draft, counted
from taxonomy.models import Decision, Ruling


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


@transaction.atomic
def carry_over(actor: User, kept: int, hidden: Collection[int]) -> None:
    """When copies are hidden, what was ruled on them holds for the one that is kept, unless it has a ruling itself."""
    open_to_it = queries.visible(actor).exclude(pk__in=Ruling.objects.filter(image=kept).values("category"))
    rulings = Ruling.objects.filter(image__in=hidden, category__in=open_to_it).order_by("decision")
    if latest := {ruling.category_id: ruling for ruling in rulings}:
        draft = Draft(actor)
        for category, ruling in latest.items():
            draft.rule(category, [kept], ruling.belongs, is_imported=ruling.is_imported)
        draft.commit("ruled", "Carried the decisions on hidden copies over to the picture that was kept")
