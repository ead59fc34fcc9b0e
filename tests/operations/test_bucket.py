"""The library's files in a real S3 server."""

import gzip
from contextlib import closing

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from cbvir import backends
from cbvir.accounts.models import OPERATOR
from cbvir.children import Children
from cbvir.errors import Unavailable
from cbvir.library import problems, reading, terminal
from cbvir.library.models import Image
from cbvir.library.remote import adding
from tests.library.servers import serving
from tests.library.shelves import indexed, photo
from tests.library.test_uploads import send
from tests.support.services import Seaweed

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def s3():
    with Seaweed() as server:
        yield server


@pytest.fixture
def use_bucket(s3, library, settings, monkeypatch):
    def use(**changes):
        for name, value in (s3.environment | changes).items():
            monkeypatch.setenv(name, value)
        settings.STORAGES = settings.STORAGES | {"default": backends.storage(s3.environment["CBVIR_STORAGE_URL"])}

    use()
    with closing(Children(1, seconds=120, gigabytes=2.5)) as children:  # new ones, which have this environment
        for name in ("INGEST", "PREVIEWS"):
            monkeypatch.setattr(reading, name, children)
        yield use


def test_a_packed_file_is_not_labelled_for_the_server_to_unpack(use_bucket):
    name = default_storage.save("release.jsonl.gz", ContentFile(gzip.compress(b"{}")))
    assert default_storage.open(name).obj.content_encoding is None


def test_a_remote_picture_is_decoded_from_the_bucket(use_bucket):
    with serving() as server:
        server.pages["/a.jpg"] = photo(0)
        pictures = adding.pictures_in_lines([f"{server.url}/a.jpg"])
        assert indexed(lambda: adding.add_urls(OPERATOR, "list", pictures, allowed_hosts=[server.host])) == {"added": 1}


def test_a_bucket_that_refuses_makes_work_wait_and_blames_no_file(use_bucket, person, api):
    ann = api(person("ann"))
    image = send(ann, ("a.jpg", photo(0))).json()["results"][0]["image"]
    use_bucket(AWS_SECRET_ACCESS_KEY="wrong")
    answers = [ann.get(image[link]) for link in ("thumbnail", "preview", "original")]
    assert {answer.status_code for answer in [*answers, send(ann, ("b.jpg", photo(1)))]} == {503}
    Image.objects.update(picture="")
    with pytest.raises(Unavailable):
        terminal.finish_indexing()
    assert not problems.failed_files().exists()

    use_bucket()
    terminal.finish_indexing()
    assert ann.get(image["thumbnail"]).status_code == 200
