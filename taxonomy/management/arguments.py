"""How commands are told of a category."""

from cbvir.accounts.models import OPERATOR
from cbvir.errors import Invalid, NotFound
from cbvir.text import fold_name
from taxonomy import queries
from taxonomy.models import Category


def category_id(text: str) -> int:
    if text.isdecimal() and Category.objects.filter(pk=int(text[:18])).exists():
        return int(text)
    found = [category.pk for category in queries.visible(OPERATOR) if fold_name(category.name) == fold_name(text)]
    if not found:
        raise NotFound(f"There is no category {text!r}. `cbvir category list` shows them.")
    if len(found) > 1:
        raise Invalid(f"Several categories are called {text!r}. Give one of their ids: {', '.join(map(str, found))}.")
    return found[0]
