"""Simulated people who each answer a page every five seconds, on a synthetic library.

python -m benchmarks.load REAL... --people 200               PostgreSQL, Redis, granian and workers
python -m benchmarks.load REAL... --people 50 --ingest DIR   the embedded default, while it indexes DIR
"""

import argparse
import asyncio
import contextlib
import os
import random
import ssl
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import httpx

from benchmarks.synthetic import home
from tests.support.deployments import Deployment
from tests.support.services import Postgres, Redis

PAUSE = 5
ROUNDS = 8
TLS = ssl.create_default_context()  # unused on loopback, but each client would load its own


async def person(
    url: str, token: str, ids: list[int], window: tuple[float, float], times: list[float], errors: list[str]
) -> None:
    """Keeps to the clock, and a late start counts as waiting, so that a slow server cannot lower its own load."""
    rng, state, wanted = random.Random(token), None, None
    due = time.monotonic() + rng.uniform(0, PAUSE)
    headers = {"Authorization": f"Bearer {token}"}
    async with httpx.AsyncClient(base_url=url, headers=headers, timeout=60, trust_env=False, verify=TLS) as client:
        while due < window[1] and time.monotonic() < window[1]:
            await asyncio.sleep(due - time.monotonic())
            body: dict[str, Any] = {"examples": [rng.choice(ids)], "page_size": 25}
            path = "/api/v1/sessions/"
            if state and state["round"] <= ROUNDS and rng.random() > 1 / ROUNDS:
                folders = {hit["id"]: hit["path"].rpartition("/")[0] for hit in state["page"]}
                wanted = next(iter(folders.values())) if state["round"] == 1 else wanted
                marks = [{"image": image, "mark": "yes" if f == wanted else "no"} for image, f in folders.items()]
                path, body = f"{path}{state['id']}/rounds/", {"round": state["round"], "marks": marks}
            try:
                state = (await client.post(path, json=body)).raise_for_status().json()
            except httpx.HTTPError as error:
                errors.append(repr(error))
                state = None
            if due > window[0]:
                times.append(time.monotonic() - due)
            due += PAUSE


async def crowd(url: str, tokens: list[str], ids: list[int], seconds: int) -> str:
    times: list[float] = []
    errors: list[str] = []
    window = (time.monotonic() + 2 * PAUSE, time.monotonic() + 2 * PAUSE + seconds)
    await asyncio.gather(*(person(url, token, ids, window, times, errors) for token in tokens))
    cuts = statistics.quantiles(times, n=20)
    return (
        f"{len(times):,} requests, {len(errors)} errors {errors[:1] or ''}, "
        f"median {1000 * cuts[9]:.0f} ms, 95th percentile {1000 * cuts[18]:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    home.add_arguments(parser, sessions=0)
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--web-workers", type=int, default=os.cpu_count())
    parser.add_argument("--ingest", type=Path)
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if options.ingest:
            site = Deployment(scratch, {"web": ["serve", "--no-browser", options.ingest]})
        else:
            servers = stack.enter_context(Postgres()), stack.enter_context(Redis())
            site = Deployment.production(scratch, *servers, web_workers=options.web_workers)
        os.environ.update(site.environment)
        ids = home.create(site.home, options).ids.tolist()
        from cbvir.accounts import people, tokens
        from cbvir.accounts.models import OPERATOR, Role

        members = [people.add(OPERATOR, f"simulated load {n}", Role.MEMBER) for n in range(options.people)]
        secrets = [tokens.issue(OPERATOR, member) for member in members]
        with site:
            time.sleep(30)  # the processes load their indexes
            print(asyncio.run(crowd(site.url, secrets, ids, options.seconds)))
            print(f'"database is locked" is in the log {site.log.read_text().count("database is locked")} times.')
            print("Still waiting:", {work: count for work, count in site.json("status")["waiting"].items() if count})


if __name__ == "__main__":
    main()
