import pytest


@pytest.fixture
def ann(person, api):
    return api(person("ann"))


@pytest.fixture
def cy(person, api):
    return api(person("cy", "curator"))
