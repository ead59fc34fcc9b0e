import re
import zipfile

import numpy as np
import pytest
from django.db import connection
from playwright.sync_api import expect

from cbvir.library.models import Image, Location
from feedback.models import Mark, Round
from feedback.shortlists import keeping
from feedback.shortlists.models import Entry
from tests.library import shelves
from tests.support.browsing import follow, follow_key
from tests.support.desk import all_mark
from tests.support.drawings import draw_folder
from tests.support.rows import add_images, add_subjects, subject_vectors
from tests.support.site import eventually

pytestmark = pytest.mark.browser

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
BOXES = """() => [...document.querySelectorAll(".tile")].map((tile) => {
  const { left, top, width, height } = tile.getBoundingClientRect();
  return [Number(tile.dataset.image), left, top, width, height, Number(tile.style.getPropertyValue("--ratio"))];
})"""


def multiply(count):
    """Copies the library's one image until there are `count`, in the shapes that cameras give."""
    first, quote = Image.objects.get(), connection.ops.quote_name
    numbers = (
        f"WITH RECURSIVE n(i) AS (SELECT {first.pk + 1} UNION ALL SELECT i + 1 FROM n WHERE i < {first.pk + count - 1})"
    )
    differing = {"id": "i", "image_id": "i", "width": "CASE WHEN i / 3 * 7 % 11 < 3 THEN 20 ELSE 40 + i % 3 * 6 END"}
    for model in (Image, Location):
        table, columns = model._meta.db_table, [field.column for field in model._meta.concrete_fields]
        cells = ", ".join(differing.get(column, quote(column)) for column in columns)
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {table} ({', '.join(map(quote, columns))}) {numbers} SELECT {cells} FROM n, {table}"
            )


def settled_boxes(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    expect(page.locator("picture-scroller")).to_have_attribute("aria-busy", "false")
    return np.array(page.evaluate(BOXES))


def in_view(page):
    boxes = settled_boxes(page)
    return boxes[(boxes[:, 2] > 70) & (boxes[:, 2] < page.viewport_size["height"] - 100)]


def test_a_hundred_thousand_pictures_scroll_with_few_elements_and_no_jumps(person, page_of):
    (first,) = add_images(subject_vectors(0, 1))
    multiply(100_000)
    ann = person("ann")
    for options in ({}, PHONE):
        page = page_of(ann, **options)
        page.route("**/thumbnail/*", lambda route: route.fulfill(status=204))
        page.goto("/")
        height = page.evaluate("document.documentElement.scrollHeight")
        assert height < 17_000_000
        for share in (0, 0.001, 0.002, 0.25, 0.75, 0.5):
            page.evaluate("(y) => scrollTo(0, y)", round(height * share))
            boxes = settled_boxes(page)
            assert page.evaluate("[document.documentElement.scrollHeight, scrollY]") == [height, round(height * share)]
            assert len(boxes) <= 240
            assert page.locator("*").count() < 2500
            assert (np.diff(boxes[:, 0]) == -1).all()
            assert np.abs(boxes[:, 3] / boxes[:, 4] / boxes[:, 5] - 1).max() < 0.1

        before = in_view(page)
        assert abs(before[0, 0] - first - 50_000) < 200
        page.wait_for_url(re.compile(r"at=(49|50)\d\d\d"))
        page.reload()
        assert in_view(page) == pytest.approx(before, abs=1)
        page.locator(f"[data-image='{before[1, 0]:.0f}'] a").dispatch_event("click")
        page.wait_for_url(f"**/images/{before[1, 0]:.0f}/")
        page.get_by_role("link", name="Next picture").click()
        page.wait_for_url(f"**/images/{before[2, 0]:.0f}/")
        page.go_back()
        assert in_view(page) == pytest.approx(before, abs=1)

        page.evaluate("scrollTo(0, document.documentElement.scrollHeight)")
        assert settled_boxes(page)[-1, 0] == first
        page.close()


def test_search_mark_shortlist_and_download_by_keyboard_alone(person, page_of, tmp_path):
    draw_folder(tmp_path / "pictures", each=10)
    shelves.ingest(tmp_path / "pictures")
    page = page_of(person("ann"))
    keys, hits = page.keyboard, page.locator(".hit")
    page.goto("/")
    keys.press("?")
    expect(page.get_by_role("dialog", name="Help and keys")).to_be_visible()
    keys.press("Escape")
    keys.press("/")
    keys.type("a red circle")
    follow_key(page, "Enter")

    shown = [(int(hit.get_attribute("data-image")), hit.get_attribute("aria-label")) for hit in hits.all()]
    for key in ("ArrowRight", "y", "n", "s", "ArrowRight", "s", "y"):
        keys.press(key)
    expect(hits.first.get_by_role("button", name="Yes")).to_have_attribute("aria-pressed", "true")
    follow_key(page, "Enter")
    marks = dict(Mark.objects.values_list("image", "value"))
    assert [marks.get(image) for image, _ in shown[:4]] == ["yes", "no", None, "yes"]

    follow_key(page, "l")
    with page.expect_download() as download:
        keys.press("d")
    archive = zipfile.ZipFile(download.value.path())
    assert archive.namelist() == [shown[2][1], shown[3][1], "credits.csv"]
    assert archive.read(shown[2][1]) == (tmp_path / "pictures" / shown[2][1]).read_bytes()

    for key in ("ArrowRight", "ArrowRight", "Space"):
        keys.press(key)
    with page.expect_download() as download:
        keys.press("d")
    assert zipfile.ZipFile(download.value.path()).namelist() == [shown[3][1], "credits.csv"]


def test_select_many_keep_share_and_revoke_on_a_phone(person, page_of, new_page, settings, live_server):
    settings.PUBLIC_URL, ids = live_server.url, add_images(subject_vectors(0, 130))[::-1]
    page = page_of(person("ann"), **PHONE)
    page.goto("/")
    page.locator(".select").nth(1).tap()
    page.locator(".tile").nth(4).click(modifiers=["Shift"])
    expect(page.get_by_text("4 selected")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Add to a shortlist").tap()
    page.get_by_label("Name of a new shortlist").fill("<b>Spring</b>")
    page.get_by_role("button", name="Create").tap()
    follow(page.locator(".toast").get_by_role("link", name="Open"))
    expect(page.get_by_role("heading", name="<b>Spring</b>")).to_be_visible()
    assert list(Entry.objects.order_by("pk").values_list("image", flat=True)) == ids[1:5]

    page.get_by_role("button", name="Share").tap()
    page.get_by_role("button", name="Make the link").tap()
    expect(address := page.get_by_label("The link", exact=True)).to_be_visible()
    guest = new_page(**PHONE)
    guest.goto(address.input_value())
    expect(guest.locator(".tile")).to_have_count(4)
    follow(page.get_by_role("dialog").get_by_role("button", name="Close"))
    follow(page.get_by_role("button", name="Revoke"))
    expect(page.get_by_text("no longer works")).to_be_visible()
    assert guest.reload().status == 404

    page.get_by_role("button", name="Menu").tap()
    follow(page.get_by_role("link", name="Pictures", exact=True))
    page.locator(".select").first.tap()
    page.get_by_role("button", name="Select all").tap()
    expect(page.get_by_text("130 selected")).to_be_visible()


def test_the_viewer_zooms_takes_a_vote_and_steps_through_the_page_that_opened_it(person, page_of):
    subjects, ann = add_subjects(2, 24), person("ann")
    all_mark([person(name) for name in ("bea", "cy", "di")], subjects, 0, label="Boats")
    Image.objects.update(width=4000, height=3000)
    a, b = subjects[0][7], subjects[0][2]
    page = page_of(ann)
    page.goto(address := f"/shortlists/{keeping.keep(ann, 'Brief', [a, b])[0].pk}/")
    follow(page.locator(".tile a").first)
    expect(page.locator(".similar a")).to_have_count(9)

    fitted = page.locator("figure").bounding_box()
    page.keyboard.press("+")
    assert page.locator("figure").bounding_box()["width"] == pytest.approx(1.5 * fitted["width"], abs=1)
    page.keyboard.press("0")
    assert page.locator("figure").bounding_box() == fitted

    page.get_by_role("button", name="It does not belong in Boats").click()
    eventually(lambda: Mark.objects.filter(session__user=ann, image=a, value="no").exists())
    page.reload()
    expect(page.get_by_role("button", name="It does not belong in Boats")).to_have_attribute("aria-pressed", "true")
    with page.expect_navigation(url=f"**/images/{b}/"):
        page.keyboard.press("ArrowRight")
    expect(page.get_by_role("link", name="Next picture")).to_be_hidden()
    page.keyboard.press("Escape")
    page.wait_for_url(f"**{address}")


def test_what_cannot_be_sent_or_loaded_is_said_and_tried_again(person, page_of):
    add_images(subject_vectors(0, 400))
    page = page_of(person("ann"))
    page.add_init_script("console.error = () => {}")  # htmx logs each request that fails
    page.goto("/")
    page.context.set_offline(True)
    page.keyboard.press("End")
    page.keyboard.press("f")
    expect(page.get_by_role("alert")).to_contain_text("Trying again")
    page.context.set_offline(False)
    expect(page.locator("#facets .chip")).to_have_count(1)
    expect(page.get_by_role("link", name=Image.objects.earliest("pk").name, exact=True)).to_be_visible()

    page.goto("/explore/")
    follow(page.get_by_role("button", name="Start from a sample"))
    page.context.set_offline(True)
    for key in ("y", "s"):
        page.keyboard.press(key)
    expect(page.get_by_role("alert")).to_contain_text("Not saved yet")
    expect(page.locator(".hit[data-mark=yes]")).to_have_count(1)
    page.context.set_offline(False)
    expect(page.get_by_role("alert")).to_be_hidden()
    eventually(Entry.objects.exists)
    assert list(Round.objects.get().draft.values()) == ["yes"]


def test_every_yes_of_a_search_goes_on_the_shortlist_at_once(person, page_of):
    add_images(subject_vectors(0, 60))
    page, liked = page_of(person("ann")), []
    page.goto("/explore/")
    for button in ("Start from a sample", "Next page"):
        follow(page.get_by_role("button", name=button))
        page.locator(".hit").first.click(button="right")
        page.locator(".hit").nth(1).click()
        liked.append(int(page.locator(".hit").nth(1).get_attribute("data-image")))
        expect(page.locator("#found")).to_have_text(f"{len(liked)} found so far.")
    page.get_by_role("button", name="Shortlist every yes").click()
    expect(page.get_by_text("2 pictures added")).to_be_visible()
    assert list(Entry.objects.order_by("pk").values_list("image", flat=True)) == liked


def test_the_marks_of_a_last_page_count_and_the_history_shows_each_search(person, page_of):
    add_images(subject_vectors(0, 30))
    page, covers = page_of(person("ann")), []
    for place in (0, 1):
        page.goto("/explore/")
        follow(page.get_by_role("button", name="Start from a sample"))
        hit = page.locator(".hit").nth(place)
        covers.insert(0, hit.get_attribute("data-image"))
    hit.click()
    follow(page.get_by_role("link", name="Shortlists"))
    assert eventually(lambda: list(Mark.objects.values_list("image", "value"))) == [(int(covers[0]), "yes")]
    page.goto("/searches/")
    assert [one.get_attribute("src").split("/")[-3] for one in page.locator(".cover img").all()] == covers
