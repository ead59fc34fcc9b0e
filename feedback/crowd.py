"""Where the taxonomy offers the learners what the library has been taught."""

from feedback.learners.base import Crowd, NoCrowd

_crowd: Crowd = NoCrowd()


def register(crowd: Crowd) -> None:
    global _crowd
    _crowd = crowd


def current() -> Crowd:
    return _crowd
