"""How soon a round shows in the taxonomy of a large synthetic library, and what a rebuild costs. Prints JSON."""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil

from benchmarks.synthetic import home, served
from tests.support.deployments import Deployment

SESSIONS = "/api/v1/sessions/"
ROUNDS_IN_A_SEARCH = 3
POLL_SECONDS = 0.02


def rebuild(site: Any) -> dict[str, float]:
    start, processor, memory = time.monotonic(), 0.0, 0.0
    with site.spawn("taxonomy", "rebuild") as command:
        while command.poll() is None:
            processor = max(processor, served.processor_seconds(command.pid))
            memory = max(memory, served.resident_bytes(command.pid))
            time.sleep(0.2)
    if command.returncode:
        sys.exit(site.log.read_text())
    return {"rebuild_s": time.monotonic() - start, "rebuild_cpu_s": processor, "rebuild_rss_mb": memory / 2**20}


def rounds(site: Any, library: home.Synthetic, searches: int) -> dict[str, float]:
    """Each is timed from sending its marks until the stored categories reflect them."""
    from cbvir.accounts import tokens
    from cbvir.accounts.models import OPERATOR
    from taxonomy.pipeline.progress import has_new_marks

    waits: list[float] = []
    work: list[float] = []
    memory = 0.0
    with site, httpx.Client(base_url=site.url, trust_env=False, timeout=300) as client:
        server = site.processes["web"].pid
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
                before, start = served.processor_seconds(server), time.monotonic()
                state = client.post(url, json=body).raise_for_status().json()
                while has_new_marks():
                    time.sleep(POLL_SECONDS)
                waits.append(time.monotonic() - start)
                work.append(served.processor_seconds(server) - before)
                memory = max(memory, *(served.resident_bytes(child.pid) for child in psutil.Process(server).children()))
    # The first round waits for the worker to load its memory.
    figures = {"first_round_s": waits[0], "worker_rss_mb": memory / 2**20}
    for name, values in (("round", waits[1:]), ("round_cpu", work[1:])):
        figures |= {f"{name}_{what}s": np.quantile(values, at) for what, at in (("", 0.5), ("p95_", 0.95), ("max_", 1))}
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.live", description=__doc__)
    home.add_arguments(parser, sessions=5000)
    parser.add_argument("--searches", type=int, default=15, help="timed ones, of three rounds each")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        site = Deployment.embedded(Path(folder))
        library = home.create(site.home, args)
        from taxonomy.models import Category

        figures = rebuild(site)
        figures |= {"concepts": len(library.world.concepts), "categories": Category.objects.shown().count()}
        print(figures, file=sys.stderr)
        if not figures["categories"]:
            sys.exit("The rebuild found no category, so rounds would have nothing to update.")
        figures |= rounds(site, library, args.searches)
    print(json.dumps({name: round(float(value), 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
