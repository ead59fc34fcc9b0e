import csv
import json
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from cbvir.accounts.models import OPERATOR
from cbvir.errors import Conflict
from cbvir.library import problems
from cbvir.library.corrections import applying, history, planning
from cbvir.library.models import Change, Correction, Image, Source
from cbvir.library.scope import Scope
from search import words
from tests.library.formats.files import exif
from tests.library.formats.test_metadata import xmp
from tests.library.shelves import fill, fingerprint, ids, image_at, ingest, photo, put
from tests.support.rows import add_images, subject_vectors

URL = "/api/v1/corrections/"
TAKEN = {34665: {36867: "2020:05:17 14:30:05"}}


@pytest.fixture
def shelf(folder):
    put(folder / "a.jpg", photo(0, exif=exif({270: "Harbor at dawn", 315: "Studio"} | TAKEN)))
    put(folder / "trips/b.jpg", photo(1, exif=exif({270: "Harbor wall"})))
    put(folder / "trips/b.xmp", xmp('dc:identifier="007"'))
    ingest(fill(folder, "trips/c.jpg", first_seed=2))
    return folder


@pytest.fixture
def curator(shelf, person, api):
    return api(person("cat", "curator"))


def column(name):
    return [getattr(image, name) for image in Image.objects.filter(state="present").order_by("location__path")]


def correct(client, path, **values):
    return client.post(URL, {"select": {"images": [ids()[path]]}, "set": values})


def send_table(client, text, **options):
    return client.post(f"{URL}table/", {"file": SimpleUploadedFile("t.csv", text.encode())} | options, "multipart")


def test_a_correction_is_searched_and_exported_and_outlives_what_happens_to_the_file(shelf, curator, capsys):
    untouched, pk = fingerprint(shelf), ids()["a.jpg"]
    assert correct(curator, "a.jpg", caption="Lighthouse", reference="MS 7", date="May 1923").status_code == 201
    assert (ingest(shelf), fingerprint(shelf)) == ({}, untouched)
    (shelf / "a.jpg").unlink()
    ingest(shelf)
    put(shelf / "z.jpg", photo(0, exif=exif({270: "Quay", 315: "Agency"} | TAKEN)))
    ingest(shelf)
    assert [words.matches(Scope(), text).tolist() for text in ("lighthouse", "ms 7", "quay")] == [[pk], [pk], []]
    call_command("images", "export")
    exported = next(image for image in json.loads(capsys.readouterr().out) if image["id"] == pk)
    assert [exported[name] for name in ("path", "caption", "creator", "reference", "taken")] == [
        *("z.jpg", "Lighthouse", "Agency", "MS 7", "1923-05")
    ]
    assert image_at("z.jpg").taken == "1923-05-00T00:00:00"
    correct(curator, "z.jpg", caption=None, taken=None)
    assert (image_at("z.jpg").caption, image_at("z.jpg").date) == ("Quay", "2020-05-17T14:30:05")


def test_in_bulk_with_a_dry_run(curator):
    wish = {"select": {"folder": "trips"}, "set": {"credit": "City Archive"}}
    dry = curator.post(URL, wish | {"dry_run": True}).json()
    assert (dry["id"], dry["images"], column("credit"), Correction.objects.count()) == (None, 2, [""] * 3, 0)
    assert curator.post(URL, wish).json()["first_changes"] == dry["first_changes"]
    assert column("credit") == ["", "City Archive", "City Archive"]
    assert curator.post(URL, wish).json()["changes"] == 0
    curator.post(URL, {"select": {"words": "harbor"}, "replace": {"field": "caption", "old": "or", "new": "our"}})
    assert column("caption") == ["Harbour at dawn", "Harbour wall", ""]


def test_undoing_an_older_correction_leaves_a_later_one(curator):
    first = correct(curator, "a.jpg", caption="One", credit="One").json()["id"]
    second = correct(curator, "a.jpg", caption="Two").json()["id"]
    seen = []
    for call in (f"{first}/undo/", f"{second}/undo/", f"{second}/undo/", f"{second}/redo/", f"{first}/redo/"):
        curator.post(URL + call)
        seen.append((column("caption")[0], column("credit")[0]))
    assert seen == [("Two", ""), ("Harbor at dawn", ""), ("Harbor at dawn", ""), ("Two", ""), ("Two", "One")]
    changes = curator.get(f"/api/v1/images/{ids()['a.jpg']}/corrections/").json()["results"]
    assert [(change["by"], change["before"], change["after"]) for change in changes] == [
        *(("cat", "One", "Two"), ("cat", "Harbor at dawn", "One"), ("cat", "", "One"))
    ]


def test_two_curators_do_not_overwrite_each_other(curator):
    everything = planning.Selection(everything=True)
    captions, credits = (planning.of_values(OPERATOR, everything, {name: "Mine"}) for name in ("caption", "credit"))
    correct(curator, "a.jpg", caption="Theirs")
    with pytest.raises(Conflict, match=r"caption of a\.jpg"):
        history.correct(OPERATOR, captions)
    history.correct(OPERATOR, credits)
    stale = {"select": {"images": [ids()["a.jpg"]]}, "set": {"caption": "x"}, "expected": {"caption": "Harbor at dawn"}}
    assert curator.post(URL, stale).status_code == 409
    assert (column("caption"), column("credit")) == (["Theirs", "Harbor wall", ""], ["Mine"] * 3)


def test_an_interrupted_correction_is_finished_later(shelf, monkeypatch):
    plan = planning.of_values(OPERATOR, planning.Selection(everything=True), {"rights": "CC0"})
    with monkeypatch.context() as patch:
        patch.setattr(applying, "catch_up", lambda: None)
        history.correct(OPERATOR, plan)
    monkeypatch.setattr(applying, "BATCH", 2)
    applying.catch_up()
    assert column("rights") == ["CC0"] * 3


def test_a_table_by_path_or_by_reference(curator):
    table = "Path;Caption;Creator;Date\na.jpg;;[empty];04.05.1923\ntrips\\b.jpg;Sea wall;;1923\n"
    assert send_table(curator, table, dry_run=True).json()["changes"] == 4
    assert not Change.objects.exists()
    send_table(curator, table)
    assert column("caption") == ["Harbor at dawn", "Sea wall", ""]
    assert (column("creator"), column("date")) == ([""] * 3, ["1923-05-04", "1923", ""])
    send_table(curator, "Reference number,caption,Copyright\n007,[file],CC0\n")
    assert (column("caption")[1], column("rights")[1]) == ("Harbor wall", "CC0")


@pytest.mark.parametrize(
    ("field", "present", "saved"),
    [
        ("reference", "007", "7"),
        ("reference", "1923.10", "1923.1"),
        ("reference", "123456789012345", "1.23457E+14"),
        ("date", "1923-05", "1923-05-01"),
    ],
)
def test_a_value_that_a_spreadsheet_rewrote_is_no_correction(curator, field, present, saved):
    correct(curator, "a.jpg", **{field: present})
    assert send_table(curator, f"image,{field}\na.jpg,{saved}\n").json()["error"]["message"].startswith("Row 2: ")
    assert column(field)[0] == present
    assert send_table(curator, f"image,{field}\na.jpg,1924\n").json()["changes"] == 1


def test_a_table_is_all_or_nothing_and_names_its_faults(curator):
    rows = ["image,caption,date", "a.jpg,Fine,", "x.jpg,a,", "trips/b.jpg,b,01/02/1923", "a.jpg,Other,", ",c,"]
    message = send_table(curator, "\n".join(rows)).json()["error"]["message"]
    assert [line[:5] for line in message.splitlines()] == ["Row 3", "Row 4", "Row 5", "Row 6", "Nothi"]
    assert column("caption")[0] == "Harbor at dawn"


@pytest.mark.parametrize(
    "wish",
    [
        {"select": {}, "set": {"caption": "x"}},
        {"select": {"folder": "nowhere"}, "set": {"caption": "x"}},
        {"select": {"everything": True}},
        {"select": {"everything": True}, "set": {"width": "1"}},
        {"select": {"everything": True}, "set": {"caption": "\x1b"}},
        {"select": {"everything": True}, "set": {"caption": "x" * 10_001}},
        {"select": {"everything": True}, "replace": {"field": "caption", "old": "", "new": "x"}},
    ],
)
def test_a_wrong_wish_is_refused(wish, person, api):
    add_images(subject_vectors(0, 1))
    assert api(person("cat", "curator")).post(URL, wish).status_code == 400


def test_the_command_exports_a_table_that_comes_back_unchanged(shelf, tmp_path, capsys):
    call_command("images", "correct", "--all", "--set", "title==1+1", "--set", "rights=Two\nlines")
    capsys.readouterr()
    call_command("images", "export", "--format", "csv")
    (table := tmp_path / "captions.csv").write_text(text := capsys.readouterr().out, newline="")
    assert {row["title"] for row in csv.DictReader(StringIO(text))} == {"'=1+1"}
    call_command("images", "correct", "--table", str(table))
    assert "nothing to change" in capsys.readouterr().err
    call_command("images", "history")
    (made,) = csv.DictReader(StringIO(capsys.readouterr().out))
    assert (made["images"], made["changes"], column("title")) == ("3", "6", ["=1+1"] * 3)
    call_command("images", "undo", made["id"])
    assert column("title") == [""] * 3


def test_hidden_pictures_stay_hidden(curator, tmp_path, vault, person, api, log_in):
    ingest(fill(tmp_path / "cellar", "secret.jpg", first_seed=9), vault)
    admin = api(person("ada", "admin"))
    hidden = correct(admin, "secret.jpg", reference="S1").json()["id"]
    mixed = admin.post(URL, {"select": {"everything": True}, "set": {"credit": "x"}}).json()["id"]
    assert [(made["id"], made["images"]) for made in curator.get(URL).json()["results"]] == [(mixed, 3)]
    assert "secret" not in curator.get(f"{URL}{mixed}/changes/").text
    assert [curator.post(f"{URL}{pk}/undo/").status_code for pk in (hidden, mixed)] == [404, 403]
    assert correct(curator, "secret.jpg", caption="x").status_code == 400
    for table in ("image,caption\nsecret.jpg,x", "reference,caption\nS1,x"):
        assert send_table(curator, table).status_code == 400
    page = log_in(person("dee", "curator"))
    assert not any(
        word in page.get(url).text
        for url in ("/corrections/", "/corrections/captions.csv")
        for word in ("secret", "cellar")
    )
    assert correct(api(person("ann")), "a.jpg", caption="x").status_code == 403


def test_a_purge_forgets_corrections(shelf, curator):
    correct(curator, "a.jpg", caption="Lighthouse")
    (shelf / "a.jpg").unlink()
    ingest(shelf)
    problems.purge(OPERATOR, Source.objects.get())
    assert "Lighthouse" not in str([*Image.objects.values(), *Change.objects.values()])


def test_the_form_of_one_picture_shows_a_conflict_and_keeps_both_curators_work(curator, person, log_in):
    page, url = log_in(person("dee", "curator")), f"/images/{ids()['a.jpg']}/correct/"
    typed = {
        "caption": "<b>Mine",
        "initial-caption": "Harbor at dawn",
        "creator": "Studio",
        "initial-creator": "Studio",
    }
    correct(curator, "a.jpg", caption="Theirs", creator="Agency")
    refused = page.post(url, typed)
    assert ("Theirs" in refused.text, "&lt;b&gt;Mine" in refused.text, column("caption")[0]) == (True, True, "Theirs")
    assert "<b>" not in page.post(url, refused.context["form"].data.dict(), follow=True).text
    assert (column("caption")[0], column("creator")[0]) == ("<b>Mine", "Agency")


@pytest.mark.browser
def test_a_curator_previews_corrects_and_undoes_on_the_page(page_of, shelf, person):
    page = page_of(person("cat", "curator"))
    page.goto("/corrections/")
    page.get_by_label("In the folder").fill("trips")
    page.get_by_label("New text").fill("City Archive")
    page.get_by_role("button", name="Preview", exact=True).click()
    page.get_by_text("Nothing has been changed yet").wait_for()
    assert column("credit") == [""] * 3
    page.get_by_role("button", name="Make these changes").click()
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Make it hold again").click()
    page.get_by_role("link", name="trips/b.jpg").click()
    page.get_by_role("link", name="Correct the details").click()
    page.get_by_label("Date").fill("May 1923")
    page.keyboard.press("Enter")
    page.get_by_text("May 1923", exact=True).wait_for()
    assert column("credit") == ["", "City Archive", "City Archive"]
