"""A new user's first hour, in Chromium, with the real model, under another host name."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browsing import follow
from tests.support.drawings import draw_folder
from tests.support.site import Site, eventually

pytestmark = [pytest.mark.browser, pytest.mark.server, pytest.mark.model]

SLOW = 300_000  # the first run downloads the model


def join(page, link, name):
    page.goto(link)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill("a long password")
    follow(page.get_by_role("button", name="Start"))
    expect(page.get_by_role("heading", name="Pictures", exact=True)).to_be_visible()
    return page


def search(page, words):
    follow(page.get_by_role("link", name="Pictures", exact=True))
    page.get_by_role("searchbox").fill(words)
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile(r"/searches/\d+/"), timeout=SLOW)
    return [(tile, tile.get_attribute("aria-label")) for tile in page.locator(".hit").all()]


def test_from_a_folder_to_an_approved_category(tmp_path, new_page, model_cache):
    subject_of = draw_folder(tmp_path / "pictures", each=14)
    originals = {path: path.read_bytes() for path in (tmp_path / "pictures").iterdir()}
    site = Site(tmp_path, CBVIR_CACHE=model_cache)
    with site.serving(tmp_path / "pictures", "--public-url", f"http://pictures.test:{site.port}"):
        link = eventually(lambda: re.search(r"http://pictures\.test\S+/join/\S+", site.log.read_text()))[0]
        admin = join(new_page(), link, "Ann")
        expect(admin.locator(".tile")).to_have_count(42, timeout=SLOW)
        site.run("ingest", tmp_path / "pictures")

        members = []
        for name in ("Bea", "Cy"):
            follow(admin.get_by_role("link", name="People"))
            follow(admin.get_by_role("button", name="Make a link"))
            members.append(join(new_page(), admin.get_by_label("Invitation link").input_value(), name))

        for page in (admin, *members):
            tiles = search(page, "a red circle")
            assert {subject_of[path] for _, path in tiles[:14]} == {"red circle"}
            if page is admin:
                for tile, path in tiles:
                    tile.click(button="left" if subject_of[path] == "red circle" else "right")
                # A reload can overtake the last marks.
                eventually(lambda: admin.reload() and not admin.locator(".hit[data-mark='']").count())
                expect(page.locator(".hit[data-mark=yes]")).to_have_count(14)
            else:
                for _, path in tiles:
                    page.keyboard.press("y" if subject_of[path] == "red circle" else "n")
            follow(page.get_by_role("button", name="Next page"))
            expect(page.locator(".hit")).to_have_count(42 - len(tiles))

        admin.get_by_role("link", name="Categories", exact=True).click()
        admin.get_by_role("link", name="a red circle").click()
        follow(admin.get_by_role("button", name="Approve"))
        expect(admin.get_by_text("Approved", exact=True).first).to_be_visible()

        for tile, _ in search(members[0], "a blue square")[:6]:
            tile.click()
        members[0].get_by_role("button", name="Save as category").click()
        members[0].get_by_label("Name", exact=True).fill("Tiles")
        follow(members[0].get_by_role("button", name="Save", exact=True))
        members[0].get_by_role("link", name="Categories", exact=True).click()
        expect(members[0].get_by_role("link", name="Tiles")).to_be_visible()

    found = {
        (category["name"], category["status"]): [subject_of[path] for path in category["images"]]
        for category in site.json("taxonomy", "export", "--format", "json")["categories"]
    }
    assert found.keys() == {("a red circle", "approved"), ("Tiles", "proposed")}
    assert found["a red circle", "approved"] == ["red circle"] * 14
    assert set(found["Tiles", "proposed"]) == {"blue square"}
    assert {path: path.read_bytes() for path in (tmp_path / "pictures").iterdir()} == originals
