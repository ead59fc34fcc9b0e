"""Each way to ask, in Chromium, brings the right picture first."""

import base64
import re

import pytest
from playwright.sync_api import expect

from cbvir.accounts.models import OPERATOR, Collection
from cbvir.library import terminal
from search.regions import building
from tests.library.formats.files import saved
from tests.library.shelves import ingest, put, scene
from tests.support.asking import BADGE_BOX, SIZE, describe, gallery
from tests.support.browsing import follow, follow_key

pytestmark = pytest.mark.browser

HAND_OVER = """([kind, data]) => {
  const files = new DataTransfer();
  files.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], "mine.png", { type: "image/png" }));
  const event = kind === "drop"
    ? new DragEvent(kind, { dataTransfer: files, bubbles: true, cancelable: true })
    : new ClipboardEvent(kind, { clipboardData: files, bubbles: true, cancelable: true });
  document.body.dispatchEvent(event);
}"""


@pytest.fixture
def ids(page_of, tmp_path):
    return gallery(tmp_path / "photos")


@pytest.fixture
def page(ids, page_of, person):
    page = page_of(person("cy", "curator"))
    page.goto("/search/")
    return page


def leads(page, path):
    expect(page.locator(".hit").first).to_have_attribute("aria-label", path)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def send(page, name="Search"):
    follow(page.get_by_role("button", name=name, exact=True))


def type_in(page, text):
    page.get_by_role("searchbox").fill(text)
    follow_key(page, "Enter")


def choose_example(page, picture):
    file = {"name": "mine.png", "mimeType": "image/png", "buffer": saved(picture, "PNG")}
    with page.expect_navigation():
        page.get_by_label("Example pictures").set_input_files(file)


def stroke(page, surface, *points):
    box = page.locator(f"dialog[open] {surface}").bounding_box()
    for number, (x, y) in enumerate(points):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=2)
        if not number:
            page.mouse.down()
    page.mouse.up()


def test_words_fields_hints_facets_and_dates(page, ids):
    describe(ids["b/4.png"], caption="Market day", taken="1950-01-01T00:00:00", keywords=["Fairs"])
    describe(ids["b/9.png"], caption="Market day", taken="2001-01-01T00:00:00")
    type_in(page, '"market day')
    expect(page.get_by_role("alert")).to_contain_text("never closed")
    expect(page.get_by_role("searchbox")).to_have_value('"market day')
    type_in(page, '"market day" -date:<2000')
    leads(page, "b/9.png")
    type_in(page, '"market day"')
    expect(page.get_by_text("2 likely matches")).to_be_visible()
    send(page, "Oldest")
    leads(page, "b/4.png")
    press(page, "Filter")
    send(page, "2001 1")
    leads(page, "b/9.png")
    send(page, "Date: 2001")
    leads(page, "b/4.png")


def test_an_example_chosen_dropped_or_pasted_and_a_negative_one(page):
    choose_example(page, scene(1, SIZE))
    leads(page, "b/1.png")
    for seed, kind in ((2, "drop"), (3, "paste")):
        page.goto("/search/")
        with page.expect_navigation():
            page.evaluate(HAND_OVER, [kind, base64.b64encode(saved(scene(seed, SIZE), "PNG")).decode()])
        leads(page, f"b/{seed}.png")
    press(page, "Like this")
    page.get_by_role("radio", name="Not like this").check()
    send(page)
    expect(page.locator(".hit").last).to_have_attribute("aria-label", "b/3.png")


def test_an_edited_example_and_ignoring_rotation(page, ids):
    page.goto(f"/search/?image={ids['a/meadow.png']}")
    page.get_by_label("Pictures like this").check()
    page.get_by_label("Rotate").fill("180")
    send(page)
    leads(page, "a/upside.png")

    page.goto("/search/")
    choose_example(page, scene(6, SIZE).rotate(180))
    follow(page.get_by_label("Ignore mirroring and rotation"))
    expect(page.locator("#marking")).to_have_attribute("data-round", "2")
    expect(page.get_by_label("Ignore mirroring and rotation")).to_be_checked()
    leads(page, "b/6.png")


def test_a_drawn_box_finds_its_thing_and_outlines_it(page, ids):
    building.turn(OPERATOR, Collection.objects.get(), on=True)
    terminal.finish_indexing()
    page.goto(f"/search/?image={ids['a/hiding.png']}")
    stroke(page, ".boxed img", BADGE_BOX[:2], BADGE_BOX[2:])
    send(page)
    leads(page, "a/badge.png")
    expect(page.locator(".hit").first.get_by_role("img", name="The match is outlined")).to_be_visible()


def test_a_sketch(page):
    press(page, "Sketch")
    stroke(page, "canvas", (0.48, 0.15), (0.86, 0.85), (0.13, 0.88), (0.48, 0.15))
    send(page)
    leads(page, "a/tent.png")


def test_a_painting_a_grid_and_a_palette(page):
    press(page, "Paint")
    for colour, y in (("green", 0.2), ("blue", 0.8)):
        press(page, colour)
        stroke(page, "canvas", (0.1, y), (0.9, y))
    send(page)
    leads(page, "a/upside.png")

    page.goto("/search/")
    press(page, "Colour grid")
    for colour, row in (("blue", 1), ("green", 4)):
        press(page, colour)
        press(page, f"Row {row}, column 2")
    send(page)
    leads(page, "a/meadow.png")

    press(page, "Colours")
    for colour, share in (("red", "75"), ("yellow", "25")):
        press(page, colour)
        page.get_by_label("Share of the picture").last.fill(share)
    send(page)
    expect(page.locator(".part")).to_have_count(2)
    follow(page.get_by_label("Take this out of the search").last)
    leads(page, "a/mostly.png")


def test_copies_are_stacked_and_a_curator_keeps_one(page, tmp_path):
    ingest(put(tmp_path / "photos/small.jpg", saved(scene(2, SIZE).resize((112, 84)), "JPEG")).parent)
    type_in(page, "size:>1")
    press(page, "2 files")
    follow(page.get_by_role("link", name="small.jpg"))
    expect(page.get_by_role("link", name="b/2.png")).to_be_visible()
    page.goto("/duplicates/")
    follow(page.get_by_role("link", name="Copies", exact=True))
    follow(page.get_by_role("button", name=re.compile("Keep this one.*small.jpg")))
    expect(page.get_by_text("No duplicates to settle")).to_be_visible()
    follow(page.get_by_role("link", name="Settled"))
    send(page, "Undo")
    expect(page.get_by_text("Nothing is settled yet")).to_be_visible()
