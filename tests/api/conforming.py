"""Holds an answer to the schema. Here an object may have no field that the schema does not name."""

import re
from functools import cache

from jsonschema import Draft202012Validator

from cbvir.openapi.schema import document


def _closed(schema):
    if isinstance(schema, list):
        return [_closed(inner) for inner in schema]
    if not isinstance(schema, dict):
        return schema
    inner = {key: _closed(value) for key, value in schema.items()}
    return inner | {"additionalProperties": False} if "properties" in schema else inner


@cache
def _strict_document():
    return _closed(document())


def path_of(route):
    return "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", route).replace("{pk}", "{id}")


def departures(route, method, answer):
    whole = _strict_document()
    responses = whole["paths"].get(path_of(route), {}).get(method.lower(), {}).get("responses", {})
    if answer.status >= 400:
        schema = {"$ref": "#/components/schemas/Error"}
    elif str(answer.status) not in responses:
        return [f"the schema has no status {answer.status}"]
    else:
        content, kind = responses[str(answer.status)].get("content", {}), answer.headers.get("Content-Type")
        if kind not in (content or [None]):
            return [f"the schema has no {kind}"]
        if not (schema := content.get(kind, {}).get("schema")):
            return []
    errors = Draft202012Validator(schema | {"components": whole["components"]}).iter_errors(answer.json())
    return sorted({f"{re.sub('[0-9]+', '', error.json_path)}: {error.message[:150]}" for error in errors})[:3]
