"""The one reader of tables that people bring, and the writer of CSV exports. See docs/formats.md."""

from cbvir.tables.reading import Row, Table, read_table
from cbvir.tables.times import parse_date, parse_time
from cbvir.tables.writing import write_table

__all__ = ["Row", "Table", "parse_date", "parse_time", "read_table", "write_table"]
