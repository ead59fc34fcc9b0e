import os
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.support.deployments import KEY, Deployment
from tests.support.drawings import draw_folder
from tests.support.searching import search_for
from tests.support.services import Seaweed
from tests.support.site import Site, eventually

pytestmark = pytest.mark.server

DOCKER = Path(__file__).parents[2] / "docker"


def test_hosts_that_share_no_disk_serve_one_library(tmp_path, tiny_model, postgres, redis):
    subject_of = draw_folder(tmp_path / "pictures", each=12)
    with Seaweed() as s3:
        site = Deployment.production(tmp_path, postgres, redis, apart=True, CBVIR_METRICS_TOKEN="t", **s3.environment)
        site.run("model", "use", tiny_model)
        with site:
            ann = site.client("ann", "admin")
            assert ann.post("/api/v1/sources/", {"folder": str(tmp_path / "pictures")}).is_success
            eventually(lambda: ann.post("/api/v1/sessions/", {}).json().get("indexed") == 36, 180)
            images = ann.get("/api/v1/images/").json()["results"]
            assert ann.get(images[0]["thumbnail"]).content.startswith(b"\xff\xd8")

            state = search_for(ann, [image["id"] for image in images if subject_of[image["path"]] == "red circle"])
            ann.post("/api/v1/categories/", {"session": state["id"], "name": "Suns"})
            eventually(lambda: [c["size"] for c in ann.get("/api/v1/categories/").json()["results"]] == [12], 120)

            text = httpx.get(f"{site.url}/metrics", headers={"Authorization": "Bearer t"}, trust_env=False).text
            figures = {family.name: family.samples for family in text_string_to_metric_families(text)}
            assert (figures["cbvir_images"][0].value, figures["cbvir_task_failures"]) == (36, [])
            assert "FAIL" not in site.run("doctor")
            site.run("status", "--queue", "taxonomy")
        assert not list(tmp_path.glob("*/files/**/*.jpg"))

        site.run("backup", tmp_path / "all.zip")
    local = Site(tmp_path / "local")
    local.run("restore", tmp_path / "all.zip")
    assert len(list(local.home.glob("files/thumbnails/*/*.jpg"))) == 36


def test_djangos_deployment_checks_are_clean(tmp_path, postgres):
    production = {"DATABASE_URL": postgres.new_database(), "CBVIR_PUBLIC_URL": "https://pictures.test"}
    Site(tmp_path, CBVIR_SECRET_KEY=KEY, **production).run("check", "--deploy", "--fail-level", "WARNING")


def test_the_doctor_names_each_fix_and_no_password(tmp_path, redis):
    redis.stop()
    closed = f"127.0.0.1:{redis.port}"
    done = Site(tmp_path, DATABASE_URL=f"postgresql://a:hunter2@{closed}/x", REDIS_URL=redis.url).attempt("doctor")
    assert done.returncode == 1
    assert "CBVIR_SECRET_KEY" in done.stdout
    assert "DATABASE_URL" in done.stdout
    assert "hunter2" not in done.stdout + done.stderr
    assert "Start it, or correct REDIS_URL" in Site(tmp_path, REDIS_URL=redis.url).attempt("doctor").stdout


def test_the_compose_file_is_valid_has_no_default_secret_and_calls_real_commands(tmp_path):
    def config(**variables):
        program = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
        command = [*program, "--file", DOCKER / "compose.yaml", "--env-file", os.devnull, "config"]
        return subprocess.run(command, env={"PATH": os.environ["PATH"], **variables}, capture_output=True, text=True)

    needed = dict.fromkeys(("CBVIR_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD", "CBVIR_PUBLIC_URL"), "x")
    needed["PICTURES"] = str(tmp_path)
    for name in needed:
        assert name in config(**needed | {name: ""}).stderr
    services = yaml.safe_load(config(**needed).stdout)["services"]
    assert all("healthcheck" in service for service in services.values())
    own = {name: service for name, service in services.items() if "build" in service}
    assert {name: service["command"] for name, service in own.items()} == {
        "web": ["web", "--host", "0.0.0.0"],
        "ingest": ["worker", "--queue", "ingest"],
        "taxonomy": ["worker", "--queue", "taxonomy"],
        "beat": ["beat"],
    }
    assert all(v["read_only"] for s in own.values() for v in s["volumes"] if v["target"] == "/pictures")
