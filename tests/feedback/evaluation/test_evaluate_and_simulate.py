"""The two commands that work in a library of their own, as processes."""

import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from cbvir.home import DATABASE
from tests.support.drawings import SUBJECTS, drawing
from tests.support.site import Site, eventually

pytestmark = pytest.mark.server

QUICK = ["--targets", 3, "--examples", 3, "--rounds", 2, "--page-size", 4, "--wrong-marks", 0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sorted")
    for subject in SUBJECTS:
        (folder / subject).mkdir()
        for seed in range(12):
            drawing(subject, seed).save(folder / subject / f"{seed}.png")
    (folder / "torn.png").write_bytes((folder / "red circle" / "0.png").read_bytes()[:60])
    return folder


@pytest.fixture(scope="module")
def user(tmp_path_factory, tiny_model):
    """Somebody whose own library holds no picture and no person, and must stay so."""
    user = Site(tmp_path_factory.mktemp("user"), CBVIR_CACHE=str(tmp_path_factory.mktemp("cache")))
    user.run("model", "use", tiny_model)
    before = rows_of(user.home)
    yield user
    assert rows_of(user.home) == before
    assert not (user.home / "files").exists()


def rows_of(home):
    with closing(sqlite3.connect(home / DATABASE)) as database:
        return list(database.iterdump())


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_evaluate_prints_tables_and_writes_plots(user, folder, tmp_path):
    before, page = files_of(folder), tmp_path / "report.html"
    methods = ["--method", "default", "--method", "random", "--method", "mars"]
    sets = ["--descriptors", "colour-histogram", "--descriptors", "tamura:2:l1,moments"]
    done = user.attempt("evaluate", folder, "--html", page, *methods, *sets, *QUICK)
    assert done.returncode == 0, done.stderr
    assert "36 images in 3 categories" in done.stdout
    assert "torn.png" in done.stderr
    rows = [re.split(r"\s{2,}", line) for line in done.stdout.partition("Category test")[2].splitlines()[2:]]
    found = {row[0]: float(row[1]) for row in rows}
    assert list(found) == ["default", "random", "mars (colour-histogram)", "mars (tamura:2:l1, moments)"]
    assert found["random"] < 0.7 < found["default"] == found["mars (colour-histogram)"] == 1
    assert page.read_text(encoding="utf-8").count("<svg") == 3
    assert files_of(folder) == before


def test_simulate_prints_the_categories_that_grew(user, folder):
    lines = user.run("simulate", folder, "--no-serve", "--searches", 6).splitlines()
    assert [line.rpartition(" ")[2] for line in lines] == ["(12)"] * 3


@pytest.mark.browser
def test_a_newcomer_watches_the_categories_appear(user, folder, new_page):
    running = user.spawn("simulate", folder, "--port", user.port, "--no-browser", "--searches", 6, "--pause", 100)
    try:
        link = eventually(lambda: re.search(r"password at (http\S+)", user.log.read_text()), 120)[1]
        assert "Another command" in user.attempt("simulate", folder).stderr
        assert "searches are done" not in user.log.read_text()
        page = new_page()
        page.goto(link)
        page.locator("input[name=name]").fill("newcomer")
        for field in page.locator("input[type=password]").all():
            field.fill("a long walk by the river")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Categories").first.click()
        expect(page.locator("#tree").get_by_text("12 pictures")).to_have_count(3, timeout=120_000)
    finally:
        running.kill()
        running.wait()
    assert "Traceback" not in user.log.read_text()


def test_what_cannot_be_done_is_a_sentence(user, folder, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    few = shutil.copytree(folder / "red circle", tmp_path / "few")
    for words, cause in [
        (["evaluate", tmp_path / "nowhere"], "not a folder"),
        (["evaluate", folder, "--method", "magic"], "magic"),
        (["evaluate", folder, "--html", folder / "torn.png"], "ends in .html"),
        (["evaluate", empty, "--method", "random"], "sub-folders"),
        (["simulate", few, "--no-serve"], "more pictures"),
    ]:
        done = user.attempt(*words)
        assert (done.returncode != 0, done.stdout, "Traceback" in done.stderr) == (True, "", False), done.stderr
        assert cause in done.stderr
