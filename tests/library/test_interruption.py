import pytest

from tests.library.shelves import fill
from tests.support.site import eventually


@pytest.mark.server
def test_an_ingest_that_is_killed_resumes(site, tmp_path):
    names = [f"{number}.jpg" for number in range(300)]
    ingest = site.spawn("ingest", fill(tmp_path, *names))
    try:
        eventually(lambda: any(site.home.glob("files/thumbnails/*/*.jpg")), 120)
    finally:
        ingest.kill()
        ingest.wait()
    begun = site.json("images", "export")
    assert not all(image["checksum"] for image in begun)

    assert site.json("ingest", tmp_path, "--json")["added"] == len(names) - len(begun)
    found = site.json("search", "--image", tmp_path / names[0], "--limit", 1000, "--json")
    assert sorted(hit["path"] for hit in found) == sorted(names)
    assert {(image["id"], image["path"]) for image in begun} <= {(hit["id"], hit["path"]) for hit in found}
