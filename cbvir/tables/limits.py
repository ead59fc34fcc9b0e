"""How large a table may be."""

from cbvir.errors import Invalid

MOST_BYTES = 300_000_000
MOST_UNPACKED_BYTES = 1_000_000_000
MOST_ROWS = 2_000_000
ROWS_SEARCHED_FOR_HEADER = 50


def check_bytes(count: int, limit: int) -> None:
    if count > limit:
        raise Invalid(
            "The table holds {count:,.0f} MB, and the limit is {limit:,.0f} MB. Split it.",
            count=count / 1e6,
            limit=limit / 1e6,
        )


def check_rows(count: int) -> None:
    if count > MOST_ROWS + ROWS_SEARCHED_FOR_HEADER:
        raise Invalid("The table has more than {most_rows:,} rows. Split it.", most_rows=MOST_ROWS)
