"""docs/methods.md leads from the papers to code that exists."""

import pkgutil
import re
from contextlib import suppress
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "methods.md"
PACKAGES = ("", "taxonomy.consensus.paper.", "feedback.learners.")


def exists(name):
    for package in PACKAGES:
        with suppress(ImportError, AttributeError):
            return bool(pkgutil.resolve_name(package + name))
    return False


def test_every_function_that_it_names_exists():
    names = re.findall(r"`([a-z_]+(?:\.\w+)+)`", PAGE.read_text(encoding="utf-8"))
    assert names
    assert [name for name in names if not exists(name)] == []
