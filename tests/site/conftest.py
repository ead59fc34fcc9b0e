import pytest
from django.test import Client

from cbvir.accounts import access
from cbvir.accounts.models import OPERATOR, Collection, first_collection
from cbvir.library.models import Source


@pytest.fixture
def visit():
    """`visit(user)` is a client with a login of theirs."""

    def visit(user):
        client = Client()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return visit


@pytest.fixture
def hide(library):
    """`hide("name")` moves that source to a collection that only admins see."""
    first_collection()
    vault = access.save_collection(OPERATOR, Collection(), name="Vault", is_open=False)
    return lambda name: Source.objects.filter(name=name).update(collection=vault)
