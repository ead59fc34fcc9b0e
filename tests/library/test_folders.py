"""What goes in from a folder, what is left out, and what an admin can do about it."""

import json
import os
from dataclasses import dataclass
from datetime import timedelta
from io import BytesIO

import pytest
from django.core.management import call_command
from django.utils import timezone
from PIL import Image as Pillow

from cbvir.accounts.models import OPERATOR
from cbvir.errors import Conflict, Invalid, NotFound, Unavailable
from cbvir.library import disk, problems, progress, rules, sources, terminal, thumbnails
from cbvir.library.ingest.decoding import DECODING
from cbvir.library.ingest.describing import DESCRIBING
from cbvir.library.ingest.scanning import SCANNING
from cbvir.library.kinds import folder as folder_kind
from cbvir.library.models import Image, Rule, Source
from cbvir.library.scope import Scope, scope_for
from cbvir.library.stages import drain
from search import words
from tests.library.formats.files import exif
from tests.library.shelves import fill, fingerprint, ids, image_at, ingest, photo, put


def test_odd_names_go_in_and_their_originals_come_back(folder, person, api):
    names = ["o'brien [1] (2).jpg", "😀/ünï.JPG", "really a jpeg.HEIC", "no suffix", "two\nlines.jpg", "100%41.jpg"]
    fill(folder, *names, os.fsdecode(b"caf\xe9/\xff.jpg"))
    assert ingest(folder) == {"added": 7}
    assert ingest(folder) == {}
    client = api(person("ann"))
    for seed, name in enumerate([*names, r"caf\xe9/\xff.jpg"]):
        assert client.get(f"/api/v1/images/{ids()[name]}/original/").getvalue() == photo(seed)


def test_clutter_is_ignored_and_other_files_are_counted(folder, settings):
    fill(folder, "a.jpg", "@eaDir/a.jpg", "._a.jpg", ".thumbnails/a.png", "$RECYCLE.BIN/a.jpg", "#recycle/a.jpg")
    settings.HOME = fill(folder / "home", "a.jpg")
    put(folder / "notes.txt", b"hello")
    put(folder / "paper.pdf", b"%PDF-1.4\n\0")
    put(folder / "clip.mp4", b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom")
    os.mkfifo(folder / "pipe.jpg")
    assert ingest(folder) == {"added": 1, "skipped": {"PDF": 1, "other": 1, "text": 1, "video": 1}}
    with pytest.raises(Invalid, match="own files"):
        ingest(put(settings.CACHE_FOLDER / "inner" / "a.jpg", b"").parent)


def test_links_do_no_harm(folder, tmp_path):
    fill(folder, "real/a.jpg")
    outside = fill(tmp_path / "outside", "secret.jpg", first_seed=9)
    links = {"inner.jpg": "real/a.jpg", "real/up": "..", "dangling.jpg": "nothing", "loop": "loop", "out": outside}
    for name, target in (links | {"out.jpg": outside / "secret.jpg"}).items():
        (folder / name).symlink_to(target)
    assert [problem["path"] for problem in ingest(folder)["problems"]] == ["dangling.jpg", "loop", "out", "out.jpg"]
    assert set(ids()) == {"real/a.jpg", "inner.jpg"}


def test_failed_files_are_listed_and_go_in_once_mended(folder, person, log_in, capsys):
    fill(folder, "good.jpg")
    put(folder / "empty.jpg", b"")
    put(folder / "<b>page.jpg", b"<html>")
    put(folder / "cut.jpg", photo(1)[:700])
    call_command("ingest", str(folder), "--json")
    out, err = capsys.readouterr()
    reasons = {problem["path"]: problem["reason"] for problem in json.loads(out)["problems"]}
    assert set(reasons) == {"empty.jpg", "<b>page.jpg", "cut.jpg"}
    page = log_in(person("ada", "admin")).get("/problems/").text
    assert all(reason in err and reason in page for reason in reasons.values())
    assert "<b>" not in page
    put(folder / "cut.jpg", photo(1))
    ingest(folder)
    assert set(ids()) == {"good.jpg", "cut.jpg"}


@dataclass
class Fatal:
    """Ends the process that unpickles it, as a decoder's crash would."""

    def __reduce__(self):
        return eval, ("type('Fatal', (), {'open': lambda _: __import__('os')._exit(9)})()",)


def test_a_crash_sets_one_file_aside_until_it_is_retried(folder, monkeypatch):
    fill(folder, "a.jpg", "bad.jpg", "c.jpg")
    original = folder_kind.FOLDERS.original
    with monkeypatch.context() as patch:
        patch.setattr(folder_kind.FOLDERS, "original", lambda file: Fatal() if "bad" in file.path else original(file))
        assert "crashed" in ingest(folder)["problems"][0]["reason"]
    assert set(ingest(folder)) == {"problems"}
    assert set(ids()) == {"a.jpg", "c.jpg"}
    problems.retry(OPERATOR, Source.objects.get())
    assert ingest(folder) == {"added": 1}


def test_names_and_captions_are_searchable_before_any_picture_is_decoded(folder):
    put(folder / "Trips/a.jpg", photo(0, exif=exif({270: "Harbour at dawn"})))
    sources.add_folder(OPERATOR, folder)
    drain(SCANNING)
    drain(DESCRIBING)
    assert words.matches(Scope(), "trips harbour").tolist() == [Image.objects.get(picture="").pk]
    now = progress.Meter().read()
    assert (now.title, now.left, now.bytes_needed) == ("Making thumbnails", 1, disk.BYTES_PER_IMAGE)


def test_the_rate_gives_the_time_left():
    meter = progress.Meter()
    assert [meter.rate(*reading) for reading in [(0, 1000), (10, 950), (11, 2000), (21, 1900)]] == [0, 5, 0, 10]
    assert str(progress.Progress("Indexing", 1200, 10)) == "Indexing · 1,200 to go · 10.0 a second · about 2 min left"


def test_a_folder_is_paused_brought_forward_and_excluded(folder):
    source = sources.add_folder(OPERATOR, fill(folder, "a/1.jpg", "later/2.jpg", "urgent/3.jpg"))
    drain(SCANNING)
    rules.treat(OPERATOR, source, "later", Rule.Treatment.PAUSED)
    rules.treat(OPERATOR, source, "urgent", Rule.Treatment.FIRST)
    drain(SCANNING)
    DESCRIBING.step()
    assert set(ids()) == {"urgent/3.jpg"}
    terminal.finish_indexing()
    known = ids()
    assert set(known) == {"a/1.jpg", "urgent/3.jpg"}
    call_command("sources", "exclude", "photos", "a")
    call_command("sources", "resume", "photos", "later")
    terminal.finish_indexing()
    assert set(ids()) == {"later/2.jpg", "urgent/3.jpg"}
    call_command("sources", "resume", "photos", "a")
    terminal.finish_indexing()
    assert ids()["a/1.jpg"] == known["a/1.jpg"]


def test_the_timer_rescans_a_folder_once_it_is_overdue(folder):
    ingest(fill(folder, "a.jpg"))
    sources.rescan_overdue()
    assert SCANNING.pending() == 0
    Source.objects.update(scanned=timezone.now() - timedelta(minutes=16))
    sources.rescan_overdue()
    assert SCANNING.pending() == 1


def test_indexing_waits_while_the_disk_is_nearly_full(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(disk, "RESERVE", 2**62)
        with pytest.raises(Unavailable, match="nearly full"):
            ingest(fill(folder, "a.jpg"))
    assert DECODING.pending() == 1
    terminal.finish_indexing()
    assert image_at("a.jpg").picture


def test_no_original_is_written_and_no_copy_carries_a_position(folder, person, api):
    put(folder / "a.jpg", photo(0, exif=exif({34853: {1: "N", 2: (1.0, 2.0, 3.0), 3: "E", 4: (4.0, 5.0, 6.0)}})))
    before, admin = fingerprint(folder), api(person("ada", "admin"))
    ingest(folder)
    image, source = image_at("a.jpg"), f"/api/v1/sources/{Source.objects.get().pk}"
    assert image.latitude
    for name in ("thumbnail", "preview"):
        assert not Pillow.open(BytesIO(admin.get(f"/api/v1/images/{image.pk}/{name}/").content)).getexif()
    assert admin.post(f"{source}/rules/", {"treatment": "excluded"}).json()["rules"] == {"": "excluded"}
    terminal.finish_indexing()
    assert admin.post(f"{source}/purge/", {}).json() == {"purged": 1}
    assert (Source.objects.count(), fingerprint(folder)) == (0, before)


def test_a_lost_thumbnail_is_made_again(folder):
    ingest(fill(folder, "a.jpg"))
    jpeg = thumbnails.read(image_at("a.jpg").picture)
    thumbnails.discard(image_at("a.jpg"))
    terminal.finish_indexing()
    assert thumbnails.read(image_at("a.jpg").picture) == jpeg


def test_a_private_folder_is_in_its_collection_from_the_start(folder, tmp_path, vault, person, api, log_in):
    with pytest.raises(NotFound):
        call_command("ingest", str(fill(folder, "a.jpg")), "--collection", "Valut")
    call_command("ingest", str(folder), "--collection", "vault")
    admin = person("ada", "admin")
    log_in(admin).post("/sources/", {"folder": fill(tmp_path / "two", "b.jpg"), "collection": "Vault"})
    api(admin).post("/api/v1/sources/", {"folder": str(fill(tmp_path / "three", "c.jpg")), "collection": "Vault"})
    assert [source.collection for source in Source.objects.all()] == [vault] * 3
    drain(SCANNING)
    curator = person("cat", "curator")
    assert "to go" not in log_in(curator).get("/").text
    terminal.finish_indexing()
    assert (len(ids()), scope_for(curator).images().count()) == (3, 0)


def test_adding_a_folder_never_changes_who_sees_a_known_picture(folder, tmp_path, vault):
    ingest(fill(folder / "private", "a.jpg"), vault)
    with pytest.raises(Conflict, match="who sees"):
        ingest(folder)
    ingest(fill(tmp_path / "open", "inner/b.jpg", first_seed=1))
    with pytest.raises(Conflict, match="already indexed"):
        ingest(tmp_path / "open/inner", vault)
    known = ids()
    ingest(folder, vault)
    assert ids()["private/a.jpg"] == known["a.jpg"]
    assert Source.objects.count() == 2


@pytest.mark.parametrize("url", ["/sources/", "/problems/", "/api/v1/sources/", "/api/v1/problems/"])
def test_sources_are_for_admins(url, person, log_in):
    assert log_in(person("cat", "curator")).get(url).status_code == 403
    assert log_in(person("ada", "admin")).get(url).status_code == 200
