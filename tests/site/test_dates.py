import pytest

from cbvir.library.models import Image
from tests.library.formats.test_metadata import iptc, jpeg, xmp
from tests.library.shelves import ingest, put


@pytest.mark.parametrize(
    ("file", "exported", "shown"),
    [
        (jpeg(xmp=xmp('photoshop:DateCreated="1923"')), "1923", "1923"),
        (jpeg(iptc((55, b"19230000"))), "1923", "1923"),
        (jpeg(xmp=xmp('photoshop:DateCreated="1923-05"')), "1923-05", "May 1923"),
        (jpeg(iptc((55, b"19230101"))), "1923-01-01", "1 Jan 1923"),
        (jpeg(iptc((55, b"19230504"), (60, b"143000"))), "1923-05-04T14:30:00", "4 May 1923, 2:30 p.m."),
    ],
    ids=["xmp year", "iptc year", "month", "day", "time"],
)
def test_a_files_date_is_no_more_exact_than_it_was_written(person, visit, api, tmp_path, file, exported, shown):
    put(tmp_path / "a.jpg", file)
    ingest(tmp_path)
    ann, image = person("ann"), Image.objects.get().pk
    assert api(ann).get(f"/api/v1/images/{image}/").json()["taken"] == exported
    assert f"<dd>{shown}</dd>" in visit(ann).get(f"/images/{image}/").text
    counts = [visit(ann).get("/", {"date": date}).context["ready"] for date in ("1923", exported[:10], "1923-01")]
    assert counts == [1, 1, exported.startswith("1923-01")]
