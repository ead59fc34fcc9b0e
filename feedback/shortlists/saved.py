"""Saved searches, and which of their matches have arrived since their owner last looked."""

from copy import copy

from django.db import transaction
from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from cbvir import log
from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid, NotFound
from cbvir.library.models import Image
from cbvir.library.scope import Scope
from cbvir.text import one_line
from feedback.models import Goal, Mark, Session
from feedback.sessions import turns
from feedback.sessions.paging import next_round
from feedback.sessions.query import LARGEST_PAGE, inquiry_of
from feedback.shortlists import steering
from feedback.shortlists.models import LONGEST_NAME, SavedSearch
from search import recipes
from search.asking.matches import Matches


def of(actor: User) -> QuerySet[SavedSearch]:
    actor.require(Role.VIEWER)
    return SavedSearch.objects.filter(session__user=actor).select_related("session__user").order_by("-pk")


def own(actor: User, saved_id: int) -> SavedSearch:
    if saved := of(actor).filter(pk=saved_id).first():
        return saved
    raise NotFound("There is no such saved search of yours.")


def save(actor: User, session_id: int, name: str) -> SavedSearch:
    """Saving it again only renames it."""
    session, name = turns.own_session(actor, session_id), one_line(name, "The name", LONGEST_NAME)
    if session.goal != Goal.CATEGORY:
        raise Invalid("A search for one picture has nothing new to show, so it cannot be saved.")
    up_to = _indexed_up_to()
    first = {"name": name, "seen_up_to": up_to, "seen_beyond": _matches_past(session, up_to)}
    with transaction.atomic():
        saved = SavedSearch.objects.update_or_create({"name": name}, first, session=session)[0]
        log.record(actor, "search.kept", saved)
    return saved


def new_images(saved: SavedSearch) -> list[int]:
    """The latest first."""
    return sorted(set(_matches_past(saved.session, saved.seen_up_to)).difference(saved.seen_beyond), reverse=True)


def catch_up(actor: User, saved_id: int, newest: int | None = None) -> None:
    """What is new stops being so. With `newest`, an image's id, whatever arrived after it stays new."""
    saved, up_to = own(actor, saved_id), _indexed_up_to()
    saved.seen_up_to = max(saved.seen_up_to, min(up_to, newest or up_to))
    matches = (pk for pk in _matches_past(saved.session, saved.seen_up_to) if pk <= (newest or pk))
    saved.seen_beyond = sorted({*matches, *(pk for pk in saved.seen_beyond if pk > saved.seen_up_to)})
    with transaction.atomic():
        seen = {"seen_up_to": saved.seen_up_to, "seen_beyond": saved.seen_beyond, "looked": timezone.now()}
        SavedSearch.objects.filter(pk=saved.pk).update(**seen)
        log.record(actor, "search.caught_up", saved)


@transaction.atomic
def forget(actor: User, saved_id: int) -> None:
    """The search itself stays in the history, with its marks."""
    saved = own(actor, saved_id)
    log.record(actor, "search.dropped", saved)
    saved.delete()


def _indexed_up_to() -> int:
    """The id below which no image is still waiting for its thumbnail or its vector."""
    present, last = Scope().images(), Image.objects.aggregate(last=Max("pk"))["last"] or 0
    pending = recipes.active_model().vectors.filter(pending=True).values("image")
    waiting = (present.filter(picture=""), present.filter(pk__in=pending))
    return min((images.aggregate(first=Min("pk"))["first"] or last + 1) - 1 for images in waiting)


def _matches_past(session: Session, image_id: int) -> list[int]:
    """The likely matches of its question and, once it has a yes, those that its learner would show next."""
    if not Scope().images().filter(pk__gt=image_id).exists():
        return []
    current = turns.open_round(session)
    past = turns.past_with(session, list(drafts := turns.drafted(current)), drafts)
    marks = steering.steered(session, past).marks or {}
    inquiry, likely, found = inquiry_of(session, marks), None, set()
    if Mark.Value.YES in marks.values():
        widest = copy(session)
        widest.page_size, widest.order = LARGEST_PAGE, "best"
        following = next_round(widest, past, current.number + 1)
        likely = following.outlook["likely"]
        found = {pk for pk in following.image_ids[: likely or 0] if pk > image_id}
    # A question that only has conditions matches all that meets them, and then the marks know better.
    if likely is None or not inquiry.is_exact:
        found.update(Matches(inquiry).images.filter(pk__gt=image_id).values_list("pk", flat=True))
    return sorted(found)
