"""The OpenAPI document as the rows of the reference page."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

Schema = dict[str, Any]

LIMITS = {
    "minimum": "from {:,}",
    "maximum": "up to {:,}",
    "maxLength": "up to {:,} characters",
    "maxItems": "up to {:,} items",
}


class Field(NamedTuple):
    name: str  # with its path, as in `page[].why.like`
    kind: str
    is_required: bool
    notes: str


class Reference:
    def __init__(self, document: Schema) -> None:
        self._paths, self._named = document["paths"], document["components"]["schemas"]

    def sections(self) -> dict[str, list[dict[str, Any]]]:
        calls = defaultdict(list)
        for path, operations in self._paths.items():
            for method, operation in operations.items():
                calls[operation["tags"][0]].append(self._call(method.upper(), path, operation))
        return dict(sorted(calls.items()))

    def _call(self, method: str, path: str, operation: Schema) -> dict[str, Any]:
        query = [
            self._field(
                one["name"], one["schema"] | {"description": one.get("description")}, one.get("required", False)
            )
            for one in operation.get("parameters", [])
            if one["in"] == "query"
        ]
        bodies = [
            (media_type, list(self._fields(choice)))
            for media_type, content in operation.get("requestBody", {}).get("content", {}).items()
            for choice in content["schema"].get("oneOf", [content["schema"]])
        ]
        answers = [
            (f"{status} {response['description']}", ", ".join(response.get("content", {})), self._answer(response))
            for status, response in operation["responses"].items()
            if status != "default"
        ]
        texts = {"id": operation["operationId"], "summary": operation.get("summary"), "role": operation["x-role"]}
        rows = {"query": query, "bodies": bodies, "answers": answers}
        return {"method": method, "path": path, "notes": operation["description"].split("\n\n"), **texts, **rows}

    def _answer(self, response: Schema) -> list[Field]:
        return list(self._fields(response.get("content", {}).get("application/json", {}).get("schema", {})))

    def _fields(self, schema: Schema, prefix: str = "") -> Iterator[Field]:
        for choice in self._choices(schema):
            if "items" in choice:
                yield from self._fields(choice["items"], f"{prefix}[]")
            elif isinstance(values := choice.get("additionalProperties"), dict):
                yield from self._fields(values, f"{prefix}.*")
            for name, inner in choice.get("properties", {}).items():
                path = f"{prefix}.{name}".lstrip(".")
                yield self._field(path, inner, name in choice.get("required", []))
                yield from self._fields(inner, path)

    def _field(self, name: str, schema: Schema, is_required: bool) -> Field:
        limits = [text.format(schema[key]) for key, text in LIMITS.items() if abs(schema.get(key, 2**62)) < 2**62]
        if schema.get("format") == "int64":  # an id, whose limits say nothing
            limits = []
        if "default" in schema:
            limits.append(f"by default {json.dumps(schema['default'])}")
        notes = [schema.get("description"), ", ".join(limits) and f"({', '.join(limits)})"]
        return Field(name, self._kind(schema), is_required, " ".join(filter(None, notes)))

    def _kind(self, schema: Schema) -> str:
        kinds: list[str] = []
        for choice in self._choices(schema):
            if "enum" in choice:
                kinds += map(json.dumps, choice["enum"])
            elif "items" in choice:
                kinds.append(f"[{self._kind(choice['items'])}]")
            elif isinstance(values := choice.get("additionalProperties"), dict):
                kinds.append(f"{{*: {self._kind(values)}}}")
            elif choice.get("format") in ("binary", "date", "date-time"):
                kinds.append(choice["format"])
            else:
                kinds += kind if isinstance(kind := choice.get("type", "any"), list) else [kind]
        return " | ".join(kinds)

    def _choices(self, schema: Schema) -> list[Schema]:
        if "$ref" in schema:
            return [self._named[schema["$ref"].rpartition("/")[2]]]
        parts = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
        return [choice for part in parts for choice in self._choices(part)] if parts else [schema]
