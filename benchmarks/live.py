"""How soon a round shows in the taxonomy of a large synthetic library, and what a rebuild costs. Prints JSON."""

import argparse
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks.synthetic import home

COMMAND = [sys.executable, "-c", "from cbvir.cli import main; main()"]
SESSIONS = "/api/v1/sessions/"
ROUNDS_IN_A_SEARCH = 3
POLL_SECONDS = 0.02


class Watched:
    """A `cbvir` command, with the most memory that any one of its processes was seen to hold."""

    def __init__(self, *words: str) -> None:
        self.process, self.peak_mb = psutil.Popen([*COMMAND, *words], stdout=subprocess.DEVNULL), 0

    def look(self, processes: list[psutil.Process]) -> None:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                self.peak_mb = max(self.peak_mb, process.memory_info().rss >> 20)
        time.sleep(POLL_SECONDS)


def rebuild() -> dict[str, float]:
    start, command, processor = time.monotonic(), Watched("taxonomy", "rebuild"), 0.0
    while command.process.poll() is None:
        processor = sum(command.process.cpu_times()[:2])
        command.look([command.process])
    if command.process.returncode:
        sys.exit("The rebuild failed.")
    return {"rebuild_s": time.monotonic() - start, "rebuild_cpu_s": processor, "rebuild_rss_mb": command.peak_mb}


@contextmanager
def serving() -> Iterator[tuple[Watched, httpx.Client]]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = Watched("serve", "--port", str(port), "--no-browser")
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=300) as client:
            while server.process.poll() is None and not _answers(client):
                time.sleep(0.2)
            yield server, client
    finally:
        server.process.kill()
        server.process.wait()


def _answers(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/healthz").is_success
    return False


def rounds(library: home.Synthetic, searches: int) -> dict[str, float]:
    """Each is timed from sending its marks until the stored categories reflect them."""
    from cbvir.accounts import tokens
    from cbvir.accounts.models import OPERATOR
    from taxonomy.pipeline.progress import has_new_marks

    waits: list[float] = []
    work: list[float] = []
    with serving() as (server, client):
        while len(waits) <= searches * ROUNDS_IN_A_SEARCH:
            search = library.world.search()
            if not (search.concept and search.honest):
                continue
            wanted = library.ids[library.world.concepts[search.concept]]
            token = tokens.issue(OPERATOR, library.crowd[search.ballot.user])
            client.headers["Authorization"] = f"Bearer {token}"
            example = int(wanted[len(waits) % len(wanted)])
            state = client.post(SESSIONS, json={"examples": [example]}).raise_for_status().json()
            for _ in range(ROUNDS_IN_A_SEARCH):
                marks = [{"image": hit["id"], "mark": "yes" if hit["id"] in wanted else "no"} for hit in state["page"]]
                url, body = f"{SESSIONS}{state['id']}/rounds/", {"round": state["round"], "marks": marks}
                workers = server.process.children()
                before, start = _processor_seconds(workers), time.monotonic()
                state = client.post(url, json=body).raise_for_status().json()
                while has_new_marks():
                    server.look(workers or server.process.children())
                waits.append(time.monotonic() - start)
                work.append(_processor_seconds(workers) - before)
    # The first round waits for the worker to load its memory.
    figures = {"first_round_s": waits[0], "worker_rss_mb": server.peak_mb}
    for name, values in (("round", waits[1:]), ("round_cpu", work[1:])):
        figures |= {f"{name}_{what}s": np.quantile(values, at) for what, at in (("", 0.5), ("p95_", 0.95), ("max_", 1))}
    return figures


def _processor_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes if process.is_running())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.live", description=__doc__)
    home.add_arguments(parser, sessions=5000)
    parser.add_argument("--searches", type=int, default=15, help="timed ones, of three rounds each")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        library = home.create(Path(folder), args)
        from taxonomy.models import Category

        figures = rebuild()
        figures |= {"concepts": len(library.world.concepts), "categories": Category.objects.shown().count()}
        print(figures, file=sys.stderr)
        if not figures["categories"]:
            sys.exit("The rebuild found no category, so rounds would have nothing to update.")
        figures |= rounds(library, args.searches)
    print(json.dumps({name: round(float(value), 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
