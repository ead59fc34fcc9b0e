import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from cbvir.accounts import access
from cbvir.accounts.models import OPERATOR, Group
from cbvir.library import problems, rules, sources, terminal, uploads
from cbvir.library.ingest.describing import DESCRIBING
from cbvir.library.ingest.scanning import SCANNING
from cbvir.library.models import Image, Item, Location, Rule, Source
from cbvir.library.scope import scope_for
from cbvir.library.stages import drain
from tests.library.formats.files import exif
from tests.library.shelves import fill, ids, indexed, ingest, photo
from tests.support.searching import ids_of, start


def send(client, *files, **options):
    body = {"file": [SimpleUploadedFile(name, content) for name, content in files]} | options
    return client.post("/api/v1/uploads/", body, format="multipart")


def statuses(response):
    return [result["status"] for result in response.json()["results"]]


def stored(settings):
    return [path for path in (settings.MEDIA_ROOT / "uploads").rglob("*") if path.is_file()]


def test_each_of_many_files_has_its_own_outcome(person, api, settings):
    ann, captioned = api(person("ann")), photo(0, exif=exif({270: "Harbour"}))
    files = [("a.jpg", captioned), ("a.jpg", photo(1)), ("b.jpg", captioned), ("c.jpg", b"<html>"), ("d.jpg", b"")]
    response = send(ann, *files)
    assert (response.status_code, statuses(response)) == (201, ["added", "added", "duplicate", "refused", "refused"])
    first, second, third, *_ = (result["image"] for result in response.json()["results"])
    assert (first["caption"], third["id"]) == ("Harbour", first["id"])
    assert second["path"].endswith("/a (2).jpg")
    assert ann.get(first["original"]).getvalue() == captioned
    assert ann.get(first["thumbnail"]).status_code == 200
    assert len(stored(settings)) == 2

    source = Source.objects.get()
    assert indexed(lambda: sources.rescan(OPERATOR, source) or source) == {}
    assert ids_of(start(ann, examples=[first["id"]])) == [second["id"]]
    assert statuses(send(ann, ("b.jpg", captioned), keep_duplicates=True)) == ["added"]


def test_a_twin_in_a_folder_is_recognised_before_it_is_decoded(folder, person, api):
    sources.add_folder(OPERATOR, fill(folder, "a.jpg"))
    drain(SCANNING)
    drain(DESCRIBING)
    assert statuses(send(api(person("ann")), ("b.jpg", photo(0)))) == ["duplicate"]


def test_a_hidden_or_missing_twin_is_neither_named_nor_claimed(folder, vault, person, api):
    ingest(fill(folder, "secret.jpg", "gone.jpg"), vault)
    hidden = set(ids().values())
    (folder / "gone.jpg").unlink()
    ingest(folder)
    response = send(api(person("ann")), ("a.jpg", photo(0)), ("b.jpg", photo(1)))
    assert statuses(response) == ["added", "added"]
    assert hidden.isdisjoint(result["image"]["id"] for result in response.json()["results"])
    assert "secret" not in json.dumps(response.json())


def test_an_upload_goes_only_to_a_collection_that_the_uploader_sees(vault, person, api):
    ann, bea, file = person("ann"), person("bea"), ("a.jpg", photo(0))
    group = access.save_group(OPERATOR, Group(), name="Staff", members=[ann.pk])
    access.save_collection(OPERATOR, vault, groups=[group.pk])
    hidden, unknown = (send(api(bea), file, collection=name) for name in ("Vault", "Nowhere"))
    assert (hidden.status_code, hidden.json()) == (400, unknown.json())
    assert "Library, Vault" in send(api(ann), file).json()["error"]["message"]
    assert send(api(ann), file, collection="vault").status_code == 201
    assert (scope_for(ann).images().count(), scope_for(bea).images().count()) == (1, 0)


def test_a_refused_upload_leaves_nothing(person, api, settings, monkeypatch):
    ann = api(person("ann"))
    assert send(api(person("vic", "viewer")), ("a.jpg", photo(0))).status_code == 403
    assert ann.post("/api/v1/uploads/", {"file": "a.jpg"}).status_code == 415
    assert send(ann).status_code == 400
    assert send(ann, *[("a.jpg", b"x")] * 101).status_code == 400
    assert "cut.jpg: " in send(ann, ("cut.jpg", photo(0)[:700])).json()["error"]["message"]
    monkeypatch.setattr(uploads, "MOST_BYTES", 100)
    assert "larger than" in send(ann, ("a.jpg", photo(0))).json()["error"]["message"]
    assert (Image.objects.count(), stored(settings)) == (0, [])


def test_excluding_the_uploads_hides_them_and_turns_uploading_off(person, api, settings):
    ann = api(person("ann"))
    send(ann, ("a.jpg", photo(0)))
    before, source = ids(), Source.objects.get()
    rules.treat(OPERATOR, source, "", Rule.Treatment.EXCLUDED)
    terminal.finish_indexing()
    assert (ids(), send(ann, ("b.jpg", photo(1))).status_code, len(stored(settings))) == ({}, 409, 1)
    rules.treat(OPERATOR, source, "", None)
    terminal.finish_indexing()
    assert ids() == before


def test_a_purge_deletes_the_files_of_excluded_uploads_and_no_others(person, api, settings):
    send(api(person("ann")), ("a.jpg", photo(0)), ("b.jpg", photo(1)))
    for rows in (Item.objects, Location.objects):
        rows.filter(path__endswith="a.jpg").update(path="2020-01-01/a.jpg")
    source = Source.objects.get()
    for folder, kept in [("2020-01-01", [photo(1)]), ("", [])]:
        rules.treat(OPERATOR, source, folder, Rule.Treatment.EXCLUDED)
        terminal.finish_indexing()
        assert problems.purge(OPERATOR, source) == 1
        assert [file.read_bytes() for file in stored(settings)] == kept
    assert not Source.objects.exists()


def test_a_purge_keeps_an_upload_whose_exclusion_was_just_lifted(person, api, settings):
    send(api(person("ann")), ("a.jpg", photo(0)))
    rules.treat(OPERATOR, source := Source.objects.get(), "", Rule.Treatment.EXCLUDED)
    terminal.finish_indexing()
    rules.treat(OPERATOR, source, "", None)
    problems.purge(OPERATOR, source)
    assert len(stored(settings)) == 1


@pytest.mark.browser
def test_files_are_dropped_and_chosen_on_the_page(person, page_of):
    page = page_of(person("ann"))
    page.goto("/upload/")
    dropped = page.evaluate_handle(
        """bytes => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([new Uint8Array(bytes)], "<b>dropped.jpg"));
          return transfer;
        }""",
        list(photo(0)),
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    page.get_by_role("link", name="<b>dropped.jpg").wait_for()
    files = {"twin.jpg": photo(0), "new.jpg": photo(1), "notes.txt": b"hello"}
    page.set_input_files("[type=file]", [{"name": n, "mimeType": "image/jpeg", "buffer": b} for n, b in files.items()])
    page.get_by_text("Added: 2 · Already in the library: 1 · Not added: 1").wait_for()
    page.get_by_role("button", name="Add anyway").click()
    page.get_by_text("Added: 3 · Not added: 1").wait_for()
    assert len(ids()) == 3
