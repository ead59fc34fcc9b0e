"""Brings the database to this release's schema, and refuses one that is not this release's to change."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from cbvir import home
from cbvir.errors import Invalid

Migration = tuple[str, str]

# Apps and tables that hold the state of running processes and logins, which no backup needs.
PASSING = ("auth", "axes", "contenttypes", "sessions", "operations", "cbvir.lease")
SET_UP_LOCK = 0x63627669  # PostgreSQL's advisory locks are named by number


def upgrade(patience: float = 0) -> None:
    deadline = time.monotonic() + patience
    while True:
        try:
            return _upgrade()
        except OperationalError:
            if time.monotonic() >= deadline:
                raise
            connection.close()
            time.sleep(1)


def _upgrade() -> None:
    loader = MigrationLoader(connection)
    if set(loader.applied_migrations) == set(loader.graph.nodes):
        return
    with alone():
        if (before := applied()) != set(loader.graph.nodes):
            if before and connection.vendor == "sqlite":
                from cbvir.operations import routine

                routine.back_up("before-upgrade")
            MigrationExecutor(connection).migrate(loader.graph.leaf_nodes())


def applied() -> set[Migration]:
    migrations = set(MigrationRecorder(connection).applied_migrations())
    if not migrations and set(connection.introspection.table_names()) - {"django_migrations"}:
        raise Invalid("The database holds another program's tables. Give cbvir one of its own, or unset DATABASE_URL.")
    require_known(migrations, "The library")
    return migrations


def require_known(migrations: set[Migration], what: str) -> None:
    if unknown := migrations - set(MigrationLoader(None).graph.nodes):
        raise Invalid(
            f"{what} was written by a newer release of cbvir, or by another program (it has {'.'.join(min(unknown))}). "
            "Nothing was changed. Upgrade cbvir to open it."
        )


def models_at(migrations: set[Migration]) -> list[type[Model]]:
    """The tables that make up a library, as they were after these migrations."""
    state = MigrationLoader(None).project_state(sorted(migrations))
    models = state.apps.get_models(include_auto_created=True)
    return [model for model in models if not {model._meta.app_label, model._meta.label_lower} & set(PASSING)]


def move_to(migrations: set[Migration]) -> None:
    """Backwards too, which only an empty library is asked to go."""
    nodes = MigrationLoader(None).graph.nodes
    latest = {app: max((name for own, name in migrations if own == app), default=None) for app, _ in nodes}
    for target in latest.items():
        if target[1] is None or any(app == target[0] and name > target[1] for app, name in applied()):
            MigrationExecutor(connection).migrate([target])
    MigrationExecutor(connection).migrate([(app, name) for app, name in latest.items() if name])


@contextmanager
def alone() -> Iterator[None]:
    """Keeps other processes, on any host, from changing the schema meanwhile."""
    with home.set_up_lock(settings.HOME):
        _advisory("pg_advisory_lock")
        try:
            yield
        finally:
            _advisory("pg_advisory_unlock")


def _advisory(function: str) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [SET_UP_LOCK])
