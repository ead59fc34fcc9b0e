import subprocess
import sys

import pytest
from django.test import Client
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from cbvir.accounts import people, tokens
from cbvir.openapi.reference import Reference
from cbvir.openapi.schema import document

ME, SESSIONS, USERS = "/api/v1/me/", "/api/v1/sessions/", "/api/v1/users/"


def test_the_schema_is_valid_openapi_and_every_call_is_declared():
    document.cache_clear()
    whole = document()
    assert not GENERATOR_STATS
    validate_schema(whole)
    for path, calls in whole["paths"].items():
        for method, call in calls.items():
            assert call["summary"].endswith("."), (method, path)
            assert len(call["responses"]) > 1, (method, path)


def test_every_list_is_paged():
    answers = [call["responses"].get("200", {}) for calls in document()["paths"].values() for call in calls.values()]
    schemas = [answer.get("content", {}).get("application/json", {}).get("schema", {}) for answer in answers]
    assert [schema for schema in schemas if schema.get("type") == "array"] == []


def test_neither_a_command_nor_a_request_loads_the_schema():
    code = "import sys, django; django.setup(); import cbvir.urls; sys.exit('drf_spectacular' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_reference_spells_out_nested_fields():
    (call,) = [call for call in Reference(document()).sections()["sessions"] if call["path"].endswith("/rounds/")]
    sent = {field.name: field for field in call["bodies"][0][1]}
    assert (sent["round"].is_required, sent["marks"].is_required) == (True, False)
    assert set(sent["marks[].mark"].kind.split(" | ")) == {'"yes"', '"no"', '"unsure"', '"seen"'}
    assert ("page[].why.like", "[integer]") in [field[:2] for field in call["answers"][0][2]]


def error_of(response):
    (error,) = response.json().values()
    assert (set(error), error["message"] > "") == ({"code", "message"}, True)
    return response.status_code, error["code"]


@pytest.mark.parametrize(
    ("method", "url", "body", "more", "expected"),
    [
        ("GET", ME, "", {"HTTP_AUTHORIZATION": "Bearer wrong"}, (401, "not_authenticated")),
        ("GET", ME, "", {"HTTP_HOST": "unknown.test"}, (400, "invalid")),
        ("GET", USERS, "", {}, (403, "forbidden")),
        ("GET", ME.rstrip("/"), "", {}, (404, "not_found")),
        ("GET", f"{SESSIONS}?page=2", "", {}, (404, "not_found")),
        ("GET", f"{SESSIONS}?page_size=1001", "", {}, (400, "invalid")),
        ("GET", "/api/v1/categories/?stauts=approved", "", {}, (400, "invalid")),
        ("PUT", ME, "{}", {}, (405, "method_not_allowed")),
        ("POST", SESSIONS, "{", {}, (400, "invalid")),
        ("POST", SESSIONS, "[]", {}, (400, "invalid")),
        ("POST", SESSIONS, '{"filters": {"a\\u0000": "b"}}', {}, (400, "invalid")),
        ("POST", SESSIONS, '{"descriptors": [{"name": "colour", "weight": "NaN"}]}', {}, (400, "invalid")),
        pytest.param("POST", SESSIONS, "[" * 100_000, {}, (400, "invalid"), id="deep"),
        ("POST", SESSIONS, "{}", {"CONTENT_LENGTH": str(10**9)}, (413, "too_large")),
        ("POST", SESSIONS, "a=b", {"CONTENT_TYPE": "text/plain"}, (415, "unsupported_media_type")),
    ],
)
def test_errors_have_one_shape(person, method, url, body, more, expected):
    ann = person("ann")
    client = Client(HTTP_AUTHORIZATION=f"Bearer {tokens.issue(ann, ann)}")
    assert error_of(client.generic(method, url, body, "application/json", **more)) == expected


def test_a_browsers_call_needs_the_csrf_token(person):
    client = Client(enforce_csrf_checks=True)
    client.force_login(person("ann"), "django.contrib.auth.backends.ModelBackend")
    assert error_of(client.post(SESSIONS, {}, "application/json")) == (403, "forbidden")


def test_a_crash_has_that_shape_too_and_tells_nothing(person, api, monkeypatch):
    client = api(person("ada", "admin"))
    client.raise_request_exception = False
    monkeypatch.setattr(people, "numbered", lambda user_id: {}["a secret"])
    response = client.delete(f"{USERS}1/")
    assert (error_of(response), "secret" in response.text) == ((500, "server_error"), False)


def test_following_next_gives_every_row_once(person, api):
    names = [person(f"person {number}", "admin").name for number in range(5)]
    client, url, found = api(people.named(names[0])), f"{USERS}?page_size=2", []
    while url:
        page = client.get(url).json()
        url, found = page["next"], found + [row["name"] for row in page["results"]]
    assert (found, page["count"]) == (names, 5)
