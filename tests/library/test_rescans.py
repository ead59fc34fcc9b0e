"""Nothing that happens on disk loses people's work, or gives it to another picture."""

import os
import random
import shutil
import unicodedata
from io import BytesIO

import pytest
from PIL import Image as Pillow

from cbvir.accounts.models import OPERATOR
from cbvir.library import problems, reading, sources
from cbvir.library.models import Image, Source
from search.models import Vector
from tests.library.formats.files import exif, saved, with_segment
from tests.library.formats.test_metadata import xmp
from tests.library.shelves import fill, ids, image_at, indexed, ingest, mark_all, marks, photo, put, scene


def with_keyword(jpeg, keyword):
    return with_segment(jpeg, 0xFFE1, b"http://ns.adobe.com/xap/1.0/\0" + xmp(dc_subject=[keyword]))


def brightened(jpeg, by=6):
    return saved(Pillow.open(BytesIO(jpeg)).point(lambda level: level + by), "JPEG", quality=92)


def test_a_rescan_opens_only_what_changed(folder, monkeypatch):
    ingest(fill(folder, "a.jpg", "b.jpg", "c.jpg"))
    opened, submit = set(), reading.INGEST.submit
    monkeypatch.setattr(reading.INGEST, "submit", lambda read, f, *more: opened.add(f.name) or submit(read, f, *more))
    assert (ingest(folder), opened) == ({}, set())
    put(folder / "b.xmp", xmp(dc_subject=["boat"]))
    assert (ingest(folder), opened) == ({"updated": 1}, {"b.jpg"})
    assert image_at("b.jpg").keywords == ["boat"]


def test_moves_renames_and_swaps_keep_the_id(folder):
    composed, decomposed = (unicodedata.normalize(form, "é.jpg") for form in ("NFC", "NFD"))
    moves = {"a.jpg": "deep/er/z.jpg", "b.jpg": "B.JPG", composed: decomposed, "x.jpg": "y.jpg", "y.jpg": "x.jpg"}
    ingest(fill(folder, *moves))
    before = ids()
    for old, new in [("x.jpg", "spare"), *list(moves.items())[:3], ("y.jpg", "x.jpg"), ("spare", "y.jpg")]:
        os.renames(folder / old, folder / new)
    assert ingest(folder) == {"moved": 5}
    assert ids() == {new: before[old] for old, new in moves.items()}


def test_an_edit_keeps_the_id_and_another_picture_of_the_same_name_does_not(folder):
    ingest(fill(folder, "keyworded.jpg", "retouched.jpg", "turned.jpg", "replaced.jpg"))
    before, vector = ids(), Vector.objects.filter(recipe__kind="model", image=ids()["turned.jpg"]).values_list("data")
    upright = vector.get()
    (folder / "keyworded.jpg").unlink()
    put(folder / "renamed too.jpg", with_keyword(photo(0), "boat"))
    put(folder / "retouched.jpg", brightened(photo(1)))
    put(folder / "turned.jpg", photo(2, exif=exif({274: 6})))
    put(folder / "replaced.jpg", photo(9))
    assert ingest(folder) == {"added": 1, "updated": 3, "moved": 1, "missing": 1}
    assert (image_at("renamed too.jpg").pk, image_at("renamed too.jpg").keywords) == (before["keyworded.jpg"], ["boat"])
    assert [ids()[name] == before[name] for name in ("retouched.jpg", "turned.jpg", "replaced.jpg")] == [1, 1, 0]
    assert vector.get() != upright


def test_a_copy_is_an_image_of_its_own(folder):
    ingest(fill(folder, "b.jpg"))
    original = ids()["b.jpg"]
    shutil.copy(folder / "b.jpg", folder / "a.jpg")
    assert (ingest(folder), ids()["b.jpg"]) == ({"added": 1}, original)


def test_a_file_that_moves_is_not_taken_for_its_long_deleted_copy(folder):
    for name in ("old/b.jpg", "a.jpg"):
        put(folder / name, photo(0))
    ingest(folder)
    kept = ids()["a.jpg"]
    (folder / "old/b.jpg").unlink()
    ingest(folder)
    (folder / "a.jpg").rename(folder / "b.jpg")
    assert (ingest(folder), ids()) == ({"moved": 1}, {"b.jpg": kept})


def test_a_whole_folder_moves_and_so_does_a_file_between_sources(folder, tmp_path):
    ingest(fill(folder, "a.jpg", "b/c.jpg", "d.jpg"))
    before = ids()
    moved = folder.rename(tmp_path / "elsewhere")
    assert ingest(moved) == {}
    assert Source.objects.get().root == str(moved)
    os.renames(moved / "a.jpg", tmp_path / "second/a.jpg")
    assert ingest(tmp_path / "second") == {"moved": 1}
    assert ids() == before


@pytest.mark.parametrize("part", ["", "share"])
@pytest.mark.parametrize("trouble", ["empty", "no folder"])
def test_a_share_that_is_away_changes_nothing_and_says_so(folder, tmp_path, part, trouble, monkeypatch):
    ingest(fill(folder, "a.jpg", "share/b.jpg", "share/c.jpg"))
    before, share, scandir = ids(), folder / part, os.scandir
    share.rename(tmp_path / "unmounted")
    share.mkdir()
    with monkeypatch.context() as patch:
        if trouble == "no folder":  # permissions would not stop root
            patch.setattr(os, "scandir", lambda path: scandir(tmp_path / "nothing" if path == share else path))
        report = ingest(folder)
    assert (set(report), ids()) == ({"problems"}, before)
    assert report["problems"][0]["path"] == (part or ".")
    assert "Nothing in it was changed" in report["problems"][0]["reason"]
    share.rmdir()
    (tmp_path / "unmounted").rename(share)
    assert (ingest(folder), ids()) == ({}, before)


def test_an_admin_can_confirm_that_an_empty_folder_was_emptied(folder):
    ingest(fill(folder, "a.jpg", "b.jpg"))
    for file in folder.iterdir():
        file.unlink()
    source = Source.objects.get()
    assert indexed(lambda: sources.rescan(OPERATOR, source, trust_empty=True) or source) == {"missing": 2}


def test_a_deleted_file_is_hidden_and_comes_back_whole_unless_it_was_purged(folder, person, api):
    ingest(fill(folder, "a.jpg", "b.jpg"))
    mark_all(client := api(person("ann")))
    before, marked = ids(), marks()
    (folder / "a.jpg").unlink()
    assert ingest(folder) == {"missing": 1}
    assert client.get(f"/api/v1/images/{before['a.jpg']}/thumbnail/").status_code == 404
    assert ingest(fill(folder, "a.jpg")) == {"returned": 1}
    assert (ids(), marks()) == (before, marked)
    (folder / "a.jpg").unlink()
    ingest(folder)
    assert problems.purge(OPERATOR, Source.objects.get()) == 1
    assert ingest(fill(folder, "a.jpg")) == {"added": 1}


class Disk:
    """Does things to a folder, and remembers which picture, and which retouching of it, each file holds."""

    def __init__(self, folder, seed):
        self.folder, self.random, self.bin = folder, random.Random(seed), []
        self.files = {f"{number % 2}/{number}.jpg": (number, 0) for number in range(6)}
        self.pictures = len(self.files)
        fill(folder, *self.files)
        for inner in "012":  # an empty folder would count as unmounted
            put(folder / inner / "notes.txt", b"notes")

    def free_name(self):
        names = [f"{inner}/{number}.jpg" for inner in "012" for number in range(12)]
        return self.random.choice([name for name in names if name not in self.files])

    def write(self, name, content, picture):
        put(self.folder / name, content)
        self.files[name] = picture

    def take(self, name):
        content = (self.folder / name).read_bytes()
        (self.folder / name).unlink()
        return content, self.files.pop(name)

    def do_something(self):
        name, other = self.random.sample(sorted(self.files), 2)
        match self.random.choice(["move", "copy", "swap", "keyword", "replace", "delete", "delete", "restore"]):
            case "move":
                self.write(self.free_name(), *self.take(name))
            case "copy":
                self.write(self.free_name(), (self.folder / name).read_bytes(), self.files[name])
            case "swap":
                first, second = self.take(name), self.take(other)
                self.write(name, *second)
                self.write(other, *first)
            case "keyword":
                content, picture = self.take(name)
                self.write(name, with_keyword(content, f"k{self.random.random()}"), picture)
            case "replace":
                self.bin.append((name, *self.take(name)))
                self.pictures += 1
                self.write(name, saved(scene(self.pictures), "JPEG"), (self.pictures, 0))
            case "delete" if len(self.files) > 3:
                self.bin.append((name, *self.take(name)))
            case _ if self.bin:
                old_name, *file = self.bin.pop(self.random.randrange(len(self.bin)))
                self.write(self.free_name() if old_name in self.files else old_name, *file)

    def retouch(self, turn):
        """Differently each turn. The very bytes of a deleted file would rightly bring its image back."""
        content, (picture, _) = self.take(name := self.random.choice(sorted(self.files)))
        self.write(name, brightened(content, turn), (picture, turn))


@pytest.mark.parametrize("seed", range(3))
def test_whatever_happens_on_disk_no_mark_is_lost_or_goes_to_another_picture(folder, person, api, seed):
    disk, client = Disk(folder, seed), api(person("ann"))
    shown = {}  # by image: the picture and version that it last showed
    ingest(folder)
    for turn in range(12):
        mark_all(client)
        before, marked, files = ids(), marks(), dict(disk.files)
        shown |= {before[name]: picture for name, picture in files.items()}
        if turn % 4 == 3:
            disk.retouch(turn)
        else:
            for _ in range(disk.random.randint(1, 5)):
                disk.do_something()
        ingest(folder)
        after = ids()

        assert marks() == marked
        assert set(after) == set(disk.files)
        assert len(after) == Image.objects.filter(state="present").count()
        assert all(shown[pk][0] == disk.files[name][0] for name, pk in after.items() if pk in shown)
        # No picture starts afresh while its marks lie with a hidden image.
        afresh = {disk.files[name] for name, pk in after.items() if pk not in shown}
        assert afresh.isdisjoint(shown[pk] for pk in set(shown) - set(after.values()))
        if turn % 4 == 3:
            assert after == before
