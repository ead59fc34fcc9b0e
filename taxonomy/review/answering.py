"""A yes or a no to a proposal. Either is a decision, with its undo."""

from collections.abc import Collection

from django.db import transaction

from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid
from cbvir.library.scope import scope_for
from cbvir.text import fold_name
from taxonomy import decisions, queries
from taxonomy.decisions.draft import Draft
from taxonomy.models import Category, Decision
from taxonomy.pipeline import settling
from taxonomy.review import pictures, proposals
from taxonomy.review.proposals import Proposal


@transaction.atomic
def answer(
    actor: User,
    key: str,
    accept: bool,
    *,
    name: str | None = None,
    images: Collection[int] | None = None,
    wrong: Collection[int] = (),
) -> Decision:
    """`name` replaces the proposed one. Of doubtful members, `images` are those judged; a yes removes the `wrong`."""
    actor.require(Role.CURATOR)
    settling.lock()
    proposal = proposals.find(actor, key)
    category, scope = proposal.category, scope_for(actor)
    if name is not None and not proposal.name:
        raise Invalid("This proposal names nothing, so it takes no name.")
    if proposal.kind == "members":
        judged = set(pictures.in_doubt(category, scope) if images is None else images)
        removed = set(wrong) if accept else judged
        return decisions.rule(actor, category.pk, add=judged - removed, remove=removed)
    if images is not None or wrong:
        raise Invalid("Only a proposal about doubtful members takes images.")

    name = proposal.name if name is None else name
    if not accept:
        decision = decisions.edit(actor, category.pk, status="rejected") if proposal.kind == "new" else None
    elif proposal.other and proposal.kind == "merge":
        decision = decisions.merge(actor, category.pk, proposal.other.pk)
    elif proposal.other:
        decision = decisions.edit(actor, category.pk, add_parent=proposal.other.pk)
    elif namesake := _namesake(actor, proposal, name):
        decision = decisions.merge(actor, category.pk, namesake.pk)
    elif proposal.kind == "split":
        decision = decisions.split(actor, category.pk, pictures.split_off(category, scope), name).decisions.get()
    else:
        decision = decisions.edit(actor, category.pk, name=name, status="approved" if proposal.kind == "new" else None)
    return decision or _dismiss(actor, proposal)


def _namesake(actor: User, proposal: Proposal, name: str) -> Category | None:
    """A curator who types an approved category's name for a new one says that they are the same."""
    if proposal.kind != "new" or fold_name(name) == fold_name(proposal.name):
        return None
    return queries.called(queries.visible(actor).filter(verdict=Category.Verdict.APPROVED), name)


def _dismiss(actor: User, proposal: Proposal) -> Decision:
    """Involving the categories keeps their ids, so the proposal cannot return under others."""
    draft = Draft(actor)
    draft.involved = {category.pk for category in (proposal.category, proposal.other) if category}
    draft.dismiss(proposal.key)
    return draft.commit("refused", f"Refused: {proposal.question}")
