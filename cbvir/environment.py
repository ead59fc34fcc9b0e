"""The environment variables that cbvir reads, each declared once with its default. docs/settings.md explains them."""

import os
from pathlib import Path

import platformdirs

from cbvir.errors import Invalid

VARIABLES = {
    "CBVIR_HOME": platformdirs.user_data_dir("cbvir", appauthor=False),
    "CBVIR_CACHE": platformdirs.user_cache_dir("cbvir", appauthor=False),
    "CBVIR_PUBLIC_URL": "",
    "CBVIR_LOG_LEVEL": "WARNING",
    "DATABASE_URL": "",
    "REDIS_URL": "",
    "CBVIR_STORAGE_URL": "",
    "CBVIR_SECRET_KEY": "",
    "CBVIR_PROXIES": "1",
    "CBVIR_CALLS_PER_MINUTE": "0",
    "CBVIR_METRICS_TOKEN": "",
    "CBVIR_PROVIDER": "CPUExecutionProvider",
}


def value(name: str) -> str:
    return os.environ.get(name) or VARIABLES[name]


def folder(name: str) -> Path:
    return Path(value(name)).expanduser().resolve()


def number(name: str) -> int:
    if not value(name).isdecimal():
        raise Invalid(f"{name} must be a whole number, not {value(name)!r}.")
    return int(value(name))


def one_of(name: str, *choices: str) -> str:
    if value(name).upper() not in choices:
        raise Invalid(f"{name} must be one of: {', '.join(choices)}.")
    return value(name).upper()
