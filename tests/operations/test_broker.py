"""Celery on a real Redis."""

import subprocess
import sys

import pytest
from kombu import Connection
from kombu.exceptions import OperationalError

from cbvir import backends
from cbvir.processes import WORKER_THREADS
from tests.support.services import Redis, kill_tree
from tests.support.site import Site, eventually, free_port

pytestmark = pytest.mark.server

# A task that marks its start, and runs until its file is gone.
HOLDING = """
import pathlib, time
from celery import shared_task

@shared_task(name="hold")
def hold(path):
    (file := pathlib.Path(path)).touch()
    while file.exists():
        time.sleep(0.05)
"""


def test_a_worker_outlives_a_restart_of_redis_with_every_thread_busy(tmp_path, redis):
    site = Site(tmp_path, HOLDING, REDIS_URL=redis.url)
    (held := tmp_path / "held").mkdir()

    def send(*names):
        code = "import sys, celery; app = celery.Celery(broker=sys.argv[1])\n"
        code += "for path in sys.argv[2:]: app.send_task('hold', [path], queue='taxonomy')"
        subprocess.run([sys.executable, "-c", code, redis.url, *(held / name for name in names)], check=True)

    def is_running(*names):
        assert worker.poll() is None, site.log.read_text()
        return all((held / name).exists() for name in names)

    worker = site.spawn("worker", "--queue", "taxonomy")
    try:
        send(*(names := [str(number) for number in range(WORKER_THREADS)]), "waiting")
        eventually(lambda: is_running(*names) and not redis.holds("taxonomy"), 120)
        assert not redis.holds("unacked")  # kombu would try to put these back while Redis is down
        redis.stop()
        for name in names:
            (held / name).unlink()
        eventually(lambda: is_running("waiting") and "Cannot connect" in site.log.read_text())
        redis.start()
        send("later")
        eventually(lambda: is_running("later"))
    finally:
        kill_tree(worker)


class SelfSigned(Redis):
    def prepare(self):
        self.certificate = self.folder / "certificate.pem"
        command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        files = ["-keyout", "key.pem", "-out", self.certificate]
        subprocess.run([*command.split(), *files], cwd=self.folder, check=True, capture_output=True)
        self.tls_port = free_port()

    def command(self):
        files = ["--tls-cert-file", self.certificate, "--tls-key-file", "key.pem"]
        return [*super().command(), "--tls-port", self.tls_port, "--tls-auth-clients", "no", *files]


def test_rediss_trusts_only_a_certificate_that_it_can_check():
    def connect(query=""):
        url, options = backends.broker(f"rediss://127.0.0.1:{server.tls_port}/0{query}")
        with Connection(url, transport_options=options) as connection:
            connection.ensure_connection(max_retries=0)

    with SelfSigned() as server:
        with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
            connect()
        connect(f"?ssl_ca_certs={server.certificate}")
        connect("?ssl_cert_reqs=none")
