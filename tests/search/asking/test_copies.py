import numpy as np
import pytest
from PIL import Image as Pillow
from PIL import ImageDraw, ImageEnhance

from cbvir.accounts import access
from cbvir.accounts.models import OPERATOR, Collection
from cbvir.library import terminal
from cbvir.library.scope import Scope
from feedback import copies, standing
from feedback.models import Mark, Session
from feedback.votes import NO, SEEN, YES
from search.copies.pixels import are_copies
from tests.library.formats.files import dng, exif, saved
from tests.library.shelves import fill, ids, ingest, put, scene
from tests.support.asking import found, paths
from tests.support.drawings import drawing
from tests.support.searching import SESSIONS, answer, start

RULINGS = "/api/v1/duplicates/rulings/"
LARGE = scene(1, (480, 360))


@pytest.fixture
def folder(library, tmp_path):
    folder = fill(tmp_path / "photos", "x.jpg", "y.jpg", first_seed=7)
    put(folder / "old/small.jpg", saved(LARGE.resize((200, 150)), "JPEG", quality=50))
    put(folder / "large.png", saved(LARGE, "PNG"))
    put(folder / "lighter.png", saved(ImageEnhance.Brightness(LARGE).enhance(1.08), "PNG"))
    ingest(folder)
    return folder


def groups(client):
    listed = client.get("/api/v1/duplicates/").json()["results"]
    return [(group["kind"], [image["path"] for image in group["images"]]) for group in listed]


def stacks(client, **query):
    return {hit["path"]: [copy["path"] for copy in hit["copies"]] for hit in start(client, **query)["page"]}


def rule(client, kind, *names, **more):
    response = client.post(RULINGS, {"kind": kind, "images": [ids()[name] for name in names]} | more)
    assert response.status_code == 201, response.json()
    return f"{RULINGS}{response.json()['id']}/"


def test_a_small_change_or_another_shot_is_no_copy():
    marked = LARGE.copy()
    ImageDraw.Draw(marked).rectangle((200, 200, 212, 212), "white")
    assert are_copies(LARGE, LARGE.resize((121, 90), Pillow.Resampling.BOX))
    for other in (marked, LARGE.crop((12, 9, 480, 360)), LARGE.convert("L").convert("RGB"), LARGE.resize((480, 300))):
        assert not are_copies(LARGE, other)
    assert not any(are_copies(drawing("red circle"), drawing("red circle", seed)) for seed in range(1, 8))


def test_copies_are_stacked_under_the_best_that_the_filters_allow(folder, ann):
    expected = {"large.png": ["old/small.jpg"], "lighter.png": [], "x.jpg": [], "y.jpg": []}
    for query in ({}, {"goal": "target"}, {"palette": [{"colour": "grey"}]}, {"text": "size:>1", "order": "newest"}):
        assert stacks(ann, **query) == expected
    assert start(ann, text="size:>1")["matches"] == 4
    assert stacks(ann, text="folder:old") == {"old/small.jpg": ["large.png"]}
    assert sorted(named := found(ann, text="small.jpg")) == ["lighter.png", "old/small.jpg", "x.jpg", "y.jpg"]
    assert named[0] == "old/small.jpg"
    assert "large.png" not in found(ann, examples=[ids()["old/small.jpg"]])

    marked = np.array([ids()[name] for name in ("large.png", "old/small.jpg", "x.jpg")])
    assert copies.counted_once(marked, np.array([YES, YES, NO])).tolist() == [True, False, True]
    assert copies.counted_once(marked, np.array([SEEN, NO, NO])).tolist() == [False, True, True]


def test_raw_pairs_are_stacked_and_frames_and_edited_files_are_not(folder, ann):
    put(folder / "shot.dng", dng(scene(20, (960, 640))))
    put(folder / "shot.jpg", saved(ImageEnhance.Contrast(scene(20, (960, 640))).enhance(1.3), "JPEG"))
    for second in (1, 2):
        taken = exif({0x8769: {0x9003: f"2020:01:01 10:00:0{second}"}})
        put(folder / f"frame{second}.jpg", saved(scene(30), "JPEG", quality=80 + second, exif=taken))
    put(folder / "old/small.jpg", saved(ImageEnhance.Brightness(LARGE.resize((200, 150))).enhance(0.8), "JPEG"))
    ingest(folder)
    assert {path: others for path, others in stacks(ann).items() if others} == {"shot.jpg": ["shot.dng"]}


def test_keeping_one_hides_the_others_carries_marks_and_can_be_undone(folder, ann, cy):
    ((kind, listed),) = groups(cy)
    assert (kind, sorted(listed[:2]), listed[2:]) == ("near", ["large.png", "lighter.png"], ["old/small.jpg"])
    id_of, files, state = ids(), sorted(folder.rglob("*")), start(ann)
    answer(ann, state, {id_of["lighter.png"]: "yes"})
    before = dict(Mark.objects.values_list("image", "value"))
    assert ann.post(RULINGS, {"kind": "dismissed", "images": list(id_of.values())}).status_code == 403
    assert cy.post(RULINGS, {"kind": "kept", "kept": id_of["x.jpg"], "images": [id_of["y.jpg"]]}).status_code == 400

    ruling = rule(cy, "kept", "large.png", "lighter.png", kept=id_of["old/small.jpg"])
    assert (groups(cy), sorted(found(ann))) == ([], ["old/small.jpg", "x.jpg", "y.jpg"])
    assert sorted(image.path for image in Scope().listed().images()) == ["old/small.jpg", "x.jpg", "y.jpg"]
    assert sorted(stacks(ann, text="size:>1")["old/small.jpg"]) == ["large.png", "lighter.png"]
    assert dict(Mark.objects.values_list("image", "value")) == before | {id_of["old/small.jpg"]: "yes"}
    assert len(standing.replay(Session.objects.get(pk=state["id"]))) == len(before) + 1
    assert (sorted(folder.rglob("*")), ann.get(f"/api/v1/images/{id_of['large.png']}/").status_code) == (files, 200)
    assert (
        cy.post(RULINGS, {"kind": "kept", "kept": id_of["large.png"], "images": [id_of["old/small.jpg"]]}).status_code
        == 409
    )

    assert cy.delete(ruling).status_code == 204
    assert (dict(Mark.objects.values_list("image", "value")), len(groups(cy))) == (before, 1)

    rule(cy, "kept", "large.png", "lighter.png", kept=id_of["old/small.jpg"])
    (folder / "old/small.jpg").unlink()
    put(folder / "old/note.txt", b"Not an empty folder, which could be an unmounted share.")
    ingest(folder)
    assert Scope().listed().images().count() == 4
    assert len(found(ann)) == 3


def test_a_dismissed_group_stays_dismissed(folder, ann, cy):
    rule(cy, "dismissed", "large.png", "lighter.png", "old/small.jpg")
    put(folder / "old/small.jpg", saved(LARGE.resize((200, 150)), "JPEG", quality=70))
    ingest(folder)
    assert (groups(cy), stacks(ann)["large.png"]) == ([], ["old/small.jpg"])

    ruling = rule(cy, "different", "large.png", "lighter.png", "old/small.jpg")
    put(folder / "old/small.jpg", saved(LARGE.resize((200, 150)), "JPEG", quality=60))
    ingest(folder)
    assert (groups(cy), len(found(ann))) == ([], 5)
    cy.delete(ruling)
    terminal.finish_indexing()
    assert len(found(ann)) == 4


def test_a_copy_in_a_hidden_collection_neither_shows_nor_hides(folder, tmp_path, ann, cy, person, api):
    vault = access.save_collection(OPERATOR, Collection(), name="Vault", is_open=False)
    ingest(put(tmp_path / "vault/secret.png", saved(scene(7, (480, 360)), "PNG")).parent, vault)
    state, root = start(ann), api(person("root", "admin"))
    answer(ann, state, {ids()["x.jpg"]: "yes"})
    assert (stacks(root)["secret.png"], stacks(ann)["x.jpg"], len(groups(cy))) == (["x.jpg"], [], 1)

    ruling = rule(root, "kept", "x.jpg", kept=ids()["secret.png"])
    assert "x.jpg" in paths(start(ann))
    assert ids()["secret.png"] not in [m["image"] for m in ann.get(f"{SESSIONS}{state['id']}/marks/").json()["results"]]
    assert (cy.get(RULINGS).json()["count"], cy.delete(ruling).status_code) == (0, 404)
