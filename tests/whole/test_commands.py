"""The commands of the contract, as processes."""

import csv
import io
import shutil
import socket

import httpx
import pytest

from tests.support.drawings import draw_folder, drawing
from tests.support.searching import search_for
from tests.support.site import Site, eventually

pytestmark = pytest.mark.server


@pytest.fixture
def pictures(tmp_path):
    return tmp_path / "pictures", draw_folder(tmp_path / "pictures", each=12)


def test_ingest_search_and_a_copy_of_the_home(site, pictures, tmp_path):
    folder, subject_of = pictures
    (folder / "torn.png").write_bytes((folder / "000.png").read_bytes()[:60])
    report = site.json("ingest", folder, "--json")
    assert (report["added"], [problem["path"] for problem in report["problems"]]) == (36, ["torn.png"])

    copy = Site(tmp_path / "copy")
    shutil.copytree(site.home, copy.home)
    drawing("blue square", seed=999).save(tmp_path / "example.jpg")
    hits = copy.json("search", "--image", tmp_path / "example.jpg", "--limit", 5, "--json")
    assert [subject_of[hit["path"]] for hit in hits] == ["blue square"] * 5
    assert len(copy.json("images", "export", "--format", "json")) == 36


def test_a_server_sees_another_commands_ingest_and_files_marks_unaided(site, pictures):
    folder, subject_of = pictures
    with site.serving():
        site.run("ingest", folder)
        ann = site.client("ann")
        images = ann.get("/api/v1/images/").json()["results"]
        wanted = [image["id"] for image in images if subject_of[image["path"]] == "red circle"]
        state = search_for(ann, wanted, rounds=2)
        ann.post("/api/v1/categories/", {"session": state["id"], "name": "Suns"})
        (category,) = eventually(lambda: ann.get("/api/v1/categories/").json()["results"])
        assert (category["name"], category["size"]) == ("Suns", 12)
        assert httpx.get(site.url + images[0]["thumbnail"], trust_env=False).status_code == 401
        assert httpx.get(f"{site.url}/login/", headers={"Host": "other.test"}, trust_env=False).status_code == 400
    assert len(list(csv.DictReader(io.StringIO(site.run("feedback", "export", "--format", "csv"))))) == 31


def test_bad_input_is_a_sentence_and_a_failure(site, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for words, cause in [
            (["ingest", tmp_path / "nowhere"], "nowhere"),
            (["search"], "words"),
            (["search", "--image", tmp_path / "none.jpg"], "none.jpg"),
            (["user", "add", "ann", "--role", "king"], "king"),
            (["user", "token", "nobody"], "nobody"),
            (["feedback", "import", tmp_path / "none.csv"], "none.csv"),
            (["serve", "--host", "0.0.0.0"], "--public-url"),
            (["serve", "--port", taken.getsockname()[1]], "--port"),
        ]:
            done = site.attempt(*words)
            assert (done.returncode != 0, done.stdout, "Traceback" in done.stderr) == (True, "", False), done.stderr
            assert cause in done.stderr


def test_without_the_model_browsing_works_and_indexing_resumes_later(tmp_path, pictures, tiny_model):
    site = Site(tmp_path, HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path / "hub"), HF_HUB_CACHE=str(tmp_path / "hub"))
    done = site.attempt("ingest", pictures[0])
    assert done.returncode
    assert "could not be downloaded" in done.stderr
    assert "cbvir model use" in done.stderr
    with site.serving():
        ann = site.client("ann")
        assert ann.get("/api/v1/images/1/thumbnail/").status_code == 200
        assert ann.post("/api/v1/sessions/", {"text": "red"}).status_code == 503
        site.run("model", "use", tiny_model)
        eventually(lambda: ann.post("/api/v1/sessions/", {"text": "red"}).json().get("indexed") == 36)
