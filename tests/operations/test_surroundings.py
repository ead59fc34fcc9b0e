"""Commands in other people's folders and terminals."""

import subprocess

import pytest

from tests.library.shelves import fill

pytestmark = pytest.mark.server


def test_scripts_in_the_current_folder_are_not_imported(site, tmp_path, monkeypatch):
    (tmp_path / "rawpy.py").write_text("raise ImportError('a script of the user')")
    monkeypatch.chdir(tmp_path)
    site.environment["PYTHONSAFEPATH"] = "1"  # as for the installed command, which is not run by `python -c`
    assert site.json("ingest", fill(tmp_path / "pictures", "a.jpg"), "--json")["added"] == 1


def test_a_pipe_carries_utf8_whatever_the_systems_code_page(site):
    site.run("user", "add", "Жанна")
    windows = site.environment | {"PYTHONIOENCODING": "cp1252"}
    listed = subprocess.run([*site.command, "user", "list"], env=windows, capture_output=True, check=True).stdout
    assert listed.decode().startswith("Жанна")
