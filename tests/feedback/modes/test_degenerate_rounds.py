"""Rounds that tell a learner nothing or mislead it, and libraries with next to nothing in them."""

import math
from itertools import product

import pytest

from feedback.learners.registry import METHODS
from tests.support.searching import answer, honest, ids_of, start

LEARNERS = [{"goal": "category"}, {"goal": "target"}, *({"method": name} for name in METHODS)]
MANNERS = {
    "no marks": lambda state, wanted: {},
    "only noes": lambda state, wanted: dict.fromkeys(ids_of(state), "no"),
    "all wrong": lambda state, wanted: {image: "no" if image in wanted else "yes" for image in ids_of(state)},
}


@pytest.mark.parametrize("count", [0, 1, 10])
def test_every_learner_shows_each_image_once_on_full_pages_however_it_is_marked(index_drawings, ann, count):
    subjects = index_drawings(count)
    wanted, everything = subjects["red circle"], {image for ids in subjects.values() for image in ids}
    for learner, manner, examples in product(LEARNERS, MANNERS, ([], wanted[:1])):
        state, left = start(ann, **learner, examples=examples, page_size=6, private=True), everything - set(examples)
        while left:
            assert len(left & set(ids_of(state))) == len(state["page"]) == min(6, len(left)), (learner, manner)
            assert all(math.isfinite(hit["score"]) for hit in state["page"])
            left -= set(ids_of(state))
            state = answer(ann, state, MANNERS[manner](state, wanted))
        assert state["page"] == []


def test_the_default_keeps_to_the_example_without_marks_and_recovers_from_a_page_of_wrong_ones(drawings, ann):
    wanted = drawings["red circle"]
    state = answer(ann, start(ann, examples=wanted[:1], page_size=4), {})
    assert set(ids_of(state)) <= set(wanted)

    state, shown = start(ann, examples=wanted[:1], page_size=4), set(wanted[:1])
    for manner in (MANNERS["all wrong"], honest, honest, honest, honest):
        shown, state = shown | set(ids_of(state)), answer(ann, state, manner(state, wanted))
    assert shown >= set(wanted)


@pytest.mark.parametrize(("count", "message"), [(0, "No picture is indexed yet"), (1, "been through every picture")])
def test_a_page_with_nothing_on_it_says_why(index_drawings, person, api, client, count, message):
    index_drawings(count, descriptors=[])
    client.force_login(user := person("bea"), "django.contrib.auth.backends.ModelBackend")
    state = answer(api(user), start(api(user)), {})
    assert message in client.get(f"/searches/{state['id']}/").text
    for url in ("/explore/folders/", "/explore/clusters/"):
        assert ("Add a folder of pictures" in client.get(url).text) == (count == 0)
