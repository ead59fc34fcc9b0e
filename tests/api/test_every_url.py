"""Every address, by every method, as each role and as a stranger. The rules are in rules.py."""

import re

from django.urls import URLResolver, get_resolver

from cbvir.openapi.schema import document
from tests.api.conforming import departures, path_of
from tests.api.walking import LADDER, RULES, Rule, Visitor

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
PERSONAL = {"hushsearch", "hushown"}  # not even for admins


def routes(resolver, prefix=""):
    for entry in resolver.url_patterns:
        route = prefix + str(entry.pattern).removeprefix("^" if prefix else "")
        yield from routes(entry, route) if isinstance(entry, URLResolver) else [route]


def secrets_in(world, answer):
    text = re.sub("[a-z0-9]{32,}", "", f"{answer.text} {dict(answer.headers)}".lower())  # random tokens spell anything
    numbers = {int(number) for number in re.findall(r"(?<![\d.])\d{6}(?![\da-f])", text)}
    return set(re.findall("hush[a-z]+", text)) | (numbers & world.hidden_images)


def assert_none(faults):
    assert not faults, "\n".join(["", *dict.fromkeys(faults)])


def test_every_url_has_a_stated_rule():
    unruled = {route.lstrip("^") for route in routes(get_resolver())} - {rule.route.lstrip("^") for rule in RULES}
    assert not unruled, f"Say in tests/api/rules.py who may use {sorted(unruled)}"


def test_the_schema_names_the_role_of_each_stated_rule_and_has_no_other_call():
    stated = {}
    for rule in RULES:  # the least role comes first
        if rule.is_api and not rule.status:
            stated.setdefault((path_of(rule.route), rule.method.lower()), rule.role)
    paths = document()["paths"]
    assert {(path, method): call["x-role"] for path in paths for method, call in paths[path].items()} == stated


def obeys(rule, role, answer):
    to_login = answer.headers.get("Location", "").startswith("/login/?next=")
    if rule.admits(role):
        return answer.status == rule.status if rule.status else answer.status < 400 and not to_login
    if role == "stranger":
        return answer.status == 401 if rule.is_api else to_login
    return answer.status == 403


def test_each_role_gets_what_the_rules_say_in_the_shape_that_the_schema_says(world):
    faults, shown = [], {role: set() for role in LADDER}
    for role in LADDER:
        visitor = Visitor(world, role)
        for rule in RULES:
            answer = visitor.send(rule)
            if not obeys(rule, role, answer):
                faults.append(f"{rule} as {role}: {answer}")
            if rule.is_api:
                faults += [f"{rule}: {fault}" for fault in departures(rule.route, rule.method, answer)]
            shown[role] |= (secrets := secrets_in(world, answer))
            if leaked := secrets & PERSONAL if role == "admin" else secrets:
                faults.append(f"{rule} shows {role} {leaked}")
    assert_none(faults)
    assert shown["admin"] >= world.hidden_images | {"hushsource", "hushpath", "hushkeyword", "hushname", "hushflag"}


def test_a_method_without_a_rule_is_refused_or_is_one_more_way_to_read(world):
    faults, by_route = [], {}
    for rule in RULES:
        by_route.setdefault(rule.route, {}).setdefault(rule.method, rule)
    for role in LADDER:
        visitor = Visitor(world, role)
        for stated in by_route.values():
            model = stated.get("GET") or next(iter(stated.values()))
            if model.admits(role) and role != model.role:  # a method for a higher role shows as the least one's 403
                continue
            for method in (method for method in METHODS if method not in stated):
                answer = visitor.send(rule := Rule(model.role, method, model.address, None, model.status))
                reads = "GET" in stated and (method == "HEAD" or not rule.is_api or rule.status)
                is_turned_away = role == "stranger" and not rule.admits(role)
                does_nothing = answer.status == 405 or (
                    method == "OPTIONS" and (answer.status, answer.text) == (200, "")
                )
                if not (does_nothing or ((reads or is_turned_away) and obeys(rule, role, answer))):
                    faults.append(f"{rule} as {role}: {answer}")
                elif rule.is_api and method != "HEAD":
                    faults += [f"{rule}: {fault}" for fault in departures(rule.route, method, answer)]
    assert_none(faults)


def absent(value):
    return 9_999_999 if isinstance(value, int) else re.sub("hush|[0-9]+", "99", value)


def test_what_is_hidden_or_somebody_elses_is_answered_as_what_does_not_exist(world):
    faults = []
    for role in ("member", "curator"):
        visitor = Visitor(world, role)
        for rule in (rule for rule in RULES if rule.admits(role)):
            for name in sorted(rule.names & world.hidden.keys()):
                hidden = world.hidden[name]
                answer, usual = (visitor.send(rule, **{name: value}) for value in (hidden, absent(hidden)))
                if answer.status != usual.status or answer.status >= 500:
                    faults.append(f"{rule} with a hidden {name}: {answer}, and with none: {usual}")
                if leaked := {one for one in secrets_in(world, answer) if str(one) not in str(hidden)}:
                    faults.append(f"{rule} with a hidden {name} shows {role} {leaked}")
    assert_none(faults)


def test_huge_ids_and_characters_that_are_not_text_are_refused_everywhere(world):
    """Refused, and not merely survived: SQLite takes much that PostgreSQL does not."""
    faults, visitor = [], Visitor(world, "admin")
    for rule in RULES:
        for name in sorted(rule.names):
            is_json = rule.is_api and not rule.is_upload and f"{{{name}}}" not in rule.address
            texts = ["a\0b", *(["a\ud800b"] if is_json else [])]
            for value in [2**63, 10**40] if isinstance(visitor.names[name], int) else texts:
                if not 400 <= (answer := visitor.send(rule, **{name: value})).status < 500:
                    faults.append(f"{rule} with {name} = {value!a}: {answer}")
    assert_none(faults)
