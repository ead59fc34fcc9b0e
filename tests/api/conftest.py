import pytest
from django.core.management.color import no_style
from django.db import connection

from cbvir.library.models import Image
from tests.api.world import build


@pytest.fixture
def world(library, tmp_path):
    yield build(tmp_path)
    # PostgreSQL does not roll a sequence back, and the world's high ids would lengthen every later test's arrays.
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_by_name_sql(
            no_style(), [{"table": Image._meta.db_table, "column": "id"}]
        ):
            cursor.execute(statement)
