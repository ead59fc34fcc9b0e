"""An anchor ties sessions to one category whatever they look like."""

from cbvir.text import fold


def of_label(label: str) -> str:
    """Names that differ only in case, spacing or accents are one label."""
    return f"label:{fold(label)}"


def of_category(category_id: int) -> str:
    return f"category:{category_id}"
