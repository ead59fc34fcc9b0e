"""What curators decide. It shows at once, every later update and rebuild obeys it, and it can be undone."""

from taxonomy.decisions.binding import pin
from taxonomy.decisions.editing import STATUSES, create, edit, named
from taxonomy.decisions.history import described, history, undo
from taxonomy.decisions.importing import Entry, Outcome, import_categories
from taxonomy.decisions.people import set_aside
from taxonomy.decisions.reshaping import merge, split
from taxonomy.decisions.ruling import rule

__all__ = [
    "STATUSES",
    "Entry",
    "Outcome",
    "create",
    "described",
    "edit",
    "history",
    "import_categories",
    "merge",
    "named",
    "pin",
    "rule",
    "set_aside",
    "split",
    "undo",
]
