"""Making a category, and changing its status, words, place and settings."""

from collections.abc import Collection, Sequence

from django.db import transaction

from cbvir.accounts.models import Role, User
from cbvir.errors import Conflict, Invalid
from cbvir.text import fold_name
from taxonomy import merges, proposal_keys, queries
from taxonomy.decisions import reshaping, texts
from taxonomy.decisions.draft import Draft, refuse_cycle
from taxonomy.models import Category, Decision, MemberSet
from taxonomy.pipeline import memberships, settling

Verdict = Category.Verdict
STATUSES = ("approved", "proposed", "rejected", "deleted")


@transaction.atomic
def create(
    actor: User,
    name: str,
    *,
    description: str = "",
    synonyms: Sequence[str] = (),
    parents: Collection[int] = (),
    images: Collection[int] = (),
) -> Category:
    """An approved category. With only a name, it is soon seeded through the text model."""
    draft = Draft(actor)
    name = texts.free_name(actor, name)
    category = Category(
        given_name=name, description=texts.description(description), synonyms=texts.synonyms(synonyms, name)
    )
    chosen = [draft.category(parent).pk for parent in parents]
    draft.add(category)
    draft.place(category.pk, chosen)
    draft.rule(category.pk, draft.images(images), True)
    draft.commit("created", f"Created “{name}”")
    return Category.objects.get(pk=category.pk)


@transaction.atomic
def named(actor: User, name: str, about: int) -> Category:
    """The approved category of this name, which is made or approved if need be. A guessed name is not gone by.

    Until a new one has members, it is known only to those who may see the image `about`.
    """
    actor.require(Role.CURATOR)
    settling.lock()
    if not (category := queries.called(queries.visible(actor).named(), texts.name(name))):
        category = create(actor, name)
        Category.objects.filter(pk=category.pk).update(cover=about)
    elif category.verdict != Verdict.APPROVED:
        edit(actor, category.pk, status="approved")
    return Category.objects.get(pk=category.pk)


@transaction.atomic
def edit(
    actor: User,
    category_id: int,
    *,
    version: int | None = None,
    status: str | None = None,
    name: str | None = None,
    description: str | None = None,
    synonyms: Sequence[str] | None = None,
    parents: Collection[int] | None = None,
    add_parent: int | None = None,
    locked: bool | None = None,
    predicts: bool | None = None,
) -> Decision | None:
    """Changes what is given, as one decision; None if all was so already. With `version`, a stale edit is refused.

    Approving also adopts the suggested name and the present parents, so that they stop following the crowd.
    """
    draft = Draft(actor)
    if status not in (None, *STATUSES):
        raise Invalid("The status must be one of: {names}.", names=", ".join(STATUSES))
    category = draft.category(category_id, version, must_be_shown=False)
    if category.verdict in (Verdict.MERGED, Verdict.WITHDRAWN):
        raise Conflict(
            "“{name}” is {status}. Its history says which decision did that.",
            name=category.name,
            status=category.status_word,
        )
    if not category.is_shown and status is None:
        raise Conflict("“{name}” is {status}. Restore it first.", name=category.name, status=category.status_word)
    is_leaving = status in (Verdict.REJECTED, Verdict.DELETED)
    if is_leaving and (parents is not None or add_parent is not None):
        raise Invalid("A category cannot be taken out and moved at once.")

    done = []
    is_approval = status == Verdict.APPROVED and category.status != status
    if status and status != category.status:
        draft.set(category.pk, verdict="" if status == "proposed" else status)
        done.append("restored" if status == "proposed" and not category.is_shown else status)
        if is_leaving:
            reshaping.take_out(draft, category)
    if name is not None and texts.name(name) != category.name:
        done.append(f"renamed to “{_rename(draft, category, name)}”")
    elif (is_approval or name is not None) and not category.given_name:
        _rename(draft, category, category.name)
        done += [] if is_approval else ["kept its name"]
    if description is not None and texts.description(description) != category.description:
        draft.set(category.pk, description=texts.description(description))
        done.append("described")
    if synonyms is not None and (words := texts.synonyms(synonyms, name or category.name)) != category.synonyms:
        draft.set(category.pk, synonyms=words)
        done.append("changed its synonyms")
    if parents is not None or add_parent is not None:
        done += _move(draft, category, parents, add_parent)
    elif is_approval:
        draft.place(category.pk, draft.graph.pred[category.pk])
    if locked is not None and locked != category.is_locked:
        draft.set(category.pk, lock_id=_frozen(category).pk if locked else None)
        done.append("locked" if locked else "unlocked")
    if predicts is not None and predicts != category.predicts:
        draft.set(category.pk, predicts=predicts)
        done.append(f"turned prediction {'on' if predicts else 'off'}")

    if not done:
        transaction.set_rollback(True)
        return None
    return draft.commit(status or "edited", f"“{category.name}”: {', '.join(done)}")


def _rename(draft: Draft, category: Category, name: str) -> str:
    is_its_own = category.given_name and fold_name(name) == fold_name(category.given_name)
    name = texts.name(name) if is_its_own else texts.free_name(draft.actor, name, category.pk)
    draft.set(category.pk, given_name=name)
    if category.suggested_name and fold_name(category.suggested_name) != fold_name(name):
        draft.dismiss(proposal_keys.name(category.pk, category.suggested_name))
    return name


def _move(draft: Draft, category: Category, parents: Collection[int] | None, extra: int | None) -> list[str]:
    """A parent that is hidden from the curator stays. The crowd cannot propose one that was taken away."""
    present = set(draft.graph.pred[category.pk])
    seen = set(queries.visible(draft.actor).filter(pk__in=present).values_list("pk", flat=True))
    asked = {*(seen if parents is None else parents), *(() if extra is None else (extra,))}
    names = [f"“{draft.category(parent).name}”" for parent in sorted(asked)]
    wanted = asked | (present - seen)
    others = [(parent, child) for parent, child in draft.graph.edges if child != category.pk]
    refuse_cycle(draft.actor, [*((parent, category.pk) for parent in sorted(wanted)), *others])
    if wanted == present and category.is_placed:
        return []
    draft.place(category.pk, wanted)
    for parent in present - wanted:
        draft.involved.add(parent)
        draft.dismiss(proposal_keys.parent(category.pk, parent))
    return [f"placed under {' and '.join(names)}" if names else "placed at the top"]


def _frozen(category: Category) -> MemberSet:
    held = memberships.flowing(category.pk, merges.family(category.pk), settling.children_of(category.pk))
    return MemberSet.objects.create(category=category, kind=MemberSet.Kind.FROZEN, data=held.tobytes())
