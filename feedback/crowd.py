"""Where the taxonomy offers the learners what the library has been taught."""

from collections.abc import Callable, Collection

from cbvir.accounts.models import User
from feedback.learners.base import Crowd, NoCrowd

Published = Callable[[Collection[int], User], set[int]]

_crowd: Crowd = NoCrowd()
_published: Published | None = None


def register(crowd: Crowd, published: Published) -> None:
    global _crowd, _published
    _crowd, _published = crowd, published


def current() -> Crowd:
    return _crowd


def known_to(reader: User, categories: Collection[int]) -> set[int]:
    """A hidden proposal may rank somebody's search, but must not be given as the reason."""
    return _published(categories, reader) if _published and categories else set()
