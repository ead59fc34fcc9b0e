from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Past:
    """What a session has shown and been told."""

    pages: Sequence[Sequence[int]] = ()
    marks: Mapping[int, str] | None = None
