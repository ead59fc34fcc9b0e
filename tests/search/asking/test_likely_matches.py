"""Words, with a model whose meanings are known: each of its words points at one subject's vectors."""

import numpy as np
import pytest

from cbvir.accounts import access
from cbvir.accounts.models import OPERATOR, Collection
from cbvir.errors import Unavailable
from cbvir.library.models import Source
from search import words
from search.models import Vector
from search.space import unit
from tests.support.asking import describe, found
from tests.support.rows import add_images
from tests.support.searching import SESSIONS, answer, ids_of, start
from tests.support.tiny_model import WIDTH

AXES = dict(zip(["horse", "beach", "bus", "other"], np.eye(WIDTH, dtype=np.float32), strict=False))


def showing(*subjects, count):
    """As the real model's do, the vectors reach a cosine of about 0.12 with the right words and 0 with others."""
    rest = np.random.default_rng(len(subjects[0]) * count).normal(0, 1, (count, WIDTH)) * (np.arange(WIDTH) > 3)
    return unit(unit(rest) + 0.12 * sum(AXES[subject] for subject in subjects))


@pytest.fixture
def shown(library, monkeypatch):
    monkeypatch.setattr(words, "meaning", lambda text: AXES.get(text, AXES["other"]))
    return {
        "horse": add_images(showing("horse", count=7), [f"farm/{'ab'[n % 2]}/{n}.jpg" for n in range(7)]),
        "both": add_images(showing("horse", "beach", count=2), ["farm/c/0.jpg", "farm/c/1.jpg"]),
        "bus": add_images(showing("bus", count=12), source="town"),
        "beach": add_images(showing("beach", count=20)),
    }


def likely(state):
    assert [hit["likely"] for hit in state["page"]] == sorted((hit["likely"] for hit in state["page"]), reverse=True)
    return {hit["id"] for hit in state["page"] if hit["likely"]}


def test_a_full_page_shows_where_likely_matches_end(shown, ann):
    for text, expected in {
        "horse": shown["horse"] + shown["both"],
        "horse -beach": shown["horse"],
        "horse OR bus": shown["horse"] + shown["both"] + shown["bus"],
        "(horse folder:c) OR bus": shown["both"] + shown["bus"],
        "-beach": shown["horse"] + shown["bus"],
        "penguin": [],
    }.items():
        state = start(ann, text=text, page_size=30)
        assert (likely(state), state["matches"], len(state["page"])) == (set(expected), len(expected), 30), text


def test_likely_matches_carry_on_over_pages_and_a_filter_makes_none_likely(shown, ann):
    first = start(ann, text="bus", page_size=8)
    second = answer(ann, first, {})
    assert (len(likely(first)), likely(first) | likely(second)) == (8, set(shown["bus"]))
    narrow = start(ann, text="bus folder:farm", page_size=9)
    assert (narrow["matches"], set(ids_of(narrow))) == (0, {*shown["horse"], *shown["both"]})


def test_a_caption_makes_a_match_and_an_exact_name_or_reference_comes_first(shown, ann):
    captioned, numbered, odd = shown["beach"][0], shown["beach"][1], add_images(showing("bus", count=1), ["-a (1.jpg"])
    describe(captioned, caption="No horse in sight, see 1998.12")
    describe(numbered, reference="1998.12")
    for image in (*odd, *shown["horse"]):
        describe(image)
    assert likely(start(ann, text="horse")) == {*shown["horse"], *shown["both"], captioned}
    assert ids_of(start(ann, text="1998.12"))[:2] == [numbered, captioned]
    assert found(ann, text="FARM/b/3.JPG")[0] == "farm/b/3.jpg"
    assert ids_of(start(ann, text="-a (1.jpg"))[:1] == odd


def test_captions_and_fields_are_searched_before_the_model_has_run(shown, ann, monkeypatch):
    def no_model(text):
        raise Unavailable("The model is downloading.")

    monkeypatch.setattr(words, "meaning", no_model)
    Vector.objects.all().delete()
    describe(shown["bus"][0], caption="Tram", rating=5)
    state = start(ann, text="tram")
    assert (ids_of(state), state["indexed"], "downloading" in state["notice"]) == (shown["bus"][:1], 0, True)
    assert ids_of(start(ann, text="rating:5")) == shown["bus"][:1]


def test_counts_facets_and_dates_use_the_likely_set(shown, ann):
    old, new, _, *_ = horses = shown["horse"] + shown["both"]
    describe(old, taken="1950-01-01T00:00:00", keywords=["Animals|Horses"])
    describe(new, taken="2001-01-01T00:00:00", keywords=["Animals"], creator="Zoë Lee", rating=4)
    describe(shown["bus"][0], taken="2024-01-01T00:00:00", keywords=["Animals"])
    state = start(ann, text="horse", order="newest", page_size=12)
    assert (ids_of(state)[:2], likely(state), len(state["page"])) == ([new, old], set(horses), 12)

    url = f"{SESSIONS}{state['id']}/"
    listed = ann.get(url + "matches/?order=oldest").json()
    assert (listed["count"], [hit["id"] for hit in listed["results"][:2]]) == (9, [old, new])
    facets = ann.get(url + "facets/").json()["facets"]
    counts = {name: {value["label"]: value["count"] for value in values} for name, values in facets.items()}
    assert counts["folder"] == {"a": 4, "b": 3, "c": 2}
    assert (counts["keyword"], counts["date"]) == ({"Animals": 2, "Horses": 1}, {"1950": 1, "2001": 1})
    for name, values in facets.items():
        for value in values:
            assert start(ann, text="horse", filters={name: value["value"]})["matches"] == value["count"]

    answer(ann, state, {old: "no", ids_of(state)[-1]: "yes"})
    after = {hit["id"] for hit in ann.get(url + "matches/").json()["results"]}
    assert after == {*horses, ids_of(state)[-1]} - {old}


def test_a_hidden_collection_shows_in_no_count(shown, ann):
    describe(shown["bus"][0])
    town = Source.objects.get(name="town").pk
    access.save_collection(OPERATOR, Collection(), name="Vault", is_open=False, sources=[town])
    for text in ("bus", f"{shown['bus'][0]}.jpg", "orientation:landscape"):
        state = start(ann, text=text, page_size=50)
        expected = 29 if ":" in text else 0
        assert not set(ids_of(state)) & set(shown["bus"])
        assert state["matches"] == ann.get(f"{SESSIONS}{state['id']}/facets/").json()["matches"] == expected
