"""MUSE's six modes, from the Explore page."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import follow

pytestmark = pytest.mark.browser


@pytest.fixture
def page(page_of, drawings, person):
    page = page_of(person("ann"), has_touch=True)
    page.goto("/explore/")
    return page


def hits(page):
    return {int(tile.get_attribute("data-image")): tile for tile in page.locator(".hit").all()}


def test_folders_clusters_and_random_pictures(page):
    for name in ("Folders", "shapes", "red circle"):
        follow(page.get_by_role("main").get_by_role("link", name=name))
    expect(page.locator(".grid img")).to_have_count(12)

    page.goto("/explore/")
    follow(page.get_by_role("link", name="Clusters"))
    page.get_by_label("Grouped by").select_option("colour-histogram")
    page.get_by_role("button", name="Show", exact=True).click()
    page.wait_for_url("**by=colour-histogram")
    size = int((cover := page.locator(".cover").first).inner_text().split()[0])
    cover.click()
    expect(page.locator(".grid img")).to_have_count(size)

    page.goto("/explore/")
    follow(page.get_by_role("button", name="Random pictures"))
    assert len(hits(page)) > 9


def test_query_by_example_with_a_chosen_descriptor_shows_scores(page, drawings):
    page.goto("/explore/clusters/")
    follow(page.locator(".cover").first)
    follow(page.get_by_role("button", name="Search from here"))
    page.get_by_role("button", name="Options").click()
    page.get_by_text("Advanced").click()
    page.get_by_label("Learner").select_option("none")
    page.get_by_label("Colour histogram", exact=True).check()
    page.get_by_label("Pictures a page").select_option("4")
    follow(page.get_by_role("button", name="Apply"))
    expect(page.locator(".hit .badge")).to_have_count(4)
    scores = [float(score) for score in page.locator(".hit .badge").all_inner_texts()]
    assert scores == sorted(scores, reverse=True)
    assert any(set(hits(page)) <= set(ids) for ids in drawings.values())


@pytest.mark.parametrize("way", ["Relevance feedback", "Relevance feedback with clusters"])
def test_relevance_feedback_by_mouse_touch_and_keys(page, drawings, way):
    page.get_by_text("The searches of the MUSE paper").click()
    follow(page.get_by_text(way, exact=True))
    first = hits(page)
    wanted = next(ids for ids in drawings.values() if next(iter(first)) in ids)
    assert len(first) == 9
    for place, (image, tile) in enumerate(first.items()):
        mark = "yes" if image in wanted else "no"
        if place % 3 == 0:
            tile.click(button="left" if mark == "yes" else "right", position={"x": 30, "y": 50})
        elif place % 3 == 1:
            tile.hover()
            tile.locator(f"[data-choose={mark}]").tap()
        else:
            tile.press(mark[0])
        expect(tile).to_have_attribute("data-mark", mark)
    follow(page.get_by_role("button", name="Next page"))
    expect(page.locator("#marking")).to_have_attribute("data-round", "2")
    assert next(iter(hits(page))) in wanted
