"""The manual against the product: nothing is left out, nothing listed is gone, and the script works."""

import csv
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class
from typer.main import get_command

from cbvir import cli, environment, preferences
from tests.support.drawings import SUBJECTS, drawing

DOCS = Path(__file__).parents[2] / "docs"


def table(page, heading):
    """The rows under a heading, each a list of its cells' `quoted` words."""
    section = (DOCS / page).read_text().partition(f"# {heading}\n")[2].partition("\n#")[0]
    rows = [line.strip("|").split("|") for line in section.splitlines() if line.startswith("| `")]
    return [[re.findall("`([^`]+)`", cell) for cell in row] for row in rows]


def own_commands():
    ours = ("cbvir", "search", "feedback", "taxonomy")
    commands = {name: app for name, app in get_commands().items() if app.partition(".")[0] in ours}
    del commands["makemessages"]  # Django's own, for developers
    return commands


def test_the_help_lists_every_command():
    assert set(re.findall(r"^  (\w+)  ", cli.HELP, re.MULTILINE)) == set(own_commands())


def test_the_table_of_commands_has_each_with_its_subcommands():
    commands = {name: get_command(load_command_class(app, name).typer_app) for name, app in own_commands().items()}
    listed = {row[0][0]: set(row[1]) for row in table("commands.md", "Commands")}
    assert listed == {name: set(getattr(command, "commands", ())) for name, command in commands.items()}


def test_every_library_setting_is_explained():
    listed = {name for row in table("settings.md", "The library's settings") for name in row[0]}
    assert listed == set(preferences.FIELDS)


def test_every_environment_variable_is_explained():
    assert {row[0][0] for row in table("settings.md", "Environment variables")} == set(environment.VARIABLES)


@pytest.mark.server
def test_the_script_runs_as_it_stands(site, tmp_path):
    for subject in SUBJECTS:
        (folder := tmp_path / "pictures" / subject).mkdir(parents=True)
        for seed in range(12):
            drawing(subject, seed).save(folder / f"{seed}.png")
    site.run("ingest", tmp_path / "pictures")
    site.run("user", "add", "cat", "--role", "curator")
    token = site.run("user", "token", "cat").strip()
    (script,) = re.findall(r"```python\n(.*?)```", (DOCS / "api.md").read_text(), re.DOTALL)
    with site.serving():
        command = [sys.executable, "-c", script, site.url, token, "circle"]
        done = subprocess.run(command, env=os.environ | {"no_proxy": "*"}, capture_output=True)
    assert done.returncode == 0, done.stderr
    rows = csv.DictReader(io.StringIO(done.stdout.decode("utf-8-sig")))
    members = {row["path"] for row in rows if row["state"] in ("confirmed", "predicted")}
    assert members == {f"red circle/{seed}.png" for seed in range(12)}
