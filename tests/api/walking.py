"""Sends the rules' requests, each to the same untouched library."""

import contextlib
import io
import json
import re
import zipfile
from http.cookies import SimpleCookie
from typing import Any, NamedTuple
from urllib.parse import quote

from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import resolve

from tests.api import rules

LADDER = {
    "stranger": rules.ANYBODY,
    "viewer": rules.VIEWER,
    "member": rules.MEMBER,
    "curator": rules.CURATOR,
    "admin": rules.ADMIN,
}
NAME = re.compile(r"\{([a-z_]+)\}")


class Rule(NamedTuple):
    role: str
    method: str
    address: str
    body: Any = None
    status: int | None = None

    def __str__(self):
        return f"{self.method} {self.address}"

    @property
    def is_api(self):
        return self.address.startswith("/api/")

    @property
    def names(self):
        return set(NAME.findall(f"{self.address} {self.body}"))

    @property
    def route(self):
        return resolve(NAME.sub("1", self.address).partition("?")[0]).route

    @property
    def is_upload(self):
        return any(isinstance(value, rules.Sent) for value in (self.body or {}).values())

    def admits(self, role):
        return list(LADDER).index(role) >= list(LADDER).index(self.role)


def _rule(role, stated):
    request, *rest = [stated] if isinstance(stated, str) else stated
    return Rule(role, *request.split(), *rest)


RULES = [_rule(role, stated) for role, own in LADDER.items() for stated in own]


def filled(template, names):
    match template:
        case rules.Sent(name, content):
            return SimpleUploadedFile(name, content if isinstance(content, bytes) else content.format(**names).encode())
        case dict():
            return {key.format(**names): filled(value, names) for key, value in template.items()}
        case list():
            return [filled(value, names) for value in template]
        case str():
            return names[whole[1]] if (whole := NAME.fullmatch(template)) else template.format(**names)
    return template


@contextlib.contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class Answer(NamedTuple):
    status: int
    headers: Any
    text: str

    def json(self):
        return json.loads(self.text)

    def __str__(self):
        return f"{self.status} {self.text[:200] if 'json' in self.headers.get('Content-Type', '') else ''}"


class Visitor:
    def __init__(self, world, role):
        self.names, self._client = world.names.get(role, world.names["viewer"]), Client(raise_request_exception=False)
        if role in world.users:
            self._client.force_login(world.users[role], "django.contrib.auth.backends.ModelBackend")
        self._cookies = dict(self._client.cookies)

    def send(self, rule, **other_names):
        names = self.names | other_names
        address = rule.address.format(**{name: quote(str(value), errors="replace") for name, value in names.items()})
        body = filled(rule.body, names)
        if rule.is_api and not rule.is_upload:
            sent = "" if body is None else json.dumps(body), "application/json"
        else:
            sent = encode_multipart(BOUNDARY, body or {}), MULTIPART_CONTENT
        self._client.cookies = SimpleCookie({name: cookie.value for name, cookie in self._cookies.items()})
        cache.clear()  # of the throttles
        with undone():
            response = self._client.generic(rule.method, address, *sent)
            return Answer(response.status_code, response.headers, _text_of(response.getvalue()))


def _text_of(content):
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return "\n".join(f"{name}\n{_text_of(archive.read(name))}" for name in archive.namelist())
    return content.decode(errors="replace")
