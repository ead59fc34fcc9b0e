"""A curator's work in a browser, which must all stand after more feedback and a rebuild."""

import pytest
from playwright.sync_api import expect

from taxonomy import decisions
from taxonomy.models import Category
from taxonomy.pipeline import run
from tests.support.browsing import follow, follow_key
from tests.support.desk import all_mark, fresh, members_of, parents_of, state

pytestmark = pytest.mark.browser

VOCABULARY = b"name,parent\nLiners,Craft\nSkiffs,Craft\n<b>x</b>,\n=1+1,<b>x</b>\n"


def import_vocabulary(page):
    page.goto("/import/")
    page.set_input_files("#vocabulary [type=file]", {"name": "craft.csv", "mimeType": "text/csv", "buffer": VOCABULARY})
    page.locator("#vocabulary").get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#vocabulary .outcome")).to_contain_text("Imported.")


def answer_a_grid(page, url, key_for):
    page.goto(url)
    tiles = page.locator(".question")
    expect(tiles.first).to_be_focused()
    images = [int(tile.get_attribute("data-image")) for tile in tiles.all()]
    for image in images:
        page.keyboard.press(key_for(image))
    follow(page.locator("#send"))
    expect(page.get_by_text(f"Your answers: {len(images)}")).to_be_visible()


def announced(page, outcome):
    """The words may also stand beside Undo, and the page has other notices and statuses."""
    expect(page.locator("main > .notice.success")).to_contain_text(outcome)


def press(page, key, outcome):
    follow_key(page, key)
    announced(page, outcome)


def skip_to(page, question):
    follow(page.get_by_role("link", name="Review", exact=True))
    if not page.get_by_role("heading", name=question).count():
        follow(page.get_by_role("link", name=question))
    expect(page.get_by_role("heading", name=question)).to_be_visible()


def test_every_decision_stands_after_more_feedback_and_a_rebuild(subjects, crowd, cat, page_of):
    page = page_of(cat)
    import_vocabulary(page)
    craft, liners, skiffs = (Category.objects.get(given_name=name) for name in ("Craft", "Liners", "Skiffs"))

    page.goto("/campaigns/new/")
    page.get_by_label("Labels, one on each line").fill("Liners\nSkiffs")
    page.get_by_role("button", name="Start the campaign").click()
    page.wait_for_url("**/results/")
    keys = dict.fromkeys(subjects[0], "1") | dict.fromkeys(subjects[1], "2")
    for member in crowd:
        answer_a_grid(page_of(member), page.url.removesuffix("results/"), lambda image: keys.get(image, "0"))
    unwanted, wanted = all_mark(crowd, subjects, 3, text="clutter"), all_mark(crowd, subjects, 4, text="lamps")
    assert set() < members_of(liners) <= set(subjects[0])
    assert set() < members_of(skiffs) <= set(subjects[1])

    before, both = state(), members_of(liners) | members_of(skiffs)
    page.goto(f"/categories/{skiffs.pk}/edit/")
    page.get_by_label("Merge into").select_option(label="Liners in Craft")
    follow(page.get_by_role("button", name="Merge", exact=True))
    expect(page.get_by_text("Also called: Skiffs")).to_be_visible()
    assert members_of(liners) == both
    follow(page.get_by_role("button", name="Undo"))
    announced(page, "Undone: Merged")
    assert state() == before

    skip_to(page, "Is “clutter” a category?")
    press(page, "y", "approved")
    press(page, "u", "Undone")
    skip_to(page, "Is “clutter” a category?")
    press(page, "n", "rejected")
    skip_to(page, "Is “lamps” a category?")
    page.keyboard.press("e")
    page.keyboard.type("Sunny lanterns")
    press(page, "Enter", "renamed to “Sunny lanterns”")

    page.goto(f"/categories/{wanted.pk}/")
    boxes = page.locator(".pick input")
    removed = {int(boxes.nth(n).input_value()) for n in range(3)}
    boxes.nth(0).click()
    boxes.nth(2).click(modifiers=["Shift"])
    follow(page.get_by_role("button", name="Remove"))
    announced(page, "3 pictures removed")

    for subject, text in ((3, "clutter"), (4, "lamps")):
        all_mark(crowd, subjects, subject, start=4, text=text)
    all_mark(crowd, subjects, 0, label="liners")
    run.rebuild(cat)

    follow(page.get_by_role("link", name="Categories", exact=True).first)
    names = page.locator(".cover strong")
    expect(names).to_have_count(6)
    assert set(names.all_inner_texts()) == {"Craft", "Liners", "Skiffs", "Sunny lanterns", "<b>x</b>", "=1+1"}
    assert {category.status for category in Category.objects.shown()} == {"approved"}
    assert (parents_of(liners), parents_of(skiffs), fresh(liners).synonyms) == ({craft.pk}, {craft.pk}, [])
    assert (members_of(liners), fresh(unwanted).status) == (set(subjects[0]), "rejected")
    assert set(subjects[4]) - removed >= members_of(wanted) > set()
    assert [one.action for one in decisions.history(cat) if one.undone] == ["approved", "merged"]
    page.goto("/review/")
    expect(page.get_by_text("Is “clutter” a category?")).to_have_count(0)
