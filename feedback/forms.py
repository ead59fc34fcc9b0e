"""Reads a query from a page's form. Only the fields that the form sent are part of it."""

from typing import Any, cast

from django.http import QueryDict

from feedback.api import QueryBody
from feedback.learners.registry import METHODS
from feedback.sessions.query import Query
from search.asking.body import checked
from search.filters import FILTERS


def query_from(form: QueryDict, filters: dict[str, str]) -> Query:
    """`filters` are those so far. The form may change or empty any of them."""
    data: dict[str, Any] = {
        name: form[name] for name in ("goal", "private", "text", "method", "page_size", "order") if name in form
    }
    if "example" in form:
        data["examples"] = [image for image in form.getlist("example") if image]
    if any(name in form for name in FILTERS):
        data["filters"] = filters | {name: form[name] for name in FILTERS if name in form}
    if "method" in form:
        takes_descriptors = form["method"] in METHODS and METHODS[str(form["method"])].descriptors
        data["descriptors"] = [_choice(form, name) for name in form.getlist("descriptor") if takes_descriptors]
    return cast(Query, checked(QueryBody, data))


def _choice(form: QueryDict, name: str) -> dict[str, Any]:
    return {"name": name} | {
        part: form[f"{part}-{name}"] for part in ("weight", "distance") if form.get(f"{part}-{name}")
    }
