"""`words__holds=pieces`: `__contains` for each of them, through the index of words."""

from typing import Any

from django.db import models
from django.db.models.lookups import Contains
from django.db.models.sql.where import WhereNode


class Holds(models.Lookup):
    """A piece is folded words. PostgreSQL's index of trigrams serves a plain LIKE."""

    lookup_name = "holds"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        each: list[Any] = [Contains(self.lhs, piece) for piece in self.rhs]
        return compiler.compile(WhereNode(each))

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        """FTS5 knows whole words only, and lets a phrase run across fields, so LIKE has the last word."""
        like, parameters = self.as_sql(compiler, connection)
        if not (phrases := " ".join(f'"{piece}"' for piece in self.rhs if piece.startswith(" "))):
            return like, parameters
        image, _ = compiler.compile(self.lhs.target.model._meta.pk.get_col(self.lhs.alias))
        indexed = f"{image} IN (SELECT rowid FROM library_words WHERE library_words MATCH %s)"
        return f"({indexed} AND {like})", (phrases, *parameters)
