"""Indexes `Image.words`, for `cbvir.library.holding`.

On SQLite, Django changes a column by making its table again, which drops the triggers. Such a migration must make them
again too.
"""

from functools import partial
from typing import Any

from django.db import migrations

ADD = "INSERT INTO library_words (rowid, words) VALUES (new.id, new.words);"
REMOVE = "INSERT INTO library_words (library_words, rowid, words) VALUES ('delete', old.id, old.words);"
FORWARDS = {
    "sqlite": [
        "CREATE VIRTUAL TABLE library_words USING fts5"
        """(words, content=library_image, content_rowid=id, columnsize=0, tokenize="ascii tokenchars ':_'")""",
        f"CREATE TRIGGER words_added AFTER INSERT ON library_image BEGIN {ADD} END",
        f"CREATE TRIGGER words_removed AFTER DELETE ON library_image BEGIN {REMOVE} END",
        "CREATE TRIGGER words_changed AFTER UPDATE OF words ON library_image WHEN old.words != new.words "
        f"BEGIN {REMOVE} {ADD} END",
        "INSERT INTO library_words (library_words) VALUES ('rebuild')",
    ],
    "postgresql": [
        "CREATE EXTENSION IF NOT EXISTS pg_trgm",
        "CREATE INDEX library_words ON library_image USING gin (words gin_trgm_ops)",
    ],
}
BACKWARDS = {
    "sqlite": [*(f"DROP TRIGGER words_{what}" for what in ("added", "removed", "changed")), "DROP TABLE library_words"],
    "postgresql": ["DROP INDEX library_words"],
}


def run(statements: dict[str, list[str]], apps: Any, editor: Any) -> None:
    for statement in statements[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("library", "0001_initial")]
    operations = [migrations.RunPython(partial(run, FORWARDS), partial(run, BACKWARDS))]
