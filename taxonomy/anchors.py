"""An anchor ties sessions to one category whatever they look like."""

from functools import cached_property

from cbvir.text import fold_name
from taxonomy.models import Category

OF_CATEGORY = "category:"  # followed by its id


def of_label(label: str) -> str:
    """Names that differ only in case, spacing, accents or a closing full stop are one label."""
    return f"label:{fold_name(label)}"


class Names:
    """Gives a label the anchor of the category that goes by it, or else an anchor of its own."""

    def __call__(self, label: str) -> str:
        own = of_label(label)
        return self._taken.get(own, own)

    @cached_property
    def _taken(self) -> dict[str, str]:
        """A name comes before a label that a category grew from, and that before a synonym; the oldest first."""
        merged = Category.objects.filter(verdict=Category.Verdict.MERGED)
        fields = ("anchor", "given_name", "synonyms")
        rows = [
            row
            for categories in (merged, Category.objects.shown())
            for row in categories.exclude(anchor="").order_by("-pk").values_list(*fields)
        ]
        return (
            {of_label(synonym): anchor for anchor, _, synonyms in rows for synonym in synonyms}
            | {anchor: anchor for anchor, _, _ in rows}
            | {of_label(name): anchor for anchor, name, _ in rows if name}
        )
