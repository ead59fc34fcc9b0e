"""Does the main job with the copy of cbvir that `.ci/wheel` installed in a folder."""

import re
import sys
from pathlib import Path

from tests.support.drawings import drawing
from tests.support.site import Site, eventually

folder = Path(sys.argv[1])
site, pictures = Site(folder / "site"), folder / "pictures"
site.command = [folder / "installed/bin/cbvir"]
pictures.mkdir()
for number, subject in enumerate(["red circle", "blue square", "green triangle"]):
    drawing(subject).save(pictures / f"{number}.png")

client = site.client("newcomer", "admin")
with site.serving(pictures):
    eventually(lambda: client.post("/api/v1/sessions/", {}).json().get("indexed") == 3, 900)
    search = client.post("/api/v1/sessions/", {"text": "a blue square", "page_size": 1}).raise_for_status().json()
    assert [hit["path"] for hit in search["page"]] == ["1.png"], search
    marks = [{"image": search["page"][0]["id"], "mark": "yes"}]
    answer = client.post(f"/api/v1/sessions/{search['id']}/rounds/", {"round": 1, "marks": marks})
    assert answer.raise_for_status().json()["page"]

    page = client.get("/", follow_redirects=True).raise_for_status().text
    linked = re.findall(r'"(/static/[^"]+)"', page)
    assert {".css", ".js"} <= {Path(address).suffix for address in linked}
    for address in linked:
        client.get(address).raise_for_status()
