"""From searches through the API to stored categories."""

import pytest

from cbvir.accounts.models import OPERATOR
from taxonomy.pipeline import run, searches
from tests.support.categories import categories, holding
from tests.support.rows import add_images, add_subjects, subject_vectors
from tests.support.searching import SESSIONS, answer, honest, search_for, start


@pytest.fixture
def subjects(library):
    return add_subjects()


@pytest.fixture
def crowd(person, api):
    return [api(person(name)) for name in ("ann", "bea", "cy")]


@pytest.fixture
def curator(person, api):
    return api(person("cat", "curator"))


def all_search(crowd, wanted, **query):
    return [search_for(client, wanted, example=n, **query) for n, client in enumerate(crowd)]


def test_three_peoples_searches_make_a_category(subjects, crowd):
    all_search(crowd, subjects[0])
    (category,) = categories()
    assert (category["members"], category["status"], category["parents"]) == (set(subjects[0]), "proposed", [])
    assert not category["name"].startswith("Category")


def test_two_people_of_three_are_not_enough(subjects, crowd):
    search_for(crowd[2], subjects[1])
    for example in range(2):
        for client in crowd[:2]:
            search_for(client, subjects[0], example)
    assert categories() == []


@pytest.mark.parametrize("query", [{"private": True}, {"goal": "target"}])
def test_private_and_target_searches_teach_nothing(subjects, crowd, query):
    all_search(crowd, subjects[0], **query)
    assert categories() == []


def test_one_person_can_save_a_search_as_a_category(subjects, crowd):
    all_search(crowd, subjects[1])
    state = search_for(crowd[0], subjects[0])
    assert crowd[0].post("/api/v1/categories/", {"session": state["id"], "name": "Teal things"}).status_code == 202
    assert holding(subjects[0])["name"] == "Teal things"


def test_a_broad_category_becomes_the_parent_of_narrow_ones(subjects, crowd):
    both = subjects[0] + subjects[1]
    all_search(crowd, subjects[0], rounds=4)
    all_search(crowd, subjects[1], rounds=4)
    for n, client in enumerate(crowd):
        search_for(client, both, examples=[subjects[0][n], subjects[1][n]], rounds=5)
    parent = holding(both)
    assert holding(subjects[0])["parents"] == holding(subjects[1])["parents"] == [parent["id"]]


def test_an_id_survives_more_marks_a_restart_and_a_rebuild(subjects, crowd, monkeypatch):
    all_search(crowd, subjects[0])
    first = holding(subjects[0])["id"]
    all_search(crowd, subjects[1])
    assert holding(subjects[0])["id"] == first
    monkeypatch.setattr(run, "_memory", None)
    search_for(crowd[0], subjects[0], 9)
    assert holding(subjects[0])["id"] == first
    run.rebuild(OPERATOR)
    assert holding(subjects[0])["id"] == first


def test_new_images_are_filed_or_left_out_with_no_further_marks(subjects, crowd, curator):
    all_search(crowd, subjects[0])
    categories()
    alike, foreign = add_images(subject_vectors(0, 5, seed=1)), add_images(subject_vectors(20, 5))
    assert holding(subjects[0] + alike)
    unfiled = curator.get("/api/v1/categories/unfiled/?page_size=1000").json()["results"]
    assert set(foreign) < {image["id"] for image in unfiled}


def test_undone_marks_stop_counting(subjects, crowd):
    state = all_search(crowd, subjects[0])[0]
    assert holding(subjects[0])
    for _ in range(3):
        state = crowd[0].post(f"{SESSIONS}{state['id']}/undo/", {"round": state["round"]}).json()
        drafted = [{"image": hit["id"], "mark": None} for hit in state["page"]]
        crowd[0].patch(f"{SESSIONS}{state['id']}/draft/", {"round": state["round"], "marks": drafted})
    assert categories() == []


@pytest.mark.parametrize(("typed", "is_used"), [(["Zèbra", "zebra", "ZEBRA "], True), (["zebra", "", ""], False)])
def test_a_name_comes_from_several_peoples_wording_and_never_from_one(subjects, crowd, typed, is_used):
    for n, (client, text) in enumerate(zip(crowd, typed, strict=True)):
        state = start(client, text=text, examples=subjects[0][n : n + 3], page_size=30)
        for _ in range(2):
            state = answer(client, state, honest(state, subjects[0]))
    assert (holding(subjects[0])["name"].lower().replace("è", "e") == "zebra") == is_used


def test_approval_and_a_new_name_outlast_a_rebuild(subjects, crowd, curator):
    all_search(crowd, subjects[0])
    url = f"/api/v1/categories/{holding(subjects[0])['id']}/"
    assert crowd[0].patch(url, {"status": "approved"}).status_code == 403
    assert curator.patch(url, {"status": "approved", "name": "Ships"}).status_code == 200
    run.rebuild(OPERATOR)
    assert [holding(subjects[0])[key] for key in ("name", "status")] == ["Ships", "approved"]


def test_approval_lifts_the_quorum_but_saves_nobodys_search(subjects, crowd, curator):
    approved = [state["id"] for state in all_search(crowd, subjects[0])]
    curator.patch(f"/api/v1/categories/{holding(subjects[0])['id']}/", {"status": "approved"})
    saved = search_for(crowd[0], subjects[1])["id"]
    crowd[0].post("/api/v1/categories/", {"session": saved, "name": "Teal things"})
    standing = {pk: (search.ballot.vouched, search.ballot.saved) for pk, search in searches.changed_since(0).items()}
    assert standing == dict.fromkeys(approved, (True, False)) | {saved: (True, True)}


def test_a_rejected_category_does_not_come_back(subjects, crowd, curator):
    all_search(crowd, subjects[0])
    curator.patch(f"/api/v1/categories/{holding(subjects[0])['id']}/", {"status": "rejected"})
    for client in crowd:
        search_for(client, subjects[0], 11)
    assert categories() == []
    run.rebuild(OPERATOR)
    assert categories() == []


def test_somebody_who_is_alone_needs_three_searches(subjects, crowd):
    all_search(crowd[:1] * 2, subjects[0])
    assert categories() == []
    search_for(crowd[0], subjects[0], 7)
    assert holding(subjects[0])
