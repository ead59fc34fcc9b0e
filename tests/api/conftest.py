import pytest

from tests.api.world import build


@pytest.fixture
def world(library, tmp_path):
    return build(tmp_path)
