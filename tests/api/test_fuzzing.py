"""Requests that schemathesis makes from the schema, valid and not. For a longer run, set FUZZ_CASES and FUZZ_SEED.

Each is undone afterwards, so the fuzzer never locks itself out, and meets every object whole.
"""

import os

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, connection
from django.urls import resolve
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from cbvir.accounts import tokens
from cbvir.library import sources
from cbvir.library.remote import adding
from tests.api.conforming import departures, path_of
from tests.api.walking import RULES, Answer, filled, undone

pytestmark = pytest.mark.server

CASES, SEED = int(os.environ.get("FUZZ_CASES", 6)), int(os.environ.get("FUZZ_SEED", 0))
# They would read whatever folder, or fetch whatever address, the fuzzer made up.
LEFT_OUT = {"POST /api/v1/sources/", "PATCH /api/v1/sources/{id}/", "POST /api/v1/sources/{id}/rescan/"}


@pytest.fixture
def application(world, monkeypatch):
    """In the test's own transaction, as Django's test client is."""
    for module, name in ((sources, "add_folder"), (sources, "relocate"), (adding, "add_iiif"), (adding, "add_urls")):
        monkeypatch.delattr(module, name)
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def brought_near(case, rule, names, data):
    """Made-up ids mostly end in a 404. So most cases get real ones, and a working body with some fields replaced."""
    if data.draw(st.integers(0, 4)) < 4:
        real = resolve(filled(rule.address.partition("?")[0], names)).kwargs
        case.path_parameters = {"id" if name == "pk" else name: value for name, value in real.items()}
    if rule.body and not rule.is_upload and isinstance(case.body, dict) and data.draw(st.integers(0, 2)) < 2:
        kept = {name: value for name, value in case.body.items() if data.draw(st.booleans())}
        case.body = filled(rule.body, names) | kept


def test_no_request_gets_a_5xx_or_an_answer_outside_the_schema(world, application):
    admin, faults, statuses = world.users["admin"], {}, []
    headers = {"Authorization": f"Bearer {tokens.issue(admin, admin)}"}
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application, headers=headers)
    schema.config.generation.update(with_security_parameters=False)

    def fuzz(operation, mode):
        method = operation.method.upper()
        rules = [rule for rule in RULES if (rule.method, path_of(rule.route)) == (method, operation.path)]

        @seed(SEED)
        @settings(max_examples=CASES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(generation_mode=mode), st.sampled_from(rules), st.data())
        def send(case, rule, data):
            brought_near(case, rule, world.names["admin"], data)
            with undone():
                response = case.call(headers=headers)
                if response.status_code < 300 and method != "GET":
                    connection.check_constraints()  # which a commit would have done
            kind = {"Content-Type": response.headers["content-type"][0]} if "content-type" in response.headers else {}
            answer = Answer(response.status_code, kind, response.content.decode(errors="replace"))
            statuses.append(answer.status)
            for fault in [str(answer)] if answer.status >= 500 else departures(rule.route, method, answer):
                faults.setdefault(f"{operation.label}: {fault}", (case.path_parameters, case.query, case.body))

        send()

    for operation in (found.ok() for found in schema.get_all_operations()):
        if operation.label not in LEFT_OUT:
            fuzz(operation, GenerationMode.POSITIVE)
            if operation.body or operation.query or "_id}" in operation.path or "{id}" in operation.path:
                fuzz(operation, GenerationMode.NEGATIVE)
    succeeded = sum(status < 300 for status in statuses)
    assert not faults, "\n".join(f"{fault} from {sent!a:.600}" for fault, sent in faults.items())
    assert succeeded > len(statuses) / 5
    print(f"{len(statuses)} requests, of which {succeeded} succeeded")  # noqa: T201
