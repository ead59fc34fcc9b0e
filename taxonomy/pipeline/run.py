"""Brings the stored categories up to date: marks, consensus, graph, rows. One process at a time does so."""

from dataclasses import dataclass
from uuid import UUID

from django.db import transaction

from cbvir import leases, log, revisions
from cbvir.accounts.models import Role, User
from cbvir.library.models import LIBRARY_REVISION
from cbvir.models import Lease
from feedback.models import FEEDBACK_REVISION
from taxonomy import chores
from taxonomy.campaigns.models import ModelVoter
from taxonomy.consensus.base import Quorum
from taxonomy.models import Category, Contributor, Progress
from taxonomy.pipeline import methods, searches
from taxonomy.pipeline.progress import is_behind, stored_progress
from taxonomy.pipeline.publishing import Publisher
from taxonomy.pipeline.reckoning import Reckoning

LEASE = "taxonomy"


@dataclass
class _Memory:
    reckoning: Reckoning
    publisher: Publisher
    stamp: UUID | None = None  # of the stored progress that it matches


_memory: _Memory | None = None


def catch_up(*, wait: bool = False, afresh: bool = False) -> bool:
    """False if another process is at it. With nothing new, it only loads its working memory."""
    global _memory
    with leases.exclusive(LEASE, wait=wait) as lease:
        if lease and revisions.current(FEEDBACK_REVISION):
            # Given up first, so that an update which fails half-way leaves no memory to trust.
            memory, _memory = _memory, None
            _memory = _update(None if afresh else memory, lease, afresh)
        return bool(lease)


def finish() -> None:
    """For commands: returns when the categories reflect everything so far, names included."""
    if is_behind():
        catch_up(wait=True)
    chores.finish()


def rebuild(actor: User) -> None:
    actor.require(Role.CURATOR)
    catch_up(wait=True, afresh=True)
    log.record(actor, "taxonomy.rebuilt", stored_progress())
    chores.finish()


def _update(memory: _Memory | None, lease: Lease, afresh: bool) -> _Memory | None:
    before = stored_progress()
    # The revisions are read before the rows that they cover, so a change in between is seen twice, never missed.
    after = Progress(
        pk=before.pk,
        feedback_revision=revisions.current(FEEDBACK_REVISION),
        library_revision=revisions.current(LIBRARY_REVISION),
        recipe=methods.current_recipe(),
    )
    afresh = afresh or after.recipe != before.recipe
    news = searches.changed_since(before.feedback_revision)
    if memory and memory.stamp == before.stamp and not afresh:
        memory.reckoning.take(news)
    else:
        memory = _Memory(Reckoning(after.recipe), Publisher.from_database())
        memory.reckoning.take(searches.changed_since(0) if before.feedback_revision else news)

    known, publisher, space = memory.reckoning.searches, memory.publisher, methods.space_for(after.recipe)
    backed = [] if afresh else Category.objects.filter(is_backed=True).values_list("pk", flat=True)
    groups = [publisher.backing[category] for category in backed if category in publisher.backing]
    consensus = memory.reckoning.conclude(news, space, _quorum(known, after.recipe["quorum"]), groups)
    layout = publisher.lay_out(consensus, known, after.recipe["fade_days"])
    if not (afresh or is_behind()):  # asked last, since a mark may have come in meanwhile
        publisher.assume_written(layout)
        memory.stamp = before.stamp
        return memory

    publisher.stage(layout, known, space)
    with transaction.atomic():
        if not leases.is_held(lease):
            return None
        publisher.publish(layout, consensus.trust)
        after.save()
    memory.stamp = after.stamp
    return memory


def _quorum(known: dict[int, searches.Search], people: int) -> Quorum:
    """Where fewer people than the setting asks for have ever taught, it takes them all."""
    ever = set(Contributor.objects.values_list("user", flat=True))
    newcomers = {search.ballot.user for search in known.values()} - ever - set(ModelVoter.ids())
    Contributor.objects.bulk_create(Contributor(user_id=user) for user in newcomers)
    return Quorum(people=max(1, min(people, Contributor.objects.filter(user__set_aside=None).count())))
