import pytest

from cbvir.accounts import access
from cbvir.accounts.models import OPERATOR, Collection, first_collection


@pytest.fixture
def folder(library, tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


@pytest.fixture
def vault(library):
    """A collection that only admins see, beside the open one."""
    first_collection()
    return access.save_collection(OPERATOR, Collection(), name="Vault", is_open=False)


@pytest.fixture
def log_in(client):
    return lambda user: client.force_login(user, "django.contrib.auth.backends.ModelBackend") or client
