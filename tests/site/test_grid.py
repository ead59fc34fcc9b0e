import re

import pytest

from cbvir.library import views
from cbvir.library.models import Image
from tests.support.rows import add_images, subject_vectors

DATES = ["2020-05-01T00:00:00", "", "1999-01-01T00:00:00", "2020-05-01T00:00:00", "", "2021-01-01T00:00:00", ""]


def tiles(response):
    return [int(image) for image in re.findall(r'data-image="(\d+)"', response.text)]


@pytest.fixture
def ids(library, hide, monkeypatch):
    """Seven dated or undated pictures, with a hidden one among them."""
    monkeypatch.setattr(views, "BLOCK", 3)
    ids = add_images(subject_vectors(0, 3), ["a/1.jpg", "a/2.jpg", "b/3.jpg"])
    add_images(subject_vectors(0, 1, seed=1), ["vault/x.jpg"], source="secret")
    ids += add_images(subject_vectors(1, 4))
    hide("secret")
    for image, date in zip(ids, DATES, strict=True):
        Image.objects.filter(pk=image).update(taken=date)
    return ids


@pytest.fixture
def ann(person, visit):
    return visit(person("ann"))


@pytest.mark.parametrize(
    ("order", "places"),
    [("added", [6, 5, 4, 3, 2, 1, 0]), ("newest", [5, 3, 0, 2, 6, 4, 1]), ("oldest", [2, 0, 3, 5, 1, 4, 6])],
)
def test_every_way_into_the_grid_agrees_on_its_order(ids, ann, order, places):
    expected = [ids[place] for place in places]
    for place, image in enumerate(expected):
        block = place // 3 * 3
        assert tiles(ann.get("/", {"order": order, "at": image})) == expected[block : block + 3]
        assert tiles(ann.get("/tiles/", {"order": order, "start": place})) == expected[place : place + 3]
        assert tiles(ann.get("/tiles/", {"order": order, "after": image})) == expected[place + 1 : place + 4]
        assert tiles(ann.get("/tiles/", {"order": order, "before": image})) == expected[:place][-3:]
        viewer = ann.get(f"/images/{image}/", {"order": order}).context
        assert [viewer["previous"], viewer["next"]] == [None, *expected, None][place : place + 3 : 2]
    run = ann.get("/tiles/run/", {"order": order, "end": expected[5], "other": expected[1]})
    assert run.json()["images"] == expected[1:6]
    assert ann.get("/tiles/run/", {"order": order}).json()["images"] == expected


def test_a_facets_count_is_what_its_link_shows(ids, ann):
    facets = ann.get("/facets/")
    assert "vault" not in facets.text
    links = re.findall(r'href="([^"]+)">[^<]*<span class="muted">(\d+)', facets.text)
    assert len(links) == 6  # two folders, three years and one orientation
    assert [ann.get(url).context["ready"] for url, _ in links] == [int(count) for _, count in links]


def test_similar_pictures_are_of_the_same_subject_first_and_never_hidden(ids, ann):
    similar = [image.pk for image in ann.get(f"/images/{ids[0]}/similar/").context["images"]]
    assert (set(similar[:2]), set(similar)) == (set(ids[1:3]), set(ids[1:]))


@pytest.mark.parametrize("query", ["order=size", "date=soon", "at=-1", "folder=%00"])
def test_a_wrong_address_is_refused_with_a_sentence(ids, ann, query):
    assert ann.get(f"/?{query}").status_code == 400
