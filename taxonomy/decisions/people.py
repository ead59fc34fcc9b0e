"""Setting one person's marks aside, and restoring them."""

from django.db import transaction

from cbvir.accounts.models import User
from cbvir.errors import Conflict, NotFound
from taxonomy.decisions import cells
from taxonomy.decisions.draft import Draft
from taxonomy.models import Decision, SetAside


@transaction.atomic
def set_aside(actor: User, user_id: int, is_set_aside: bool = True) -> Decision:
    """The marks stay stored, later ones too, and count again when they are restored."""
    draft = Draft(actor)
    if not (person := User.objects.filter(pk=user_id).first()):
        raise NotFound("There is no person {user_id}.", user_id=user_id)
    was_set_aside = SetAside.objects.filter(user=person).exists()
    if was_set_aside and is_set_aside:
        raise Conflict("The marks of {name} are already set aside.", name=person.name)
    if not (was_set_aside or is_set_aside):
        raise Conflict("The marks of {name} are not set aside.", name=person.name)
    draft.decision.person = person
    draft.cells[cells.SET_ASIDE][str(person.pk)] = is_set_aside
    return draft.commit("set_aside", "marks set aside" if is_set_aside else "marks restored")
