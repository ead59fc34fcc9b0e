"""`field__among=ids`: `__in` for many ids. Give an array or a set, since the ORM looks into each item of a list."""

from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import models


class Among(models.Lookup):
    """The numbers are written into the SQL. The ORM takes longer to prepare each than the database does to find it."""

    lookup_name = "among"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        if not (ids := ",".join(map(str, map(int, self.rhs)))):
            raise EmptyResultSet
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} IN ({ids})", parameters


models.IntegerField.register_lookup(Among)
models.ForeignKey.register_lookup(Among)
