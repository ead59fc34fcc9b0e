"""Reads a query from a page's form. Only the fields that the form sent are part of it."""

from typing import Any, cast

from django.http import QueryDict
from rest_framework.exceptions import ValidationError

from cbvir.api import sentence_of
from cbvir.errors import Invalid
from feedback.api import QueryBody
from feedback.learners.registry import METHODS
from feedback.sessions.query import Query
from search.filters import FILTERS


def query_from(form: QueryDict) -> Query:
    data: dict[str, Any] = {
        name: form[name] for name in ("goal", "private", "text", "method", "page_size") if name in form
    }
    if "example" in form:
        data["examples"] = [image for image in form.getlist("example") if image]
    if any(name in form for name in FILTERS):
        data["filters"] = {name: form.get(name, "") for name in FILTERS}
    if "method" in form:
        takes_descriptors = form["method"] in METHODS and METHODS[str(form["method"])].descriptors
        data["descriptors"] = [_choice(form, name) for name in form.getlist("descriptor") if takes_descriptors]
    body = QueryBody(data=data)
    try:
        body.is_valid(raise_exception=True)
    except ValidationError as error:
        raise Invalid(sentence_of(error.detail)) from error
    return cast(Query, body.validated_data)


def _choice(form: QueryDict, name: str) -> dict[str, Any]:
    return {"name": name} | {
        part: form[f"{part}-{name}"] for part in ("weight", "distance") if form.get(f"{part}-{name}")
    }
