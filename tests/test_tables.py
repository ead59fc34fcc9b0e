import csv
from datetime import UTC, date, datetime
from io import BytesIO, StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from cbvir.errors import Invalid
from cbvir.tables import limits, parse_date, parse_time, read_table, write_table

CLEAN = 'path,caption\na.jpg,Café\nb.jpg,"one, two; three"\n'
CELLS = [{"path": "a.jpg", "caption": "Café"}, {"path": "b.jpg", "caption": "one, two; three"}]


def read(data):
    return read_table(BytesIO(data.encode() if isinstance(data, str) else data), ["path", "caption", "time"], ["path"])


def cells(data):
    return [row.cells for row in read(data).rows]


def workbook(**sheets):
    book, file = Workbook(), BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


UNTIDY = {
    "semicolons": 'path;caption\na.jpg;Café\nb.jpg;"one, two; three"',
    "tabs": "path\tcaption\na.jpg\tCafé\nb.jpg\tone, two; three\n",
    "stated separator": "sep=|\r\npath|caption\r\na.jpg|Café\r\nb.jpg|one, two; three",
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "spaces and case": ' PATH , Caption\n a.jpg , Café \nb.jpg, "one, two; three"',
    "blank rows": "\n" + CLEAN.replace("\n", "\n,\n\n"),
    "title": 'Path\n"Best" photos; 2024, spring\n\n' + CLEAN,
    "extra columns": ',x,caption,x,path\n0,,Café,,a.jpg,\n1,,"one, two; three",,b.jpg',
    "joined files": CLEAN.replace("b.jpg", "path,caption\nb.jpg"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "xlsx": workbook(
        Notes=[["Hello"]], Photos=[["Title"], [], ["Path", "Caption"], *(list(c.values()) for c in CELLS)]
    ),
} | {name: CLEAN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")}


@pytest.mark.parametrize("name", UNTIDY)
def test_an_untidy_file_reads_as_the_clean_one(name):
    assert cells(UNTIDY[name]) == CELLS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Müller", "cp1252"), ("Łódź", "cp1250"), ("Кошка", "cp1251"), ("Çağ", "cp1254"), ("Café", "mac-roman"),
     ("Straße", "cp850"), ("東京", "cp932"), ("北京", "gbk"), ("서울", "cp949")],
)  # fmt: skip
def test_a_code_page_is_never_guessed(text, encoding):
    table = f"path,caption\na.jpg,plain\nb.jpg,{text}\n"
    assert cells(table)[1]["caption"] == text
    with pytest.raises(Invalid, match=r"Row 3 .* not text in UTF-8.*CSV UTF-8"):
        read(table.encode(encoding))


def test_an_accent_late_in_a_long_file_counts():
    with pytest.raises(Invalid, match="Row 30002 "):
        read(("path\n" + "picture.jpg\n" * 30_000 + "café.jpg\n").encode("cp1252"))


DATES = {
    "1923": "1923",
    "1923-05": "1923-05",
    "May 1923": "1923-05",
    "5/1923": "1923-05",
    "4 May 1923": "1923-05-04",
    "04.05.1923": "1923-05-04",
    "1623-05-04": "1623-05-04",
    "2020-05-17T00:00:00": "2020-05-17T00:00:00",
    "2020-05-17 23:30+05:00": "2020-05-17T23:30:00",
}


def test_a_date_is_as_exact_as_it_was_written():
    assert {text: parse_date(text) for text in DATES} == DATES


@pytest.mark.parametrize("text", ["01/02/1923", "1923-24", "1920s", "c. 1923", "45123", "23", "1923-02-30"])
def test_a_doubtful_date_is_refused(text):
    with pytest.raises(Invalid, match="year first"):
        parse_date(text)


def test_rows_are_numbered_as_in_a_spreadsheet(tmp_path):
    file = tmp_path / "table.csv"
    file.write_text('sep=,\nTitle\ncaption,path\n"two\nlines",a\n\nshort\n')
    table = read_table(file, ["path", "caption", "time"], ["path"])
    assert table.columns == ("caption", "path")
    assert [(row.number, *row.cells.values()) for row in table.rows] == [(3, "two\nlines", "a"), (5, "short", "")]


def test_a_workbooks_numbers_and_dates_are_clean_text():
    values = [7, 7.0, 0.1 + 0.2, True, date(2024, 2, 1), datetime(2024, 2, 1, 9, 30)]
    found = [row["path"] for row in cells(workbook(Sheet1=[["path"], *([value] for value in values)]))]
    assert found == ["7", "7", "0.3", "true", "2024-02-01", "2024-02-01T09:30:00"]


REFUSED = {
    "empty": "",
    "No row names the columns.*path": "a.jpg,cat\n",
    "Row 2.*no column named path": "Title\ncaption,time\n",
    "Row 1.*caption more than once": "path,caption,Caption\n",
    "Row 3 has 3 cells": "path,caption\na,b\nc,d,e\n",
    "Row 2 has a quote": 'path,caption\na,"b\nc,d\n',
    "Row 3 has a quote": 'path,caption\n\na,"b\nc,"d"\n',
    "Row 2 holds bytes that are not text": b"path\na\0.jpg\n",
    "Row 2 has the spreadsheet error #N/A as its caption": "path,caption\na,#N/A\n",
    "Row 2 has the spreadsheet error #REF! as its path": workbook(A=[["path"], ["#REF!"]]),
    "Several sheets.*A, B": workbook(A=[["path"], ["a"]], B=[["path"], ["b"]]),
    "not an .xlsx": workbook(A=[["path"]])[:500],
    "more than 2,000,000 rows": b"path\n" + b"a\n" * 2_001_000,
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_doubtful_file_is_refused_with_the_cause(reason):
    with pytest.raises(Invalid, match=reason):
        read(REFUSED[reason])


def test_missing_and_oversized_files_are_refused(tmp_path):
    file = tmp_path / "table.csv"
    with pytest.raises(Invalid, match="cannot be read"):
        read_table(file, ["path"], ["path"])
    with file.open("wb") as sparse:
        sparse.truncate(limits.MOST_BYTES + 1)
    with pytest.raises(Invalid, match="limit is 300 MB"):
        read_table(file, ["path"], ["path"])


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-15T14:30:00Z",
        "2024-03-15 16:30+02:00",
        "2024/03/15 14:30",
        "2024:03:15 14:30:00",
        "15/03/2024 14:30",
        "3/15/2024 2:30 PM",
        "15 March 2024, 14:30 UTC",
        "Mar 15, 2024 15:30 GMT+1",
        "Fri, 15 Mar 2024 09:30:00 -0500",
        "1710513000",
    ],
)
def test_spellings_of_one_time(text):
    assert parse_time(text) == datetime(2024, 3, 15, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize("text", ["01.02.2024", "2024/02/01", "1 Feb 2024", "February 1st, 2024"])
def test_spellings_that_settle_day_and_month(text):
    assert parse_time(text) == datetime(2024, 2, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    ["01/02/2024", "15/03/24", "March 2024", "14:30", "", "soon", "2024-02-30", "45366.4", "2024-03-15 9:00 CST"],
)
def test_a_doubtful_time_is_refused_with_the_fix(text):
    with pytest.raises(Invalid, match="Write it year first"):
        parse_time(text)


def written(rows):
    stream = StringIO(newline="")
    write_table(stream, ["path", "caption"], rows)
    return stream.getvalue()


def test_formulas_stay_text_and_numbers_stay_numbers():
    rows = [["=1+1", -1], {"path": "@home", "caption": "-1+2"}, ["\t=1", None]]
    assert list(csv.reader(StringIO(written(rows))))[1:] == [["'=1+1", "-1"], ["'@home", "'-1+2"], ["'\t=1", ""]]


TEXT = st.text("'=-1 \t\r\n\",;é`") | st.text(st.characters(codec="utf-8", exclude_characters="\0\ufffd"))


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.lists(st.fixed_dictionaries({"path": TEXT.filter(bool), "caption": TEXT}), max_size=4))
def test_what_is_written_is_read_back_exactly(rows):
    assert cells(written(rows)) == rows


def test_text_that_looks_like_an_error_survives_an_export():
    texts = ["#N/A", "'#N/A", "#N/A ", "#N/A'", "#nature"]
    write_table(stream := StringIO(), ["path"], [[text] for text in texts])
    assert [row["path"] for row in cells(stream.getvalue())] == texts
