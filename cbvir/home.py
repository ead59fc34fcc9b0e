"""The folder that holds one library: its secret key, its database and what is derived from them."""

import secrets
from pathlib import Path

from filelock import FileLock

from cbvir.errors import Invalid

DATABASE = "library.sqlite3"
SECRET_KEY = "secret-key"


def create(home: Path) -> None:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _set_up_lock(home):
            if not secret_key(home):
                for name in (SECRET_KEY, DATABASE):
                    (home / name).touch(mode=0o600)
                (home / SECRET_KEY).write_text(secrets.token_urlsafe(50), encoding="ascii")
    except OSError as error:
        raise Invalid(f"The library's home {home} cannot be used: {error.strerror}. Set CBVIR_HOME.") from error


def secret_key(home: Path) -> str:
    """Empty until `create` has run, so that merely loading the settings writes nothing."""
    path = home / SECRET_KEY
    return path.read_text(encoding="ascii") if path.is_file() else ""


def migrate(home: Path) -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    with _set_up_lock(home):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


def _set_up_lock(home: Path) -> FileLock:
    return FileLock(home / "set-up.lock")
