import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from feedback.models import Mark
from taxonomy.campaigns import running
from taxonomy.campaigns.subjects import About
from tests.support.rows import add_subjects


def test_a_curator_starts_audits_and_closes_with_forms(person, client):
    cats, _ = add_subjects(2, 15)
    client.force_login(person("cleo", "curator"), "django.contrib.auth.backends.ModelBackend")
    form = {"labels": "<b>cat</b>\nnone", "target": 0.9, "best_matches": 10}
    refused = client.post("/campaigns/new/", form)
    assert (refused.status_code, "already one of the answers" in refused.text) == (400, True)

    results = client.post("/campaigns/new/", form | {"labels": "<b>cat</b>", "examples": f"<b>cat</b> = {cats[0]}"}).url
    url = results.removesuffix("results/")
    upload = SimpleUploadedFile("said.csv", f"image,label\n{cats[0]}.jpg,yes\n".encode())
    assert "recorded: 1" in client.post(f"{url}predictions/", {"model": "m", "file": upload}, follow=True).text
    grid = client.get(url).context["grid"]
    answers = {f"answer-{image}": "yes" if image in cats else "no" for image in grid.images}
    client.post(f"{url}answer/", {"grid": grid.pk, "image": grid.images} | answers)
    assert client.get(f"{url}labels.csv").text.count(",answered,") == 12

    audit = client.post(f"{url}audit/", {"size": 10}).url
    assert client.post(f"{url}change/", {"target": 7}).status_code == 400
    assert "closed the campaign" in client.post(f"{url}change/", {"closed": "yes"}, follow=True).text
    for address in ("/campaigns/", "/campaigns/audit/", "/campaigns/new/", url, results, audit):
        page = client.get(address)
        assert (page.status_code, "<b>cat" in page.text) == (200, False)


@pytest.mark.browser
def test_a_member_answers_by_keyboard(person, page_of):
    add_subjects(2, 20)
    curator, labels = person("cleo", "curator"), ["<b>cat</b>", *(f"breed {n}" for n in range(12))]
    campaign = running.start(curator, labels, About(), instructions="Name the main subject.")
    page = page_of(person("ann"))
    page.goto("/campaigns/")
    page.get_by_role("link", name="Answer").click()
    tiles, keys = page.locator(".question"), page.keyboard
    expect(tiles.first).to_be_focused()
    images = [int(tile.get_attribute("data-image")) for tile in tiles.all()]

    for key in ("1", "u", "3", "Backspace", "0", "/"):
        keys.press(key)
    keys.type("d 11\n")
    keys.press("Space")
    expect(page.locator("#zoom img")).to_have_attribute("src", f"/api/v1/images/{images[4]}/preview/")
    keys.press("Escape")
    keys.press("f")
    keys.type("Upside down\n")
    expect(tiles.nth(4)).to_have_attribute("data-flagged", "")
    page.reload()
    expect(tiles.nth(4)).to_be_focused()
    keys.press("Shift+Digit2")
    keys.press("Enter")
    expect(page.get_by_text("Your answers: 12")).to_be_visible()

    def said(image):
        return set(Mark.objects.filter(image=image).values_list("session__label", "value"))

    assert [said(images[n]) for n in (0, 3, 11)] == [
        {(label, "yes")} for label in ("<b>cat</b>", "breed 11", "breed 0")
    ]
    assert (said(images[1]), said(images[2])) == ({(x, "unsure") for x in labels}, {(x, "no") for x in labels})
    expect(tiles.first).to_be_focused()
    keys.press("z")
    expect(page.get_by_text("Your answers: 0")).to_be_visible()
    expect(tiles.first.locator("select")).to_have_value("<b>cat</b>")
    assert not Mark.objects.exists()

    results = page_of(curator)
    results.goto(f"/campaigns/{campaign.pk}/results/")
    expect(results.get_by_role("cell", name="Upside down")).to_be_visible()
