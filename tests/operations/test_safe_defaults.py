import logging
from collections import namedtuple
from pathlib import Path

import pytest
from django.db import OperationalError
from django.test import RequestFactory

from cbvir import address, backends, home, logs
from cbvir.errors import Invalid
from cbvir.operations import tasks
from feedback.sessions import actions

Mount = namedtuple("Mount", "mountpoint fstype opts")


@pytest.mark.parametrize(
    ("folder", "is_remote"), [("/mnt/nas/lib", True), ("/mnt/nas/disk/lib", False), ("/mnt/nasty", False)]
)
def test_the_nearest_mount_says_whether_a_home_is_on_the_network(monkeypatch, folder, is_remote):
    mounts = [Mount("/", "ext4", "rw"), Mount("/mnt/nas", "autofs", ""), Mount("/mnt/nas", "nfs4", "rw")]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: [*mounts, Mount("/mnt/nas/disk", "xfs", "rw")])
    assert home.is_on_network(Path(folder)) == is_remote


def test_sqlite_on_a_share_is_refused_before_anything_is_written(monkeypatch, tmp_path):
    monkeypatch.setattr("psutil.disk_partitions", lambda all: [Mount(str(tmp_path), "cifs", "rw")])
    with pytest.raises(Invalid, match="CBVIR_HOME"):
        home.create(tmp_path / "library")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("url", ["mysql://a:hunter2@host/x", "postgresql://a:hunter2/x@host/x", "hunter2"])
def test_a_bad_address_is_refused_without_being_repeated(url, tmp_path):
    with pytest.raises(Invalid, match="DATABASE_URL must look like") as refusal:
        backends.database(url, tmp_path)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "message", ["Error: /join/hunter2/", "redis://:hunter2@host/0 is down", "GET https://a.test/x.jpg?key=hunter2"]
)
def test_logs_hold_no_secret(message):
    assert "hunter2" not in logs.Formatter().format(logging.makeLogRecord({"msg": message}))


@pytest.mark.parametrize(("proxies", "client"), [(0, "127.0.0.1"), (1, "192.0.2.2"), (2, "192.0.2.1")])
def test_only_as_many_forwarded_addresses_are_believed_as_there_are_proxies(settings, proxies, client):
    settings.PROXIES = proxies
    request = RequestFactory().get("/", headers={"X-Forwarded-For": "192.0.2.1, 192.0.2.2"})
    assert address.of_client(request) == client


def test_behind_tls_pages_redirect_and_the_api_and_health_check_never_do(settings, library, client):
    for name, value in address.settings_for("https://pictures.test").items():
        setattr(settings, name, value)
    plain = {"Host": "pictures.test"}
    assert client.get("/login/", headers=plain)["Location"] == "https://pictures.test/login/"
    assert [client.get(url, headers=plain).status_code for url in ("/api/v1/me/", "/healthz")] == [401, 200]
    page = client.get("/login/", headers=plain | {"X-Forwarded-Proto": "https"})
    assert "default-src 'self'" in page["Content-Security-Policy"]
    assert page.cookies[settings.CSRF_COOKIE_NAME]["secure"]


def test_each_token_has_its_own_optional_throttle(settings, person, api):
    ann = person("ann")
    first, second = api(ann), api(ann)
    settings.CALLS_PER_MINUTE = 2
    assert [client.get("/api/v1/me/").status_code for client in (first, first, first, second)] == [200, 200, 429, 200]


def test_a_body_past_the_limit_is_refused_from_its_header(person, api):
    response = api(person("ann")).post("/api/v1/sessions/", {}, CONTENT_LENGTH=str(10**9))
    assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")


@pytest.mark.parametrize("error", [OperationalError("database or disk is full"), OSError(28, "No space left")])
def test_an_outage_asks_the_caller_to_try_again(person, api, monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(actions, "start", fail)
    assert api(person("ann")).post("/api/v1/sessions/", {}).status_code == 503


def test_metrics_need_their_token_and_count_failed_jobs(settings, person, client):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401
    settings.METRICS_TOKEN = "right"
    assert client.get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 401
    for _ in range(2):
        tasks.keep_failure(tasks.pulse, ValueError("<b>at</b> redis://:hunter2@host"))
    text = client.get("/metrics", headers={"Authorization": "Bearer right"}).content.decode()
    assert 'cbvir_task_failures_total{task="cbvir.operations.tasks.pulse"} 2.0' in text

    client.force_login(person("ada", "admin"), "django.contrib.auth.backends.ModelBackend")
    page = client.get("/system/").content.decode()
    assert ("&lt;b&gt;at" in page, "hunter2" in page) == (True, False)
