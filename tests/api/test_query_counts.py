"""A page's number of SQL queries does not grow with what it shows."""

import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from feedback.sessions import actions
from tests.api.walking import RULES, Rule, Visitor
from tests.api.world import grow

# Exports are streamed a batch at a time, and a place in the queue comes to hold another kind of proposal.
READINGS = [
    rule for rule in RULES if rule.method == "GET" and not (rule.status or re.search(r"/export|\?at=", rule.address))
]


def queries(visitor, rule, **names):
    with CaptureQueriesContext(connection) as made:
        assert visitor.send(rule, **names).status < 400, rule
    return len(made)


def test_no_reading_takes_more_queries_in_a_fuller_library(world, tmp_path):
    """A curator has hidden images to leave out. What only admins may see is read as one."""
    visitors = {role: Visitor(world, role) for role in ("curator", "admin")}
    readers = {str(rule): (visitors.get(rule.role, visitors["curator"]), rule) for rule in READINGS}
    grow(world, tmp_path, 0)  # an empty list takes no query at all
    before = {name: queries(*reading) for name, reading in readers.items()}
    grow(world, tmp_path, 1)
    # A reading that had the index catch up gets a second try.
    assert not [name for name in readers if all(queries(*readers[name]) > before[name] for _ in range(2))]


def test_a_larger_page_of_results_takes_no_more_queries(world):
    visitor, counts = Visitor(world, "member"), []
    for size in (4, 40):
        query = {"examples": [visitor.names["member"]], "page_size": size, "method": "rocchio"}
        shown = actions.start(world.users["member"], query)
        marks = [{"image": image, "mark": "yes"} for image in shown.image_ids]
        rules = [
            Rule("member", "GET", "/searches/{session}/"),
            Rule("member", "POST", "/api/v1/sessions/{session}/rounds/", {"round": 1, "marks": marks}),
        ]
        counts.append([queries(visitor, rule, session=shown.session_id) for rule in rules])
    # A page that holds copies takes one query for them all.
    assert all(large <= small + 1 for small, large in zip(*counts, strict=True))
