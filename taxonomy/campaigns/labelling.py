"""Hands a campaign's images and marks to the mathematics."""

import functools
import zlib
from uuid import UUID

import numpy as np

from feedback.models import Mark
from feedback.votes import OF_MARK
from search.space import Ids, Space
from taxonomy.campaigns.models import Campaign, ModelVoter, Subject
from taxonomy.consensus.one_of.pool import Labelling, Pool, Rows, label_pool
from taxonomy.pipeline.searches import counted


def rows_of(campaign: Campaign) -> Rows:
    number = {label: position for position, label in enumerate(campaign.labels)}
    sessions = counted().filter(question=campaign.question)
    owners = {pk: (user, number[label]) for pk, user, label in sessions.values_list("pk", "user", "label")}
    marks = Mark.objects.filter(session__in=sessions).order_by("pk").values_list("image", "session", "value")
    rows = [(image, *owners[pk], OF_MARK[value]) for image, pk, value in marks.iterator(20_000) if pk in owners]
    images, users, labels, votes = np.array(rows, np.int64).reshape(-1, 4).T
    return Rows(images, users, labels, votes.astype(np.int8))


def stamp(campaign: Campaign, space: Space) -> int:
    """Changes when one of its images goes missing or comes back, and not with the rest of the library."""
    return zlib.crc32(space.holds(campaign.subject.array("ids")).tobytes())


def label(campaign: Campaign, space: Space) -> Labelling | None:
    """None while none of its images is indexed. An audit labels only the images that were answered."""
    rows = rows_of(campaign)
    pool = _held(np.unique(rows.images), space) if campaign.is_audit else _pool(campaign.key, space)  # type: ignore[arg-type]
    return label_pool(pool, rows, len(campaign.labels), np.array(ModelVoter.ids(), np.int64)) if pool else None


@functools.lru_cache(maxsize=2)
def _pool(key: UUID, space: Space) -> Pool | None:
    """Kept, since a pool's features take longer than a fit."""
    return _held(Subject.objects.get(campaign__key=key).array("ids"), space)


def _held(ids: Ids, space: Space) -> Pool | None:
    held = ids[space.holds(ids)]
    return Pool(held, space) if len(held) else None
