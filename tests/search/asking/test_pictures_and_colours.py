import json

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from PIL import Image as Pillow

from cbvir.accounts import access, people
from cbvir.accounts.models import OPERATOR, Collection, User
from cbvir.library import terminal
from cbvir.library.models import Image, Source
from cbvir.models import Event
from feedback.models import Mark, Session, Upload
from search import recipes
from search.asking.editing import Edits
from search.models import Regions
from search.regions import building, windows
from tests.library.formats.files import QUARTERS, quarters, saved
from tests.library.shelves import fill, ingest, scene
from tests.support.asking import BADGE_BOX, BLUE, GREEN, SIZE, badge, bands, found, gallery, hiding, paths
from tests.support.searching import SESSIONS, answer, ids_of, start
from tests.support.tiny_model import write_tiny_model


@pytest.fixture
def ids(library, tmp_path):
    return gallery(tmp_path / "photos")


def send(client, data):
    return client.post("/api/v1/examples/", {"file": SimpleUploadedFile("mine.png", data)}, format="multipart")


def upload(client, picture):
    return send(client, saved(picture, "PNG")).json()["id"]


def test_edits_do_what_they_say():
    def corner(**edits):
        return Edits(**edits).applied_to(quarters()).getpixel((2, 2))

    top_left, top_right, bottom_left, _ = map(tuple, QUARTERS)
    assert (corner(), corner(box=[0.5, 0, 1, 1]), corner(rotate=90)) == (top_left, top_right, bottom_left)
    assert np.allclose(corner(brightness=0.5), np.divide(top_left, 2), atol=1)
    assert len(set(corner(saturation=0))) == 1
    assert np.allclose(
        Edits(hue=120).applied_to(Pillow.new("RGB", (4, 4), "red")).getpixel((0, 0)), (0, 255, 0), atol=6
    )
    blurred, plain, sharp = (
        np.abs(np.diff(np.asarray(Edits(**edits).applied_to(scene(0)), float), axis=0)).max()
        for edits in ({"blur": 3}, {}, {"sharpen": 5})
    )
    assert blurred < plain < sharp


def test_each_window_covers_its_own_area_of_patches():
    areas = (windows.BOXES[:, 2:] - windows.BOXES[:, :2]).prod(axis=1)
    assert np.allclose(windows.coverage(14).sum(axis=1), 196 * areas, atol=1e-3)
    assert np.flatnonzero(windows.coverage(4)[3]).tolist() == [2, 3, 6, 7]  # the top right quarter


def test_examples_that_are_uploaded_negative_turned_or_recoloured(ids, ann):
    mine = {"upload": upload(ann, scene(3, SIZE))}
    assert found(ann, pictures=[mine])[0] == "b/3.png"
    assert Image.objects.count() == len(ids)

    blue_and_green, unwanted = [{"colour": "blue"}, {"colour": "green"}], upload(ann, bands(BLUE, GREEN))
    assert set(found(ann, palette=blue_and_green)[:2]) == {"a/meadow.png", "a/upside.png"}
    rest = found(ann, palette=blue_and_green, pictures=[{"upload": unwanted, "use": "unlike"}])
    assert rest[-1] == "a/meadow.png"

    mirrored = [{"upload": upload(ann, scene(5, SIZE).transpose(Pillow.Transpose.TRANSVERSE))}]
    recoloured = [{"upload": upload(ann, Edits(hue=120).applied_to(badge()))}]
    for pictures, ignored, right in ((mirrored, "turns", "b/5.png"), (recoloured, "colour", "a/badge.png")):
        heeding, ignoring = (start(ann, pictures=pictures, ignore=ignore)["page"] for ignore in ([], [ignored]))
        assert ignoring[0]["path"] == right
        assert ignoring[0]["score"] > next(hit["score"] for hit in heeding if hit["path"] == right)
    assert found(ann, examples=[ids["a/meadow.png"]], ignore=["turns"])[0] == "a/upside.png"


def test_colours_combine_with_filters_and_marks_and_pages_never_repeat(ids, ann):
    assert found(ann, layout=[["blue"], ["green"]])[0] == "a/meadow.png"
    assert found(ann, layout=[[None], ["blue"]])[0] == "a/upside.png"
    assert found(ann, palette=[{"colour": "red", "share": 0.75}, {"colour": "yellow"}])[0] == "a/mostly.png"
    assert found(ann, palette=[{"colour": "red", "share": 0.25}, {"colour": "yellow"}])[0] == "a/little.png"
    assert [path[0] for path in found(ann, palette=[{"colour": "red"}], text="folder:b", page_size=9)] == ["b"] * 9

    state, shown = start(ann, palette=[{"colour": "#4678c8"}], page_size=5), []
    while state["page"]:
        assert len(state["page"]) == min(5, len(ids) - len(shown))
        shown += paths(state)
        state = answer(ann, state, {ids_of(state)[0]: "yes", ids_of(state)[-1]: "no"})
    assert sorted(shown) == sorted(ids)


def test_the_index_of_regions_follows_its_switch_the_files_and_the_model(ids, ann, person, api, tmp_path):
    region, url = [{"image": ids["a/badge.png"], "use": "region"}], f"/api/v1/regions/{Collection.objects.get().pk}/"
    assert "not in the index" in start(ann, pictures=region)["notice"]
    assert ann.put(url, {"on": True}).status_code == 403
    assert api(person("root", "admin")).put(url, {"on": True}).status_code == 204
    terminal.finish_indexing()
    state = start(ann, pictures=region, page_size=4)
    assert (paths(state)[0], state["notice"]) == ("a/hiding.png", "")
    assert np.allclose(state["page"][0]["box"], BADGE_BOX, atol=0.15)
    assert len(answer(ann, state, {ids_of(state)[0]: "yes", ids_of(state)[1]: "no"})["page"]) == 4

    ingest(fill(tmp_path / "photos", "late.jpg", first_seed=50))
    recipes.use_model(OPERATOR, str(write_tiny_model(tmp_path / "model", seed=1)))
    terminal.finish_indexing()
    assert building.states(OPERATOR)[0]["indexed"] == len(ids) + 1
    access.save_collection(OPERATOR, Collection(), name="Other", sources=[Source.objects.get().pk])
    assert not Regions.objects.exists()
    assert start(ann, pictures=region)["page"][0]["box"] is None


def test_a_bad_picture_or_colour_is_refused_and_an_upload_is_its_owners_alone(ids, ann, cy):
    image, theirs = ids["b/0.png"], upload(cy, badge())
    assert ann.get(f"/api/v1/examples/{theirs}/").status_code == 404
    assert "mine.png" in send(ann, b"not a picture").json()["error"]["message"]
    for body, cause in [
        ({"pictures": [{"upload": theirs}]}, "no upload"),
        ({"pictures": [{"url": "x"}]}, "no field"),
        ({"pictures": [{}]}, "either"),
        ({"pictures": [{"image": 10**9}]}, "no image"),
        ({"pictures": [{"image": image, "box": [0.5, 0, 0.5, 1]}]}, "holds nothing"),
        ({"pictures": [{"image": image, "blur": "nan"}]}, "blur"),
        ({"pictures": [{"image": image}] * 4, "ignore": ["turns", "colour"]}, "at most"),
        ({"palette": [{"colour": "puce"}]}, "#3366cc"),
        ({"palette": [{"colour": "red", "share": 0.7}] * 2}, "add up"),
        ({"layout": [[None]]}, "no colour"),
        ({"layout": [["red"] * 33]}, "32"),
    ]:
        response = ann.post(SESSIONS, body)
        assert (response.status_code // 100, cause in response.json()["error"]["message"]) == (4, True), body
    assert not Session.objects.exists()


def test_the_command_asks_as_a_search_does(ids, ann, tmp_path, capsys):
    def run(*words):
        call_command("search", *map(str, words), "--json")
        out, err = capsys.readouterr()
        assert f"{len(ids)} of {len(ids)} images are indexed" in err
        return json.loads(out)

    hits = run("folder:a", "--layout", "blue/green", "--colour", "blue=50")
    same = found(ann, text="folder:a", layout=[["blue"], ["green"]], palette=[{"colour": "blue", "share": 0.5}])
    assert [hit["path"] for hit in hits] == same
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    assert run("--image", tmp_path / "photos/a/meadow.png", "--rotate", 180)[0]["path"] == "a/upside.png"
    assert run("tent.png", "--limit", 1)[0]["path"] == "a/tent.png"
    assert run("folder:b", "--facets")["matches"] == 16
    call_command("search", "folder:b", "--facets")
    assert "orientation\t" in capsys.readouterr().out

    file, number = tmp_path / "photos/a/hiding.png", upload(ann, hiding())
    edits = {"brightness": 1.2, "saturation": 0.5, "hue": 40, "blur": 1, "sharpen": 2}
    box = ",".join(map(str, BADGE_BOX))
    for options, picture, more in [
        (["--image", file, *(f"--{name}={amount}" for name, amount in edits.items())], edits, {}),
        (["--image", file, "--ignore", "turns", "--ignore", "colour"], {}, {"ignore": ["turns", "colour"]}),
        (["--image", file, "--region", "--box", box], {"use": "region", "box": BADGE_BOX}, {}),
        (["--like", ids["b/1.png"], "--unlike", file], {"use": "unlike"}, {"examples": [ids["b/1.png"]]}),
        (["--sketch", file], {"use": "sketch"}, {}),
        (["--painting", file], {"use": "painting"}, {}),
    ]:
        same = found(ann, pictures=[{"upload": number} | picture], **more)
        assert [hit["path"] for hit in run(*options)][:5] == same[:5], options


def test_erasing_a_person_takes_what_they_asked_and_leaves_what_they_taught(ids, ann):
    for private in (True, False):
        state = start(ann, text="my secret", private=private, pictures=[{"upload": upload(ann, badge())}], page_size=1)
        answer(ann, state, {ids_of(state)[0]: "yes"})
    people.erase(OPERATOR, User.objects.get(name="ann"))
    assert list(Session.objects.values_list("pk", "text", "pictures")) == [(state["id"], "", [])]
    assert list(Mark.objects.values_list("image", flat=True)) == ids_of(state)
    assert not Upload.objects.exists()
    assert "secret" not in str(list(Event.objects.values_list("data")))
    assert Event.objects.filter(action="marks.given").exclude(data={}).count() == 1
