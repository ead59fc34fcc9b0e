"""The stored categories, once the pipeline has caught up."""

from cbvir.accounts.models import OPERATOR
from cbvir.library.models import Location
from taxonomy.exchange import exporting
from taxonomy.pipeline import run


def categories():
    """As exported, with `members` as a set of image ids."""
    run.finish()
    id_of = dict(Location.objects.values_list("path", "image"))
    return [c | {"members": {id_of[path] for path in c["images"]}} for c in exporting.as_json(OPERATOR)["categories"]]


def holding(members):
    """The one category that has exactly these members."""
    found = [category for category in categories() if category["members"] == set(members)]
    assert len(found) == 1, [(category["name"], len(category["members"])) for category in categories()]
    return found[0]
