import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from feedback import standing
from feedback.models import Mark, Session
from tests.support.rows import add_images, add_subjects, subject_vectors
from tests.support.searching import SESSIONS, answer, honest, ids_of, send, start


@pytest.fixture
def subjects(library):
    return add_subjects()


@pytest.fixture
def ann(person, api):
    return api(person("ann"))


def stored(state):
    return dict(Mark.objects.filter(session=state["id"]).values_list("image", "value"))


def test_an_example_brings_its_own_kind(subjects, ann):
    state = start(ann, examples=[subjects[2][0]], page_size=9)
    assert state["round"] == 1
    assert set(ids_of(state)) < set(subjects[2][1:])


def test_marks_alone_lead_to_the_wanted_kind(subjects, ann):
    state = start(ann, page_size=30)
    wanted = next(subject for subject in subjects if len(set(subject) & set(ids_of(state))) >= 3)
    following = answer(ann, state, honest(state, wanted))
    left = set(wanted) - set(ids_of(state))
    assert set(ids_of(following)[: len(left)]) == left


def test_pages_are_full_and_never_repeat_until_the_library_is_spent(subjects, ann):
    state, shown = start(ann, examples=[subjects[0][0]], page_size=50), []
    while state["page"]:
        assert len(state["page"]) == min(50, 179 - len(shown))
        shown += ids_of(state)
        state = answer(ann, state, {})
    assert sorted([*shown, subjects[0][0]]) == sorted(image for subject in subjects for image in subject)


def test_what_gets_no_mark_is_seen_unless_it_never_came_into_view(subjects, ann):
    state = start(ann, page_size=4)
    a, b, c, _ = ids_of(state)
    answer(ann, state, {a: "yes", b: "unsure"}, displayed=[a, b, c])
    assert stored(state) == {a: "yes", b: "unsure", c: "seen"}


def test_a_round_sent_again_gives_the_same_answer_and_stores_nothing_twice(subjects, ann):
    state = start(ann, page_size=4)
    marks = {ids_of(state)[0]: "yes"}
    first = answer(ann, state, marks)
    answer(ann, first, {})
    assert answer(ann, state, marks) == first
    assert len(stored(state)) == 8


def test_a_stale_round_with_other_marks_is_a_conflict(subjects, ann):
    state = start(ann, page_size=4)
    answer(ann, state, {ids_of(state)[0]: "yes"})
    assert send(ann, state, {ids_of(state)[0]: "no"}).status_code == 409
    assert stored(state)[ids_of(state)[0]] == "yes"


def test_draft_marks_survive_a_reload_and_count_when_the_round_closes(subjects, ann):
    state = start(ann, page_size=4)
    image, url = ids_of(state)[1], f"{SESSIONS}{state['id']}/"
    ann.patch(url + "draft/", {"round": 1, "marks": [{"image": image, "mark": "no"}]})
    assert [hit["draft"] for hit in ann.get(url).json()["page"]] == [None, "no", None, None]
    answer(ann, state, {})
    assert stored(state)[image] == "no"


def test_the_marks_of_a_page_that_is_left_count_and_can_still_be_taken_back(subjects, ann):
    example = subjects[0][0]
    state = start(ann, examples=[example], page_size=4)
    first, second = ids_of(state)[:2]

    def draft(marks, **more):
        body = {"round": 1, "marks": [{"image": image, "mark": mark} for image, mark in marks.items()]}
        assert ann.patch(f"{SESSIONS}{state['id']}/draft/", body | more).status_code == 204
        return stored(state)

    assert draft({first: "yes"}) == {}
    assert draft({second: "no"}, leaving=True) == {example: "yes", first: "yes", second: "no"}
    assert draft({first: None, second: "unsure"}, leaving=True) == {example: "yes", second: "unsure"}
    assert draft({second: None}) == {}
    answer(ann, state, {first: "yes"})
    ann.post(f"{SESSIONS}{state['id']}/undo/", {"round": 2})
    assert draft({}, leaving=True) == {}  # a late word from the old page does not bring undone marks back


def test_an_undo_withdraws_the_marks_and_shows_the_page_under_a_new_number(subjects, ann):
    state = start(ann, examples=[subjects[0][0]], page_size=4)
    answer(ann, state, {ids_of(state)[0]: "yes"})
    again = ann.post(f"{SESSIONS}{state['id']}/undo/", {"round": 2}).json()
    assert (again["round"], ids_of(again), again["page"][0]["draft"]) == (3, ids_of(state), "yes")
    assert stored(state) == {}


def test_a_filter_can_change_within_a_search_and_the_marks_stay(library, ann):
    vectors = subject_vectors(0, 20)
    ids = add_images(vectors, [f"{'ab'[n % 2]}/{n}.jpg" for n in range(20)])
    state = start(ann, page_size=4)
    following = answer(ann, state, {ids_of(state)[0]: "yes"})
    narrowed = ann.post(f"{SESSIONS}{state['id']}/query/", {"round": following["round"], "filters": {"folder": "b"}})
    assert narrowed.json()["id"] == state["id"]
    assert len(ids_of(narrowed.json())) == 4
    assert set(ids_of(narrowed.json())) < set(ids[1::2])
    assert stored(state)[ids_of(state)[0]] == "yes"


@pytest.mark.parametrize("role", ["member", "admin"])
def test_nobody_else_sees_or_answers_a_search(subjects, ann, person, api, role):
    state, other = start(ann, page_size=4), api(person("bea", role))
    assert other.get(f"{SESSIONS}{state['id']}/").status_code == 404
    assert send(other, state, {}).status_code == 404
    assert other.get(SESSIONS).json()["results"] == []


def test_a_viewers_search_is_always_private(subjects, person, api):
    state = start(api(person("vic", "viewer")), private=False)
    assert Session.objects.get(pk=state["id"]).private


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"page_size": 0}, "page_size"),
        ({"page_size": 201}, "page_size"),
        ({"goal": "everything"}, "goal"),
        ({"examples": [10**9]}, "no image"),
        ({"examples": [10**30]}, "examples"),
        ({"method": "guess"}, "no method"),
        ({"privat": True}, "privat"),
        ({"text": "x" * 1001}, "limit"),
        ({"text": "a\0b"}, "text"),
        ({"filters": {"colour": "red"}}, "no filter"),
        ([1], "dictionary"),
    ],
)
def test_a_bad_query_is_refused_with_its_cause_and_stores_nothing(subjects, ann, body, named):
    response = ann.post(SESSIONS, body)
    assert response.status_code == 400
    assert named in response.json()["error"]["message"]
    assert not Session.objects.exists()


def test_a_round_with_one_bad_mark_stores_none(subjects, ann):
    state = start(ann, page_size=4)
    stranger = next(image for image in subjects[0] if image not in ids_of(state))
    assert send(ann, state, {ids_of(state)[0]: "yes", stranger: "yes"}).status_code == 400
    assert send(ann, state, {ids_of(state)[0]: "yes", ids_of(state)[1]: "maybe"}).status_code == 400
    assert stored(state) == {}


@pytest.mark.parametrize("size", [0, 1, 10])
@pytest.mark.parametrize("goal", ["category", "target"])
def test_a_tiny_library_gives_what_it_has(library, ann, size, goal):
    if size:
        add_images(subject_vectors(0, size))
    state = start(ann, goal=goal, text="red", page_size=9)
    assert len(state["page"]) == min(size, 9)
    assert len(answer(ann, state, dict.fromkeys(ids_of(state), "no"))["page"]) == max(size - 9, 0)


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["yes", "no", "unsure", "undo", "retract"]), max_size=8))
def test_the_standing_marks_are_what_the_log_adds_up_to(subjects, ann, steps):
    state = start(ann, examples=[subjects[0][0]], page_size=3)
    url = f"{SESSIONS}{state['id']}/"
    for step in steps:
        if step == "undo":
            ann.post(url + "undo/", {"round": state["round"]})
        elif step == "retract":
            ann.delete(f"{url}marks/{max(stored(state), default=1)}/")
        else:
            answer(ann, state, {ids_of(state)[0]: step})
        state = ann.get(url).json()
    assert {mark.image_id: mark.value for mark in standing.replay(Session.objects.get(pk=state["id"]))} == stored(state)
