"""Each kill once. `python -m benchmarks.faults` repeats these and the other faults."""

from functools import partial

import pytest

from tests.support.deployments import Deployment
from tests.support.turmoil import Turmoil

pytestmark = pytest.mark.server

PAGE_SIZE = 40  # each search sees the whole of its subject, so that only one set of categories is right


def test_killing_the_embedded_server_loses_nothing(tmp_path, tiny_model):
    site = Deployment.embedded(tmp_path)
    turmoil = Turmoil(site, tiny_model, page_size=PAGE_SIZE)
    with site:
        assert turmoil.run([partial(site.kill_and_start, "web")]) == []


def test_killing_any_part_of_production_loses_nothing(tmp_path, tiny_model, postgres, redis):
    site = Deployment.production(tmp_path, postgres, redis)
    turmoil = Turmoil(site, tiny_model, page_size=PAGE_SIZE)
    kills = [partial(site.kill_and_start, role) for role in ("web", "ingest 1", "taxonomy")]
    with site:
        assert turmoil.run([*kills, redis.restart, postgres.restart], pictures_each=30) == []
