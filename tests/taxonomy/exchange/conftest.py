import csv
import io
import zipfile

import pytest

from cbvir.accounts.models import Collection
from cbvir.library.models import Source


@pytest.fixture
def curator(person):
    return person("cora", "curator")


@pytest.fixture
def export(api, curator):
    """`export("turtle", release="1.0")` is the body that the curator gets."""
    own = api(curator)

    def export(kind, client=own, **query):
        response = client.get(f"/api/v1/exports/{kind}/", query)
        assert response.status_code == 200, response.json()
        return b"".join(response.streaming_content)

    return export


@pytest.fixture
def table(export):
    return lambda kind, **query: list(csv.DictReader(io.StringIO(export(kind, **query).decode(), newline="")))


@pytest.fixture
def unzipped(export):
    def unzipped(kind, **query):
        archive = zipfile.ZipFile(io.BytesIO(export(kind, **query)))
        assert len(set(archive.namelist())) == len(archive.namelist())
        return {name: archive.read(name) for name in archive.namelist()}

    return unzipped


@pytest.fixture
def upload(api, curator):
    """`upload("a.csv", text)` imports a vocabulary as the curator."""
    own = api(curator)

    def upload(name, content, to="vocabulary", client=own, **fields):
        file = io.BytesIO(content.encode() if isinstance(content, str) else content)
        file.name = name
        return client.post(f"/api/v1/{to}/import/", {"file": file} | fields, format="multipart")

    return upload


@pytest.fixture
def close():
    """`close("scans")` hides that source from all but admins."""

    def close(source):
        Source.objects.filter(name=source).update(collection=Collection.objects.create(name=source, is_open=False))

    return close
