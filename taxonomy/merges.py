"""A merged category lives on out of sight, and what its marks find goes to its heir. So a merge can be undone."""

from taxonomy.models import Category


def heirs() -> dict[int, int]:
    """For each merged category, the one that it ended up in."""
    into = dict(Category.objects.filter(merged_into__isnull=False).values_list("pk", "merged_into"))
    for merged in into:
        while into[merged] in into:
            into[merged] = into[into[merged]]
    return into


def family(category: int, known_heirs: dict[int, int] | None = None) -> list[int]:
    """It, and those merged into it."""
    ends = heirs() if known_heirs is None else known_heirs
    return [category, *(merged for merged, heir in ends.items() if heir == category)]
