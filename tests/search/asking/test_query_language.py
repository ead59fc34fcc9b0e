"""Queries are built as trees with a verdict in plain Python, typed out, and put to the database."""

import contextlib
from itertools import product

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cbvir.library.scope import Scope
from search import words
from search.asking.language import Mistake
from search.asking.typed import Typed, required_by
from tests.support.asking import describe
from tests.support.rows import add_images, subject_vectors

CAPTIONS = ["Red bus", "A bus, red and old", "Café noir", "東京の夜", ""]
TAKEN = ["", "1999-12-31T23:59:59", "2020-06-30T08:00:00"]
FACTS = [
    {"caption": caption, "taken": taken, "rating": [None, 2, 5, -1][n % 4], "creator": ["Zoë Lee", "Lee"][n % 2]}
    | {"keywords": [[], ["Sports|Motor Sports"], ["Motor"]][n // 2 % 3], "size": 300_000 * n}
    | {"width": [4000, 600, 1000][n // 4 % 3], "height": [3000, 800, 1000][n // 4 % 3]}
    for n, (caption, taken) in enumerate(product(CAPTIONS, TAKEN))
]
PATHS = [f"{['Trips/2019', 'Work', 'Work/Trips'][n % 3]}/{n}.jpg" for n in range(len(FACTS))]

TERMS = {
    "bus": lambda f: "bus" in f["caption"],
    "CAFE": lambda f: "Café" in f["caption"],
    "東京": lambda f: "東京" in f["caption"],
    '"red bus"': lambda f: f["caption"] == "Red bus",
    "“cafe noir”": lambda f: f["caption"] == "Café noir",
    "keyword:motor": lambda f: f["keywords"] == ["Motor"],
    'Keyword:"motor sports"': lambda f: f["keywords"] == ["Sports|Motor Sports"],
    "creator:zoe": lambda f: f["creator"] == "Zoë Lee",
    "folder:trips": lambda f: "Trips/" in f["path"],
    "folder:/Trips": lambda f: f["path"].startswith("Trips/"),
    "date:1999": lambda f: f["taken"].startswith("1999"),
    "date:>1999-12": lambda f: f["taken"].startswith("2020"),
    "date:..2020-06-30": lambda f: f["taken"] != "",
    "date:<2020-06-30": lambda f: f["taken"].startswith("1999"),
    "rating:>=2": lambda f: f["rating"] in (2, 5),
    "rating:-1..0": lambda f: f["rating"] in (None, -1),
    "orientation:square": lambda f: f["width"] == 1000,
    "size:>=1000px": lambda f: f["width"] != 600,
    "size:large": lambda f: f["width"] == 4000,
    "size:600x800": lambda f: f["width"] == 600,
    "size:<1mb": lambda f: f["size"] < 2**20,
}


def joined(parts, sign, verdict):
    return f"({sign.join(text for text, _ in parts)})", lambda f: verdict(holds(f) for _, holds in parts)


def compound(inner):
    several = st.lists(inner, min_size=2, max_size=3)
    return (
        inner.map(lambda part: (f"-({part[0]})" if part[0][0] == "-" else f"-{part[0]}", lambda f: not part[1](f)))
        | several.map(lambda parts: joined(parts, " OR ", any))
        | st.builds(joined, several, st.sampled_from([" ", " AND "]), st.just(all))
    )


@pytest.fixture
def facts(library):
    ids = add_images(subject_vectors(0, len(FACTS)), PATHS)
    for image, fields in zip(ids, FACTS, strict=True):
        describe(image, **fields)
    return {image: fields | {"path": path} for image, fields, path in zip(ids, FACTS, PATHS, strict=True)}


def by_text(query):
    """What the query finds without the model."""
    found = set()
    for branch in Typed.read(query, Scope()).branches:
        held = Scope().narrowed(required_by(branch, Scope().reader)).images()
        found |= {image.pk for image in (held.filter(words.holding_each(branch.text)) if branch.words else held)}
    return found


def test_each_term_finds_what_it_says(facts):
    for text, holds in TERMS.items():
        expected = {image for image in facts if holds(facts[image])}
        assert 0 < len(expected) < len(facts)
        assert by_text(text) == expected, text
    assert by_text("date:1999 bus OR cafe") == by_text("(date:1999 bus) OR cafe") != by_text("date:1999 (bus OR cafe)")


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.recursive(st.sampled_from(list(TERMS.items())), compound, max_leaves=5))
def test_any_query_finds_what_its_tree_says(facts, query):
    text, holds = query
    assert by_text(text) == {image for image in facts if holds(facts[image])}


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from([*' ()"-:<>=.%_\\²9', "..", " OR ", " AND ", "date:", "size:", "rating:", "category:", "mp"])
    )
)
def test_any_text_is_read_or_gets_a_hint(facts, pieces):
    with contextlib.suppress(Mistake):
        assert by_text("".join(pieces)) <= set(facts)


def test_a_mistake_gets_a_hint(ann):
    for text, hint in {
        'red "bus': "never closed",
        "(red bus": "Add a )",
        "red) bus": "closes nothing",
        "OR bus": "each side",
        "bus AND": "must follow",
        "keywrd:bus": "Did you mean keyword?",
        "colour:red": "put them in quotes",
        "date: 2020": "right after the colon",
        "date:2021-02-30": "1990..1999",
        "rating:9": ">=3",
        "size:big": "12mp",
        "(a OR b) (c OR d) (e OR f) (g OR h)": "more than 8",
        "-(" * 20 + "a" + ")" * 20: "nested",
    }.items():
        response = ann.post("/api/v1/sessions/", {"text": text})
        assert response.status_code == 400, text
        assert hint in response.json()["error"]["message"]
