import pytest
from django.core.cache import cache
from hypothesis import settings as hypothesis_settings
from rest_framework.test import APIClient

from cbvir import environment
from cbvir.accounts import people, tokens
from cbvir.accounts.models import OPERATOR, Role
from search import recipes
from tests.support.site import Site
from tests.support.tiny_model import write_tiny_model

pytest_plugins = ["tests.support.browsing"]

hypothesis_settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("quick")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return write_tiny_model(tmp_path_factory.mktemp("tiny-model"))


@pytest.fixture
def library(db, settings, tmp_path_factory, tiny_model):
    """An empty library that indexes with the tiny model."""
    settings.HOME = tmp_path_factory.mktemp("home")
    settings.MEDIA_ROOT = settings.HOME / "files"
    cache.clear()
    recipes.use_model(OPERATOR, str(tiny_model))


@pytest.fixture
def site(tmp_path_factory, tiny_model):
    """An empty library in real processes, which indexes with the tiny model."""
    site = Site(tmp_path_factory.mktemp("site"))
    site.run("model", "use", tiny_model)
    return site


@pytest.fixture
def person(library):
    """`person("ann")` is a new member, and `person("bea", "curator")` a curator."""
    return lambda name, role="member": people.add(OPERATOR, name, Role(role))


@pytest.fixture
def api():
    """`api(user)` calls the API with a token of theirs."""
    return lambda user: APIClient(headers={"Authorization": f"Bearer {tokens.issue(OPERATOR, user)}"})


@pytest.fixture(scope="session")
def model_cache():
    """The machine's own, so that the real model's graphs are built once and not for each run."""
    return environment.VARIABLES["CBVIR_CACHE"]
