import csv
import hashlib
import io
import json
import shutil
import subprocess
from pathlib import PurePosixPath, PureWindowsPath

import networkx as nx
import pytest
from django.core.management import call_command
from hypothesis import example, given
from hypothesis import strategies as st

from cbvir import file_names
from cbvir.accounts.models import OPERATOR
from cbvir.errors import Invalid
from cbvir.library.formats.metadata import xmp
from cbvir.library.models import Image, Location, Source
from feedback.exchange.importing import import_file
from taxonomy import backlog, decisions
from taxonomy.exchange import delivery, exporting, releases
from taxonomy.exchange.records import File
from taxonomy.models import Membership
from taxonomy.pipeline import run
from tests.support.categories import categories
from tests.support.rows import add_images, add_subjects, subject_vectors

FROZEN = [kind for kind in exporting.FORMATS if kind != "votes"]


class Shelf:
    """Animals > =1+1 > <b>x</b> holds a.jpg, Animals holds b.cr2 too, and the proposed Boats holds c.jpg."""

    def __init__(self, folder, curator):
        self.folder, names = folder, ["cats/a.jpg", "cats/b.cr2", "c.jpg", "d.jpg"]
        self.a, self.b, self.c, self.d = ids = add_images(subject_vectors(0, 4), names)
        Source.objects.update(root=str(folder))
        (folder / "cats").mkdir(parents=True)
        for image, name in zip(ids, names, strict=True):
            (folder / name).write_text(name)
            Image.objects.filter(pk=image).update(checksum=hashlib.sha256(name.encode()).hexdigest())
        Image.objects.filter(pk=self.a).update(caption="Tom & <i>Jerry</i>", keywords=["Places|Rome"])
        Image.objects.filter(pk=self.b).update(format="RAW")
        self.animals = decisions.create(curator, "Animals", images=[self.b]).pk
        self.sum = decisions.create(curator, "=1+1", parents=[self.animals]).pk
        self.bold = decisions.create(curator, "<b>x</b>", parents=[self.sum], images=[self.a]).pk
        self.boats = decisions.create(curator, "Boats", images=[self.c]).pk
        decisions.edit(curator, self.boats, status="proposed")
        Membership.objects.create(
            category_id=self.animals, image_id=self.d, confidence=0.7, origin=Membership.Origin.PREDICTED
        )


@pytest.fixture
def shelf(tmp_path, curator):
    return Shelf(tmp_path / "pictures", curator)


def test_json_and_graphml_hold_the_hierarchy_with_names_as_text(shelf, export):
    found = {c["name"]: (c["parents"], c["images"]) for c in json.loads(export("json"))["categories"]}
    assert found["=1+1"] == ([shelf.animals], ["cats/a.jpg"])
    assert found["Animals"] == ([], ["cats/a.jpg", "cats/b.cr2", "d.jpg"])
    graph = nx.relabel_nodes(raw := nx.parse_graphml(export("graphml").decode()), dict(raw.nodes("label")))
    assert set(graph.edges) == {("Animals", "=1+1"), ("=1+1", "<b>x</b>")}
    assert dict(graph.nodes("images")) == {"Animals": 3, "=1+1": 1, "<b>x</b>": 1, "Boats": 1}


def test_the_children_of_a_category_that_is_left_out_move_up(shelf, export):
    found = json.loads(export("json", categories=[shelf.animals, shelf.bold], predicted=False))["categories"]
    assert {c["id"]: (c["parents"], len(c["images"])) for c in found} == {
        shelf.animals: ([], 2),
        shelf.bold: ([shelf.animals], 1),
    }


def test_a_formula_in_a_table_is_guarded(shelf, table):
    (row,) = table("memberships", categories=[shelf.sum])
    assert (row["category"], row["source"], row["path"], row["inherited"]) == ("'=1+1", "pictures", "cats/a.jpg", "yes")
    assert row["checksum"] == hashlib.sha256(b"cats/a.jpg").hexdigest()


@pytest.fixture
def marked(library):
    """Three people agree on ten cats and ten others, and leave the rest of the cats to prediction."""
    cats, others, *_ = add_subjects(4, 20)
    rows = [f"{user},Cats,{image},yes," for user in ("ann", "bea", "cyd") for image in cats[:10]]
    rows += [f"{user},Cats,{image},no," for user in ("ann", "bea", "cyd") for image in others[:10]]
    rows += [f"ann,Cats,{others[10]},unsure,", f"ann,Cats,{others[11]},seen,", f"ann,Cats,{others[12]},no,private"]
    record("\n".join(rows))
    return cats, others


def record(rows):
    import_file(OPERATOR, io.BytesIO(f"user,label,image,mark,kind\n{rows}".encode()), create_users=True)
    categories()


def test_memberships_tell_four_states_apart(marked, table, curator):
    cats, others = marked
    decisions.rule(curator, categories()[0]["id"], remove=[cats[0]])
    run.finish()
    states = {int(row["image_id"]): (row["state"], row["origin"]) for row in table("memberships")}
    assert states[cats[0]] == ("no", "curator")
    assert states[cats[1]] == ("confirmed", "voted")
    assert ("predicted", "predicted") in {states.get(image) for image in cats[10:]}
    assert [states.get(image) for image in others[9:13]] == [("no", "voted"), ("unsure", "voted"), None, None]


def test_votes_hold_each_yes_and_no_once_and_nothing_private(marked, table, export):
    cats, others = marked
    votes = table("votes")
    expected = [(image, "yes") for image in cats[:10]] + [(image, "no") for image in others[:10]]
    assert sorted((int(vote["image_id"]), vote["label"]) for vote in votes) == sorted(expected * 3)
    assert len({(vote["task"], vote["worker"]) for vote in votes}) == 60
    assert {vote["worker"] for vote in votes}.isdisjoint({"ann", "bea", "cyd"})


def test_identifiers_and_pseudonyms_outlast_the_secret_key(marked, export, settings):
    before = (export("turtle"), export("votes"))
    settings.SECRET_KEY = "another"
    assert (export("turtle"), export("votes")) == before


def test_one_of_votes_are_labelled_by_their_choice(library, table):
    cats, dogs = add_subjects(2, 10)
    choices = [(user, "Cat", i) for user in ("ann", "bea") for i in cats] + [("ann", "=1+1", i) for i in dogs]
    record(
        "\n".join(f"{user},{label},{image},yes,one-of" for user, label, image in [*choices, ("cyd", "=1+1", cats[0])])
    )
    votes = table("votes")
    assert len({vote["question"] for vote in votes}) == 1
    assert sorted(vote["label"] for vote in votes if vote["task"].endswith(f":{cats[0]}")) == ["'=1+1", "Cat", "Cat"]


def test_a_data_set_has_each_original_in_its_most_specific_class(shelf, unzipped):
    files = unzipped("dataset")
    index = list(csv.DictReader(io.StringIO(files.pop("images.csv").decode())))
    assert files == {
        f"_b_x__b_/{shelf.a}_a.jpg": b"cats/a.jpg",
        f"Animals/{shelf.b}_b.cr2": b"cats/b.cr2",
        f"Boats/{shelf.c}_c.jpg": b"c.jpg",
    }
    assert {row["file"]: row["category"] for row in index}[f"_b_x__b_/{shelf.a}_a.jpg"] == "<b>x</b>"
    assert f"Animals/{shelf.d}_d.jpg" in unzipped("dataset", min_confidence=0.6)
    assert f"Animals/{shelf.a}_a.jpg" in unzipped("dataset", categories=[shelf.animals])


def test_an_original_that_is_gone_or_changed_is_listed_and_not_copied(shelf, unzipped):
    (shelf.folder / "c.jpg").unlink()
    (shelf.folder / "cats/a.jpg").write_text("another picture")
    files = unzipped("dataset")
    assert [row["path"] for row in csv.DictReader(io.StringIO(files["left-out.csv"].decode()))] == [
        "cats/a.jpg",
        "c.jpg",
    ]
    assert len(files) == 3


@given(st.lists(st.text()))
@example(["..", ".", "", "../../x", "/etc", "C:\\x", "nul", "COM1.txt", "a", "A", "a.", "a (2)", "é", "e\u0301"])
@example(["猫" * 200, "猫" * 199, "a\0b", "a\nb", "\u202egpj.exe", "images.csv"])
def test_any_names_become_different_folders_of_one_level(texts):
    names = list(map(file_names.Names("images.csv").take, texts))
    assert len({name.casefold() for name in [*names, "images.csv"]}) == len(texts) + 1
    for name in names:
        assert PurePosixPath(name).parts == PureWindowsPath(name).parts == (name,)
        assert not name.startswith(".")
        assert not name.endswith((".", " "))
        assert name.upper().partition(".")[0] not in ("NUL", "COM1")
        assert name.isprintable()
        assert len(name.encode()) < 255


def test_sidecars_hold_only_confirmed_members_of_approved_categories_by_default(shelf, unzipped):
    files = unzipped("xmp")
    assert set(files) == {"pictures/cats/a.jpg.xmp", "pictures/cats/b.cr2.xmp", "pictures/cats/b.xmp"}
    assert xmp.read(files["pictures/cats/a.jpg.xmp"]).caption == "Tom & <i>Jerry</i>"
    assert set(unzipped("xmp", proposed=True)) - set(files) == {"pictures/c.jpg.xmp"}
    assert set(unzipped("xmp", predicted=True)) - set(files) == {"pictures/d.jpg.xmp"}


def exiftool(*words):
    return subprocess.run([shutil.which("exiftool"), *map(str, words)], capture_output=True, check=True).stdout


@pytest.mark.server
def test_exiftool_reads_the_keywords_back_and_copies_them_into_another_sidecar(shelf, curator, tmp_path):
    decisions.create(curator, "AC/DC | Crème", images=[shelf.a])
    Image.objects.filter(pk=shelf.a).update(rating=4, taken="1923-05-00T00:00:00")
    delivery.into_folder(exporting.prepare(curator, "xmp").files(), tmp_path / "out")
    (tags,) = json.loads(exiftool("-json", "-validate", ours := tmp_path / "out/pictures/cats/a.jpg.xmp", "-all"))
    assert tags["HierarchicalSubject"] == ["AC/DC ¦ Crème", "Animals|=1+1|<b>x</b>", "Places|Rome"]
    assert tags["TagsList"] == ["AC∕DC ¦ Crème", "Animals/=1+1/<b>x<∕b>", "Places/Rome"]
    assert set(tags["Subject"]) == {"AC/DC ¦ Crème", "Animals", "=1+1", "<b>x</b>", "Places", "Rome"}
    assert (tags["Description"], tags["Validate"]) == ("Tom & <i>Jerry</i>", "OK")
    assert (tags["Rating"], tags["DateCreated"]) == (4, "1923:05")

    exiftool("-XMP-crs:Exposure2012=1.5", theirs := tmp_path / "theirs.xmp")
    exiftool("-tagsFromFile", ours, "-Subject", "-HierarchicalSubject", "-TagsList", theirs)
    (merged,) = json.loads(exiftool("-json", theirs))
    assert (merged["Exposure2012"], merged["HierarchicalSubject"]) == (1.5, tags["HierarchicalSubject"])


def test_nothing_is_written_into_a_source_the_home_or_a_used_folder(shelf, curator, tmp_path, settings):
    (tmp_path / "link").symlink_to(shelf.folder)
    (tmp_path / "used").mkdir()
    (tmp_path / "used/mine.txt").touch()
    before = sorted(tmp_path.rglob("*"))
    folders = ["pictures", "pictures/new", "link/new", "new/../pictures/cats", ".", "used", "used/mine.txt"]
    for folder in [*folders, settings.HOME / "new"]:
        with pytest.raises(Invalid):
            delivery.into_folder(exporting.prepare(curator, "xmp").files(), tmp_path / folder)
    assert sorted(tmp_path.rglob("*")) == before


def test_a_failed_export_leaves_its_folder_empty(library, tmp_path):
    with pytest.raises(Invalid, match="cannot be written"):
        delivery.into_folder((File(name, io.BytesIO(b"x")) for name in ("a/1", "b", "a/1")), tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_neither_an_export_nor_a_release_leaves_out_marks_that_the_worker_has_not_seen(
    shelf, api, curator, upload, monkeypatch, capsys
):
    monkeypatch.setattr(backlog, "LONGEST_WAIT_SECONDS", 0)
    upload("marks.csv", f"user,label,image,saved\ncora,Late,{shelf.d},yes\n", "feedback")
    client = api(curator)
    assert client.get("/api/v1/exports/json/").status_code == 503
    assert client.post("/api/v1/releases/", {"name": "1"}).status_code == 503
    call_command("taxonomy", "export")
    assert "Late" in capsys.readouterr().out
    assert client.post("/api/v1/releases/", {"name": "1"}).status_code == 201


def test_a_release_exports_the_same_whatever_happens_later(shelf, export, api, curator):
    decisions.rule(curator, shelf.bold, remove=[shelf.d])
    assert api(curator).post("/api/v1/releases/", {"name": "Été/1"}).status_code == 201
    first = {kind: export(kind, release="Été/1") for kind in FROZEN}
    assert all(first[kind] == export(kind) for kind in ("json", "graphml", "memberships", "dataset", "xmp"))

    decisions.edit(curator, shelf.bold, name="Cats", parents=[])
    decisions.edit(curator, shelf.animals, status="deleted")
    Source.objects.update(name="renamed")
    Image.objects.update(caption="Changed")
    (shelf.folder / "c.jpg").rename(shelf.folder / "moved.jpg")
    Location.objects.filter(image=shelf.c).update(path="moved.jpg")
    Location.objects.filter(image=shelf.d).delete()
    Image.objects.filter(pk=shelf.d).update(state=Image.State.PURGED)
    assert {kind: export(kind, release="ete/1") for kind in FROZEN} == first
    assert export("json") != first["json"]
    assert api(curator).post("/api/v1/releases/", {"name": "ETE/1"}).status_code == 409
    assert [row["name"] for row in api(curator).get("/api/v1/releases/").json()["results"]] == ["Été/1"]


def test_a_deleted_release_leaves_no_file_and_the_others_stay(
    shelf, export, curator, settings, django_capture_on_commit_callbacks
):
    kept, _ = (releases.create(curator, name) for name in ("1", "2"))
    with pytest.raises(Invalid, match="--yes"):
        call_command("taxonomy", "delete-release", "2")
    with django_capture_on_commit_callbacks(execute=True):
        call_command("taxonomy", "delete-release", "2", "--yes")
    assert list(releases.listed(curator)) == [kept]
    assert list(settings.MEDIA_ROOT.glob("releases/*")) == [settings.MEDIA_ROOT / kept.file.name]
    assert export("json", release="1") == export("json")


def test_no_export_names_a_hidden_picture_or_a_category_of_only_those(shelf, export, curator, close, api, person):
    (secret,) = add_images(subject_vectors(1, 1), ["secret.jpg"], source="secret")
    decisions.create(curator, "secret plans", images=[secret])
    decisions.rule(curator, shelf.animals, add=[secret])
    record("\n".join(f"{user},Animals,{secret},yes," for user in ("ann", "bea", "cyd")))
    releases.create(curator, "1")
    assert [kind for kind in exporting.FORMATS if b"secret" not in export(kind)] == []

    close("secret")
    assert [kind for kind in exporting.FORMATS if b"secret" in export(kind)] == []
    Location.objects.filter(image=secret).delete()
    assert [kind for kind in FROZEN if b"secret" in export(kind, release="1")] == []
    assert b"cats/a.jpg" in export("json", release="1")
    assert b"secret.jpg" in export("json", api(person("ada", "admin")), release="1")


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("pdf/", 400),
        ("xmp/?to=out", 400),
        ("json/?min_confidence=nan", 400),
        ("json/?min_confidence=90", 400),
        ("json/?categories=999", 400),
        ("json/?proposed=perhaps", 400),
        ("json/?release=%00", 400),
        ("votes/?release=1", 400),
        ("json/?release=1", 404),
    ],
)
def test_a_bad_request_for_an_export_is_refused(api, curator, address, status):
    assert api(curator).get(f"/api/v1/exports/{address}").status_code == status
