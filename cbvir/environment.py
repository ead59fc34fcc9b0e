"""The environment variables that cbvir reads, each declared once."""

import os
from pathlib import Path

import platformdirs

VARIABLES = {
    "CBVIR_HOME": platformdirs.user_data_dir("cbvir", appauthor=False),
    "CBVIR_CACHE": platformdirs.user_cache_dir("cbvir", appauthor=False),
    "CBVIR_PUBLIC_URL": "",
    "CBVIR_LOG_LEVEL": "WARNING",
}


def value(name: str) -> str:
    return os.environ.get(name) or VARIABLES[name]


def folder(name: str) -> Path:
    return Path(value(name)).expanduser().resolve()
