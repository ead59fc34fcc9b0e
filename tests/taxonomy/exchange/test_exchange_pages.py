import json
import zipfile

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from cbvir.errors import Invalid
from taxonomy import decisions
from taxonomy.exchange import releases
from taxonomy.models import Category
from taxonomy.pipeline.run import finish
from tests.support.rows import add_images, subject_vectors

POSTS = ["/import/vocabulary/", "/import/promote/", "/import/feedback/", "/export/releases/"]
CALLS = ["vocabulary/import/", "vocabulary/promote/", "feedback/import/", "releases/"]


def test_a_member_may_neither_import_nor_export(person, client, api):
    client.force_login(member := person("ann"), "django.contrib.auth.backends.ModelBackend")
    answers = [client.get(url) for url in ("/import/", "/export/", "/export/download/?format=json")]
    answers += [client.post(url, {"name": "1"}) for url in POSTS]
    answers += [api(member).post(f"/api/v1/{call}") for call in CALLS]
    answers += [api(member).get(f"/api/v1/{call}") for call in ("releases/", "exports/json/")]
    assert {answer.status_code for answer in answers} == {403}


def test_names_stay_text_on_the_pages(curator, client):
    add_images(subject_vectors(0, 1), ["<b>x<b>/a.jpg"], source="<b>x</b>")
    decisions.create(curator, "<b>x</b>")
    releases.create(curator, "<b>x</b>", "<b>x</b>")
    client.force_login(curator, "django.contrib.auth.backends.ModelBackend")
    previews = [client.post(POSTS[1], {"kind": kind, "dry_run": "true"}) for kind in ("folders", "<b>x</b>")]
    for page in [client.get("/import/"), client.get("/export/"), *previews]:
        assert b"&lt;b&gt;x" in page.content
        assert b"<b>" not in page.content


def test_the_commands_import_release_and_export(library, tmp_path, capsys):
    def run(*words):
        call_command("taxonomy", *map(str, words))
        return capsys.readouterr().out

    add_images(subject_vectors(0, 1), ["Cats/a.jpg"])
    (tmp_path / "list.txt").write_text("Animals\n\tCats\n")
    assert run("import", tmp_path / "list.txt", "--dry-run") == "new\tAnimals\t\t0\nnew\tCats\tAnimals\t0\n"
    assert not Category.objects.exists()
    run("import", tmp_path / "list.txt")
    assert json.loads(run("promote", "folders", "--json"))["counts"]["members"] == 1
    run("release", "1.0", "--note", "First")
    assert run("releases").startswith("1.0\tFirst\t")
    exported = json.loads(run("export", "--format", "json", "--release", "1.0"))["categories"]
    assert {c["name"]: c["images"] for c in exported} == {"Animals": ["Cats/a.jpg"], "Cats": ["Cats/a.jpg"]}
    run("export", "--format", "xmp", "--to", tmp_path / "out")
    assert "Animals|Cats" in (tmp_path / "out/pictures/Cats/a.jpg.xmp").read_text(encoding="utf-8")
    with pytest.raises(Invalid, match="--to"):
        run("export", "--format", "dataset")


@pytest.mark.browser
def test_a_curator_previews_imports_releases_and_downloads(page_of, curator):
    add_images(subject_vectors(0, 1), ["=1+1/a.jpg"])
    page = page_of(curator)
    page.goto("/import/")

    def send(form, button, file=None):
        if file:
            page.set_input_files(f"{form} [type=file]", {"name": "a.csv", "mimeType": "text/csv", "buffer": file})
        page.locator(form).get_by_role("button", name=button, exact=True).click()
        return expect(page.locator(f"{form} .outcome"))

    send("#vocabulary", "Preview", b"name,parent\nA,A\n").to_contain_text("under itself")
    send("#vocabulary", "Preview", b"name,parent\n=1+1,<b>x</b>\n").to_contain_text("<b>x</b>")
    assert not Category.objects.exists()
    send("#vocabulary", "Import").to_contain_text("Imported.")
    send("#promote", "Import").to_contain_text("Members added: 1")
    send("#feedback", "Import", b"user,label,image\ncora,Cats,'=1+1/a.jpg").to_contain_text("Imported.")

    finish()  # in place of the worker, which a release waits for
    page.get_by_role("link", name="Export").click()
    page.get_by_label("Name of the release").fill("1.0")
    page.get_by_role("button", name="Release").click()
    page.get_by_label("Version").select_option("1.0")
    page.get_by_label("XMP sidecars").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == "sidecars-1.0.zip"
    assert zipfile.ZipFile(download.value.path()).namelist() == ["pictures/=1+1/a.jpg.xmp"]
