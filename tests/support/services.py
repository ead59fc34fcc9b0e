"""Real PostgreSQL, Redis and S3 servers on loopback, each in a folder of its own."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import psutil

from tests.support.site import eventually, free_port


def kill_tree(process):
    """kill -9, of a process and all that it started."""
    with contextlib.suppress(psutil.NoSuchProcess):
        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
        for member in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


class Service:
    user = None

    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="cbvir-service-")), free_port()
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        kill_tree(self.process)
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self):
        pass

    def start(self):
        with (self.folder / "log").open("a") as log:
            command = list(map(str, self.command()))
            self.process = subprocess.Popen(command, cwd=self.folder, user=self.user, stdout=log, stderr=log)
        eventually(self._is_ready, 120)

    def restart(self):
        self.stop()
        self.start()

    def stop(self):
        kill_tree(self.process)

    def _is_ready(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with contextlib.suppress(Exception):  # each client has errors of its own while its server starts
            return self.answers()


class Postgres(Service):
    def prepare(self):
        if os.geteuid() == 0:  # it refuses to run as root
            self.user = "postgres"
            shutil.chown(self.folder, self.user)
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self.programs = Path(found).parent
        command = [found, "-D", "data", "-U", "cbvir", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        return [self.programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", "", "-N", 300]

    def stop(self):
        self.process.send_signal(signal.SIGQUIT)  # no checkpoint: the next start recovers as after a crash
        self.process.wait()

    def answers(self):
        return self._execute("SELECT 1")

    def new_database(self):
        self._execute(f"CREATE DATABASE {(name := f'library_{uuid.uuid4().hex}')}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://cbvir@127.0.0.1:{self.port}/{name}"

    def _execute(self, statement):
        import psycopg

        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            return bool(connection.execute(statement))


class Redis(Service):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", ""]

    def answers(self):
        return self._client().ping()

    def holds(self, key):
        return bool(self._client().exists(key))

    def flush(self):
        self._client().flushall()

    def _client(self):
        import redis

        return redis.Redis.from_url(self.url)


class Seaweed(Service):
    """SeaweedFS, which speaks S3."""

    KEYS = {"AWS_ACCESS_KEY_ID": "test-key", "AWS_SECRET_ACCESS_KEY": "test-secret"}

    @property
    def environment(self):
        url = f"s3://pictures/library?endpoint_url=http://127.0.0.1:{self.port}&region_name=us-east-1"
        return self.KEYS | {"CBVIR_STORAGE_URL": url, "AWS_EC2_METADATA_DISABLED": "true", "NO_PROXY": "127.0.0.1"}

    def prepare(self):
        keys = dict(zip(("accessKey", "secretKey"), self.KEYS.values(), strict=True))
        identity = {"name": "test", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))

    def command(self):
        parts = [f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")]
        return [
            *("weed", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
            *(
                "-master.volumeSizeLimitMB=64",
                "-volume.max=32",
                *(f"-{p}={free_port()}" for p in (*parts, "s3.port.grpc")),
            ),
            *("-s3", "-s3.config=s3.json", "-s3.ip.bind=127.0.0.1", f"-s3.port={self.port}", "-s3.port.iceberg=0"),
        ]

    def answers(self):
        import boto3
        from botocore.config import Config

        keys = {name.lower(): value for name, value in self.KEYS.items()}
        config = Config(proxies={}, retries={"max_attempts": 0}, region_name="us-east-1")
        client = boto3.client("s3", endpoint_url=f"http://127.0.0.1:{self.port}", config=config, **keys)
        if not client.list_buckets()["Buckets"]:
            client.create_bucket(Bucket="pictures")
        return client.put_object(Bucket="pictures", Key="ready", Body=b"yes")
