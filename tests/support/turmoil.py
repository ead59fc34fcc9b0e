"""A stream of marks and an ingest, and the audit of what a library holds after faults in the middle of them."""

import csv
import io
import random
import threading
import time
from collections import Counter

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.support.drawings import SUBJECTS, drawing
from tests.support.searching import SESSIONS, honest
from tests.support.site import eventually

FIRST_PICTURES = 90
PATIENCE = 300
METRICS_TOKEN = "for the audit"


class Turmoil:
    """Three simulated people search, and send each request again until it is acknowledged."""

    def __init__(self, site, model, seed=0, page_size=20):
        self.page_size = page_size
        self.site, self.folder, self.rng = site, site.home.with_name("pictures"), random.Random(seed)
        self.subject_of, self.acknowledged, self.errors = {}, Counter(), []
        self.stopping = threading.Event()
        site.environment["CBVIR_METRICS_TOKEN"] = METRICS_TOKEN
        self.folder.mkdir()
        self.add_pictures(FIRST_PICTURES)
        site.run("model", "use", model)
        site.run("ingest", self.folder)
        self.admin = site.client("admin", "admin")
        self.people = [site.client(f"member {n}") for n in range(3)]
        self.first = {image["id"]: image["path"] for image in site.json("images", "export")}

    def add_pictures(self, count):
        for number in range(len(self.subject_of), len(self.subject_of) + count):
            subject = self.subject_of[f"{number}.png"] = list(SUBJECTS)[number % len(SUBJECTS)]
            drawing(subject, number).save(unfinished := self.folder.with_name("unfinished.png"))
            unfinished.replace(self.folder / f"{number}.png")

    def run(self, faults, pictures_each=60):
        """Calls each fault at a random moment of an ingest, and returns what is wrong afterwards."""
        threads = [threading.Thread(target=self._search, args=[client, n]) for n, client in enumerate(self.people)]
        for thread in threads:
            thread.start()
        try:
            for fault in faults:
                self.add_pictures(pictures_each)
                self._call(self.admin, "/api/v1/sources/1/rescan/", {})
                time.sleep(self.rng.uniform(0.2, 3))
                fault()
            eventually(lambda: self.acknowledged.total() > 60 * self.page_size or self.errors, PATIENCE)
        finally:
            self.stopping.set()
            for thread in threads:
                thread.join()
        return [*self.errors, *self._audit()]

    def _search(self, client, seed):
        rng = random.Random(seed)
        try:
            while not self.stopping.is_set():
                example = rng.choice(list(self.first))
                state = self._call(client, SESSIONS, {"examples": [example], "page_size": self.page_size})
                subject = self.subject_of[self.first[example]]
                self.acknowledged[seed, self.first[example], "yes"] += 1
                for _ in range(3):
                    wanted = {hit["id"] for hit in state["page"] if self.subject_of[hit["path"]] == subject}
                    marks, page = honest(state, wanted), state["page"]
                    body = {"round": state["round"], "marks": [{"image": i, "mark": m} for i, m in marks.items()]}
                    state = self._call(client, f"{SESSIONS}{state['id']}/rounds/", body)
                    for hit in page:
                        self.acknowledged[seed, hit["path"], marks[hit["id"]]] += 1
                    self.stopping.wait(rng.uniform(0.2, 1))
        except Exception as error:
            self.errors.append(repr(error))

    def _call(self, client, url, body):
        def attempt():
            try:
                response = client.post(url, body)
            except httpx.TransportError:
                return None
            assert response.status_code == 503 or response.is_success, (url, response.status_code, response.text[:200])
            return response if response.is_success else None

        response = eventually(attempt, PATIENCE)
        return response.json() if response.content else None

    def _audit(self):
        """Only commands that read are run until the library has caught up, so it does so unaided."""
        eventually(self._has_caught_up, PATIENCE)
        rows = csv.DictReader(io.StringIO(self.site.run("feedback", "export")))
        stored = Counter((int(row["user"][-1]), row["image"], row["mark"]) for row in rows)
        if stored != self.acknowledged:
            yield f"{(self.acknowledged - stored).total()} marks lost, {(stored - self.acknowledged).total()} extra"
        if sorted(image["path"] for image in self.site.json("images", "export")) != sorted(self.subject_of):
            yield "The images are not the files, once each."
        if self._call(self.admin, SESSIONS, {"private": True})["indexed"] != len(self.subject_of):
            yield "Not every image is indexed once."
        live = self._categories()
        self.site.run("taxonomy", "rebuild")
        rebuilt = self._categories()
        scores = [max((2 * len(a & b) / (len(a) + len(b)) for b in live), default=0) for a in rebuilt]
        if not rebuilt or len(live) != len(rebuilt) or min(scores) < 0.98:
            yield f"{len(live)} live categories match the {len(rebuilt)} of a rebuild at F1 {scores}."

    def _has_caught_up(self):
        time.sleep(1)
        assert all(process.poll() is None for process in self.site.processes.values()), self.site.log.read_text()
        response = self.admin.get("/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"})
        if not response.is_success:
            return False
        figures = {family.name: family.samples for family in text_string_to_metric_families(response.text)}
        is_idle = not any(sample.value for sample in figures["cbvir_pending"])
        return is_idle and figures["cbvir_images"][0].value >= len(self.subject_of)

    def _categories(self):
        return [set(category["images"]) for category in self.site.json("taxonomy", "export")["categories"]]
