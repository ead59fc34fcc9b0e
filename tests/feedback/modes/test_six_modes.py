"""MUSE's six modes through the API."""

import pytest

from cbvir.library import terminal
from search import stored_descriptors
from search.building import DESCRIBING
from tests.support.searching import SESSIONS, answer, honest, ids_of, start


def results(client, url, **query):
    response = client.get(url, query)
    assert response.status_code == 200, response.json()
    return response.json()["results"]


def test_free_browsing_walks_the_folders(drawings, ann):
    assert [(pile["path"], pile["size"]) for pile in results(ann, "/api/v1/folders/")] == [("shapes", 36)]
    piles = results(ann, "/api/v1/folders/", path="shapes")
    assert [pile["path"] for pile in piles] == [f"shapes/{subject}" for subject in sorted(drawings)]
    inside = results(ann, "/api/v1/folders/images/", path="shapes/red circle")
    assert {image["id"] for image in inside} == set(drawings["red circle"])


def test_random_browsing_shuffles_anew_and_shows_each_image_once(drawings, ann):
    everything, orders = sorted(image for ids in drawings.values() for image in ids), []
    for size in (4, 9, 25):
        state, shown = start(ann, method="random", page_size=size), []
        assert len(state["page"]) == size
        while state["page"]:
            shown, state = shown + ids_of(state), answer(ann, state, {})
        assert sorted(shown) == everything
        orders.append(tuple(shown))
    assert len(set(orders)) == 3


def test_query_by_example_ranks_by_the_chosen_descriptors_and_gives_scores(drawings, ann):
    example, *others = drawings["blue square"]

    def scores(*descriptors):
        state = start(ann, method="none", examples=[example], descriptors=list(descriptors), page_size=35)
        return {hit["id"]: hit["score"] for hit in state["page"]}

    colour, shape = {"name": "colour-histogram"}, {"name": "moments"}
    by_colour = scores(colour)
    assert set(list(by_colour)[:11]) == set(others)
    assert list(by_colour.values()) == sorted(by_colour.values(), reverse=True)
    assert 0 < min(by_colour.values()) < 0.6 < max(by_colour.values()) <= 1
    assert scores(colour | {"weight": 1000}, shape) == pytest.approx(by_colour, abs=0.01)
    assert scores(colour, shape) != pytest.approx(by_colour, abs=0.01)
    assert scores(colour | {"distance": "cosine"}) != pytest.approx(by_colour, abs=0.01)


@pytest.mark.parametrize("method", ["muse", "muse-clusters"])
def test_relevance_feedback_turns_towards_the_good_images(drawings, ann, method):
    wanted, state = drawings["green triangle"], start(ann, goal="target", method=method, page_size=25)
    left = set(wanted) - set(ids_of(state))
    following = answer(ann, state, honest(state, wanted))
    best_first = sorted(following["page"], key=lambda hit: -hit["score"])
    assert {hit["id"] for hit in best_first[: len(left)]} == left


def test_cluster_browsing_parts_the_images_by_colour(drawings, ann):
    url, seen = "/api/v1/clusters/colour-histogram/", []
    for cluster in results(ann, url):
        members = [image["id"] for image in results(ann, f"{url}{cluster['medoid']}/")]
        assert (members[0], len(members)) == (cluster["medoid"], cluster["size"])
        assert any(set(members) <= set(ids) for ids in drawings.values())
        seen += members
    assert len(seen) == len(set(seen)) == 36
    assert ann.get(f"{url}999/").status_code == 404
    assert ann.get("/api/v1/clusters/smell/").status_code == 400


def test_nothing_ranks_until_its_descriptors_are_built(index_drawings, ann):
    index_drawings(6, descriptors=[])
    assert len(start(ann)["page"]) == 6
    for refused in (ann.post(SESSIONS, {"method": "muse"}), ann.get("/api/v1/clusters/tamura/")):
        assert refused.status_code == 503
        assert "6 images to go" in refused.text
    terminal.finish_indexing()
    assert len(start(ann, method="muse")["page"]) == 6
    assert sum(cluster["size"] for cluster in results(ann, "/api/v1/clusters/tamura/")) == 6


@pytest.mark.parametrize(("limit", "queued"), [(6, 12), (5, 0)])
def test_the_default_target_search_waits_for_nothing_and_has_a_modest_library_described(
    index_drawings, ann, monkeypatch, limit, queued
):
    monkeypatch.setattr(stored_descriptors, "MOST_DESCRIBED_UNASKED", limit)
    index_drawings(6, descriptors=[])
    assert len(start(ann, goal="target")["page"]) == 6
    assert DESCRIBING.pending() == queued
