"""The OpenAPI document, from each view's `call`. Imported only when it is asked for."""

from functools import cache
from http import HTTPStatus
from inspect import getdoc
from types import NoneType, UnionType
from typing import Any, cast, get_args

from django.conf import settings
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent, build_basic_type

from cbvir.api import Call, Endpoint, Paging, Strict
from cbvir.openapi.shapes import ERROR, File, Keyed, OrNull, Paged, Shape, Sometimes

Schema = dict[str, Any]


@cache
def document() -> Schema:
    whole = SchemaGenerator().get_schema(public=True)
    whole["components"]["securitySchemes"] = {
        "token": {"type": "http", "scheme": "bearer"},
        "login": {"type": "apiKey", "in": "cookie", "name": settings.SESSION_COOKIE_NAME},
    }
    return whole


class StrictBody(OpenApiSerializerExtension):
    target_class = Strict
    match_subclasses = True

    def get_name(self, auto_schema: AutoSchema, direction: Any) -> str:
        """With its module's, since two modules may use one class name."""
        kind = type(self.target)
        area = next(part for part in reversed(kind.__module__.split(".")) if part not in ("api", "body", "options"))
        return area.removesuffix("_api").title() + kind.__name__.removesuffix("Body")

    def map_serializer(self, auto_schema: AutoSchema, direction: Any) -> Schema:
        mapped = auto_schema._map_serializer(self.target, direction, bypass_extensions=True)
        mapped.pop("description", None)  # the docstring, which is for programmers
        return mapped | {"additionalProperties": False}


class Declared(AutoSchema):
    @property
    def call(self) -> Call:
        return cast(Endpoint, self.view).declaration(self.method)

    def get_summary(self) -> str:
        return self._paragraphs()[0]

    def get_description(self) -> str:  # type: ignore[override]  # drf-spectacular's signature
        return "\n\n".join([*self._paragraphs()[1:], f"Needs the {self.call.role.value} role."])

    def _paragraphs(self) -> list[str]:
        return (getdoc(getattr(self.view, self.method.lower())) or "").split("\n\n")

    def get_operation_id(self) -> str:
        words = [part.strip("{}").replace("-", "_") for part in self.path.removeprefix("/api/v1/").split("/") if part]
        return "_".join([self.method.lower(), *words])

    def get_extensions(self) -> Schema:
        return {"x-role": self.call.role.value}

    def get_auth(self) -> list[Schema]:
        return [{"token": []}, {"login": []}]

    def get_override_parameters(self) -> list[Any]:
        is_paged = any(isinstance(answer, Paged) for answer in self.call.answers.values())
        return [query for query in (self.call.query, is_paged and Paging) if query]

    def get_request_serializer(self) -> Any:
        if isinstance(bodies := self.call.body, tuple):
            choice = {"oneOf": [self.resolve_serializer(body, "request").ref for body in bodies]}
            return {"application/json": choice}
        return bodies

    def get_response_serializers(self) -> Any:
        return self.call.answers

    def _get_response_bodies(self, direction: Any = "response") -> Schema:
        """Replaced whole: the library would guess from the path which answers are lists."""
        responses = {
            str(status): {"description": HTTPStatus(status).phrase} | self._content(answer)
            for status, answer in self.call.answers.items()
        }
        return responses | {"default": {"description": "A refusal or a failure"} | self._content(ERROR)}

    def _content(self, answer: Any) -> Schema:
        if isinstance(answer, File):
            return {"content": {media_type: {} for media_type in answer.media_types}}
        return {} if answer is None else {"content": {"application/json": {"schema": self._schema(answer)}}}

    def _schema(self, shape: Any) -> Schema:
        match shape:
            case Shape():
                component = ResolvedComponent(shape.name, ResolvedComponent.SCHEMA, self._schema(shape.fields), shape)
                self.registry.register_on_missing(component)
                return component.ref
            case dict():
                required = [name for name, field in shape.items() if not isinstance(field, Sometimes)]
                properties = {name: self._schema(field) for name, field in shape.items()}
                return {"type": "object", "properties": properties, "required": required}
            case list():
                return {"type": "array", "items": self._schema(shape[0])}
            case tuple():
                return {"enum": list(shape)}
            case Paged():
                return self._schema({"count": int, "next": str | None, "previous": str | None, "results": [shape.of]})
            case Keyed():
                return {"type": "object", "additionalProperties": self._schema(shape.of)}
            case OrNull():
                return {"anyOf": [self._schema(shape.of), {"type": "null"}]}
            case Sometimes():
                return self._schema(shape.of)
            case UnionType():
                return {"anyOf": [self._schema(one) for one in get_args(shape)]}
        return {"type": "null"} if shape is NoneType else build_basic_type(shape) or {}
