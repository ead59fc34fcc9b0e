"""Names for proposals. The same proposal always has the same key, which is how a refusal is remembered."""

import hashlib

from cbvir.text import fold_name


def new(category: int) -> str:
    return f"new-{category}"


def name(category: int, suggested: str) -> str:
    return f"name-{category}-{hashlib.sha256(fold_name(suggested).encode()).hexdigest()[:12]}"


def parent(category: int, parent_id: int) -> str:
    return f"parent-{category}-{parent_id}"


def merge(one: int, other: int) -> str:
    return f"merge-{min(one, other)}-{max(one, other)}"


def split(category: int) -> str:
    return f"split-{category}"


def members(category: int) -> str:
    return f"members-{category}"
