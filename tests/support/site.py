"""A library in real `cbvir` processes, with a home of its own."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time

import httpx


def eventually(condition, seconds=60):
    """The first true answer."""
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.1)
    return answer


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Site:
    def __init__(self, folder, prelude="", **environment):
        """`prelude` is code that each process runs first."""
        folder.mkdir(parents=True, exist_ok=True)
        self.command = [sys.executable, "-c", f"{prelude}\nfrom cbvir.cli import main; main()"]
        self.home, self.log, self.port = folder / "home", folder / "server.log", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = os.environ | {"CBVIR_HOME": str(self.home)} | environment

    def attempt(self, *words):
        return subprocess.run([*self.command, *map(str, words)], env=self.environment, capture_output=True, text=True)

    def run(self, *words):
        done = self.attempt(*words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *words):
        return json.loads(self.run(*words))

    def client(self, name, role="member"):
        """Adds a person, and calls the API as them."""
        self.run("user", "add", name, "--role", role)
        headers = {"Authorization": f"Bearer {self.run('user', 'token', name).strip()}"}
        return JsonClient(base_url=self.url, headers=headers, trust_env=False, timeout=60)

    @contextlib.contextmanager
    def serving(self, *words):
        """Ends by kill -9."""
        server = self.spawn("serve", "--port", self.port, "--no-browser", *words)
        try:
            eventually(lambda: self.is_up(server))
            yield server
            log = self.log.read_text()  # a child that the kill catches while it starts would complain too
        finally:
            server.kill()
            server.wait()
        assert "Traceback" not in log, log

    def spawn(self, *words, **environment):
        with self.log.open("a") as log:
            command = [*self.command, *map(str, words)]
            return subprocess.Popen(command, env=self.environment | environment, stdout=log, stderr=log)

    def is_up(self, server):
        assert server.poll() is None, self.log.read_text()
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/healthz", trust_env=False).is_success


class JsonClient(httpx.Client):
    """Takes a body as Django's test client does, so that the same helpers drive both."""

    def post(self, url, body=None, **options):
        return super().post(url, **({"json": body} if body is not None else {}), **options)
