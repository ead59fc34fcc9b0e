import json
import sqlite3
import zipfile

import pytest

from tests.support.drawings import draw_folder
from tests.support.searching import search_for
from tests.support.site import Site, eventually

pytestmark = pytest.mark.server


def exports(site):
    return [site.run(kind, "export") for kind in ("feedback", "taxonomy", "images")]


def rewritten(backup, target, change):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


@pytest.fixture(scope="module")
def original(tmp_path_factory, tiny_model):
    """A library with marks and a decision, backed up while it is served."""
    folder = tmp_path_factory.mktemp("original")
    subject_of, site = draw_folder(folder / "pictures", each=12), Site(folder)
    site.run("model", "use", tiny_model)
    site.run("ingest", folder / "pictures")
    with site.serving():
        site.ann = ann = site.client("ann", "curator")
        images = ann.get("/api/v1/images/").json()["results"]
        wanted = [image["id"] for image in images if subject_of[image["path"]] == "red circle"]
        search_for(ann, wanted, rounds=1, private=True)
        ann.post("/api/v1/categories/", {"session": search_for(ann, wanted)["id"], "name": "Suns"})
        (category,) = eventually(lambda: ann.get("/api/v1/categories/").json()["results"], 120)
        assert ann.patch(f"/api/v1/categories/{category['id']}/", json={"status": "approved"}).is_success
        eventually(lambda: not any(site.json("status")["waiting"].values()))
        site.backup = folder / "library.zip"
        site.run("backup", site.backup)
    return site


def test_a_library_goes_to_postgresql_and_back_unchanged(original, tmp_path, postgres):
    expected, backup = exports(original), original.backup
    assert '"approved"' in expected[1]
    for name, url in (("there", postgres.new_database()), ("on", postgres.new_database()), ("back", "")):
        site = Site(tmp_path / name, DATABASE_URL=url)
        site.run("restore", backup)
        assert exports(site) == expected
        site.run("user", "add", name)  # new rows get new ids
        site.run("backup", backup := tmp_path / f"{name}.zip")
    site.run("taxonomy", "rebuild")
    assert exports(site) == expected
    with site.serving():
        assert original.ann.get(f"{site.url}/api/v1/images/1/thumbnail/").status_code == 200


def test_nothing_is_overwritten_and_a_bad_backup_restores_nothing(original, tmp_path):
    def newer(name, data):
        is_manifest = name.endswith("backup.json")
        return json.dumps(json.loads(data) | {"migrations": [["library", "9999_later"]]}) if is_manifest else data

    def torn(name, data):
        return data[:-9] if name.endswith("feedback.mark.jsonl") else data

    assert "exists" in original.attempt("backup", original.backup).stderr
    assert "not empty" in original.attempt("restore", original.backup).stderr
    site = Site(tmp_path)
    assert "newer release" in site.attempt("restore", rewritten(original.backup, tmp_path / "a.zip", newer)).stderr
    assert "damaged" in site.attempt("restore", rewritten(original.backup, tmp_path / "b.zip", torn)).stderr
    assert site.run("user", "list") == ""


def test_every_file_of_the_home_is_its_owners_alone(original):
    assert [path for path in (*original.home.rglob("*"), original.backup) if path.stat().st_mode & 0o066] == []


def test_an_upgrade_is_backed_up_first_and_that_backup_restores(tmp_path):
    site = Site(tmp_path / "old")
    site.run("user", "add", "ann")
    site.run("migrate", "operations", "zero")
    site.run("user", "add", "bea")
    (backup,) = site.home.glob("backups/before-upgrade-*.zip")
    new = Site(tmp_path / "new")
    new.run("restore", backup)
    assert new.run("user", "list") == "ann\tmember\n"
    assert new.json("status")["failures"] == []


def test_a_library_in_use_is_backed_up_daily(tmp_path, site):
    with sqlite3.connect(site.home / "library.sqlite3") as database:
        database.execute("UPDATE cbvir_event SET time = '2020-01-01 00:00:00'")
    with site.serving():
        (backup,) = eventually(lambda: list(site.home.glob("backups/daily-*.zip")), 120)
    assert zipfile.ZipFile(backup).testzip() is None


def test_a_home_from_a_newer_release_is_refused_untouched(site):
    database = sqlite3.connect(site.home / "library.sqlite3", isolation_level=None)
    database.execute(
        "INSERT INTO django_migrations (app, name, applied) VALUES ('library', '9999_later', '2030-01-01')"
    )
    database.close()
    before = (site.home / "library.sqlite3").read_bytes()
    assert "newer release" in site.attempt("user", "add", "ann").stderr
    assert (site.home / "library.sqlite3").read_bytes() == before
