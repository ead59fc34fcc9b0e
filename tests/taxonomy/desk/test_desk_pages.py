"""The pages, the API and the command as their users meet them."""

import html
import io
import json

import networkx as nx
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from cbvir.accounts.models import OPERATOR
from cbvir.errors import Invalid
from taxonomy import decisions
from taxonomy.decisions import Entry
from taxonomy.models import Category
from taxonomy.pipeline import run
from taxonomy.review import drawing
from tests.support.desk import all_mark, fresh, members_of, parents_of, state

API = "/api/v1/categories/"


@pytest.fixture
def browser(client, cat):
    client.force_login(cat, "django.contrib.auth.backends.ModelBackend")
    return client


def pages_about(category, image):
    own = [f"/categories/{category.pk}/{page}" for page in ("", "edit/", "add/", f"images/{image}/")]
    lists = [f"/categories/{page}" for page in ("", "graph/", f"graph/?focus={category.pk}", "unfiled/")]
    return [*own, *lists, "/review/", "/review/history/", "/review/dashboard/"]


@pytest.mark.parametrize("name", ["<b>x</b>", "=1+1", '"><b>x</b>{{ 7|add:7 }}'])
def test_a_name_stays_text_on_every_page(subjects, crowd, cat, browser, person, name):
    crowd[0] = person(f"{name} person")
    category = all_mark(crowd, subjects, 0, label=name)
    decisions.edit(cat, category.pk, description=name, synonyms=[f"{name} too"])
    decisions.create(cat, f"{name} child", parents=[category.pk], images=subjects[0][:1])
    decisions.set_aside(cat, crowd[1].pk)
    run.finish()
    renamed = browser.post(f"/categories/{category.pk}/decide/", {"name": f"{name}!"}, follow=True)
    urls = [*pages_about(category, subjects[0][0]), f"/images/{subjects[0][0]}/"]
    for response in (renamed, *map(browser.get, urls)):
        text = response.content.decode()
        assert (response.status_code, html.escape(name) in text, "<b>" in text) == (200, True, False), response.request


def test_pages_do_not_grow_with_the_vocabulary(subjects, cat, browser):
    def measure(count):
        entries = [
            Entry(n, f"Term {n}", parents=[(n - 1) // 12] if n else [], images=subjects[0][: n < 40])
            for n in range(count)
        ]
        top = Category.objects.get(pk=decisions.import_categories(cat, entries, "a list").ids[0])
        costs = []
        for url in pages_about(top, subjects[0][0]):
            with CaptureQueriesContext(connection) as queries:
                response = browser.get(url)
            assert response.status_code == 200
            assert len(response.content) < 300_000, url
            costs.append(len(queries))
        return costs

    few = measure(20)
    assert all(large <= small for large, small in zip(measure(2000), few, strict=True))
    assert "Term 1999" in browser.get("/categories/?q=m 1999").content.decode()


def test_a_parent_has_another_cover_than_its_child_where_it_can(subjects, cat, api):
    for name, images in (("Dogs", subjects[0][:5]), ("Cats", subjects[1][:1])):
        decisions.create(cat, name, parents=[decisions.create(cat, f"Above {name}").pk], images=images)
    run.finish()
    covers = {one["name"]: one["cover"] for one in api(cat).get(API).json()["results"]}
    assert covers["Above Dogs"] in set(subjects[0][:5]) - {covers["Dogs"]}
    assert covers["Above Cats"] == covers["Cats"] == subjects[1][0]


def test_an_empty_library_has_every_page(browser):
    for url in (
        "/categories/",
        "/categories/graph/",
        "/categories/unfiled/",
        "/review/",
        "/review/history/",
        "/review/dashboard/",
    ):
        assert browser.get(url).status_code == 200


def test_a_refused_edit_keeps_what_was_typed_and_shows_the_other_curators(cat, browser):
    category = decisions.create(cat, "Dogs")
    decisions.edit(cat, category.pk, description="Hers")
    form = {"version": category.version, "name": "Dogs", "description": "Mine", "synonyms": "Hounds\r\nCurs"}
    refused = browser.post(f"/categories/{category.pk}/edit/", form)
    assert (refused.status_code, b"Hers" in refused.content, b"Mine" in refused.content) == (409, True, True)
    browser.post(f"/categories/{category.pk}/edit/", form | {"version": fresh(category).version})
    assert (fresh(category).description, fresh(category).synonyms) == ("Mine", ["Hounds", "Curs"])


def test_the_forms_move_split_and_lock(subjects, cat, browser):
    old, new = decisions.create(cat, "Old"), decisions.create(cat, "New")
    category = decisions.create(cat, "Dogs", parents=[old.pk], images=subjects[0][:4])
    browser.post(f"/categories/{category.pk}/decide/", {"place": "", "add_parent": new.pk, "locked": "yes"})
    form = {"category": category.pk, "images": subjects[0][:2], "action": "split", "name": "Pups", "next": "//a.test/"}
    browser.post("/categories/members/", form)
    assert browser.post("/categories/members/", form | {"action": "release"}).url == f"/categories/{category.pk}/"
    pups = Category.objects.get(given_name="Pups")
    assert (parents_of(category), parents_of(pups), fresh(category).is_locked) == ({new.pk}, {new.pk}, True)
    assert members_of(pups) == set(subjects[0][:2])


def test_the_api_edits_votes_and_undoes(subjects, crowd, cat, api):
    desk, before = api(cat), state()
    animals = desk.post(API, {"name": "Animals"}).json()
    dogs = desk.post(API, {"name": "Dogs", "parents": [animals["id"]], "images": subjects[0][:4]}).json()
    url = f"{API}{dogs['id']}/"
    assert desk.patch(url, {"version": dogs["version"], "synonyms": ["Hounds"]}).json()["synonyms"] == ["Hounds"]
    assert desk.patch(url, {"version": dogs["version"], "synonyms": []}).status_code == 409
    assert desk.patch(f"{url}images/", {"remove": subjects[0][:1]}).json()["size"] == 3
    pups = desk.post(f"{url}split/", {"name": "Pups", "images": subjects[0][1:2]}).json()
    assert desk.post(f"{API}{pups['id']}/merge/", {"into": dogs["id"]}).json()["size"] == 3
    vote = api(crowd[0]).put(f"{url}images/{subjects[1][0]}/vote/", {"mark": "yes"}).json()
    assert (vote["state"], vote["own_vote"]) == ("confirmed", "yes")
    assert api(crowd[0]).delete(f"{url}images/{subjects[1][0]}/vote/").json()["state"] is None
    assert [one["name"] for one in desk.get(f"{API}?q=hound").json()["results"]] == ["Dogs"]
    assert desk.delete(url).json()["status"] == "deleted"
    assert [desk.get(f"{API}?status=deleted&q={text}").json()["count"] for text in ("", "hound", "cat")] == [1, 1, 0]
    for decision in desk.get("/api/v1/decisions/").json()["results"]:
        assert desk.post(f"/api/v1/decisions/{decision['id']}/undo/").json()["undone_by"] == "cat"
    assert state() == before


def test_bad_input_is_refused(subjects, cat, api, browser):
    pk, desk, huge = decisions.create(cat, "Dogs", images=subjects[0][:2]).pk, api(cat), 10**30
    responses = [
        desk.post(API, ["Dogs"]),
        desk.post(API, {"name": "Cats", "images": [huge]}),
        desk.get(f"{API}?status=odd"),
        desk.get(f"{API}{huge}/"),
        desk.get(f"{API}{pk}/images/?show=odd"),
        desk.get(f"{API}{pk}/images/{huge}/"),
        desk.patch(f"{API}{pk}/images/", {}),
        desk.patch(f"{API}{pk}/images/", {"add": subjects[0][:1], "remove": subjects[0][:1]}),
        desk.post(f"{API}{pk}/merge/", {"into": pk}),
        desk.post(f"{API}{pk}/split/", {"name": "All", "images": subjects[0][:2]}),
        desk.post(f"/api/v1/decisions/{huge}/undo/"),
        desk.patch(f"/api/v1/contributors/{huge}/", {"set_aside": True}),
        browser.get("/categories/graph/?focus=x"),
        browser.get("/review/?at=-1"),
        browser.post("/categories/members/", {"category": pk, "action": "actor"}),
        browser.post(f"/categories/{pk}/images/{subjects[0][0]}/", {"mark": "seen"}),
    ]
    assert [r.request["PATH_INFO"] for r in responses if r.status_code not in (400, 404)] == []


def test_the_command_edits_by_name_and_path(subjects, crowd, capsys, monkeypatch):
    def cbvir(*words):
        call_command("category", *map(str, words))
        return capsys.readouterr().out

    all_mark(crowd, subjects, 3, label="Dogs")
    cbvir("answer", cbvir("queue").split("\t")[0], "yes")
    cbvir("create", "Animals")
    cbvir("move", "dogs", "--parent", "Animals")
    cbvir("edit", "dogs", "--synonym", "Hounds", "--no-predict", "--lock")
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{subjects[3][0]}.jpg\n{subjects[3][1]}\n"))
    removal = cbvir("remove", "Dogs", "-")
    assert [(row["name"], row["size"]) for row in json.loads(cbvir("list", "--json"))] == [
        ("Dogs", 16),
        ("Animals", 16),
    ]
    assert json.loads(cbvir("why", "Dogs", subjects[3][0]))["decision"]["by"] == "the command line"
    cbvir("undo", removal.strip())
    assert len(cbvir("members", "Dogs").splitlines()) == 18
    assert len(cbvir("history", "Dogs").splitlines()) == 4
    cbvir("set-aside", "ann")
    assert json.loads(cbvir("dashboard"))["contributors"][0]["set_aside"]
    decisions.import_categories(OPERATOR, [Entry(n, "Misc") for n in range(2)], "a list")
    with pytest.raises(Invalid, match="Several categories"):
        cbvir("show", "Misc")


@given(st.lists(st.tuples(st.integers(0, 150), st.integers(0, 150)), max_size=300))
def test_a_drawing_is_bounded_runs_left_to_right_and_has_no_overlap(pairs):
    graph = nx.DiGraph([sorted(pair) for pair in pairs if pair[0] != pair[1]])
    graph.add_node(0)
    part = drawing.excerpt(graph, [0])
    places = drawing.positions(part)
    assert 0 in part
    assert len(part) <= drawing.MOST_NODES
    assert set(part.edges) == set(graph.subgraph(part).edges)
    assert all(places[parent][0] < places[child][0] for parent, child in part.edges)
    assert all(a == b or p[0] != q[0] or abs(p[1] - q[1]) > 0.99 for a, p in places.items() for b, q in places.items())
