"""What is timed. Names in braces take other values each time, so that no cache answers for a new question."""

from typing import Any

from feedback.learners.registry import METHODS

LIKE = {"examples": ["{image}"]}
# Each is timed as the first page of a search.
QUESTIONS: dict[str, dict[str, Any]] = {
    "words": {"text": "{words}"},
    "words that captions hold": {"text": "event {number}"},
    "words and fields": {"text": "{words} date:{year}.. -creator:{number}"},
    "a field alone": {"text": "date:{year}"},
    "a file name": {"text": "{number}.jpg"},
    "words, newest first": {"text": "{words} again", "order": "newest"},
    "an example": LIKE,
    "an example in a category": LIKE | {"filters": {"category": "{category}"}},
    "an edited picture": {"pictures": [{"image": "{image}", "rotate": "{number}"}]},
    "a region": {"pictures": [{"image": "{image}", "use": "region", "rotate": "{number}"}]},
    "a sketch": {"pictures": [{"image": "{image}", "use": "sketch", "rotate": "{number}"}]},
    "colours": {"palette": [{"colour": "{colour}"}]},
    "a colour layout": {"layout": [["{colour}"], ["grey"]]},
}
# And these as a round of marks.
ROUNDS: dict[str, dict[str, Any]] = {
    "category, from an example": LIKE,
    "category, from words": {"text": "{words} at night"},
    "category, from colours": QUESTIONS["colours"],
    "target": LIKE | {"goal": "target"},
    **{name: LIKE | {"method": name} for name in METHODS},
}

READINGS = [
    "/",
    "/?order=newest",
    "/?order=oldest",
    "/?keyword=place+{number}",
    "/?at={image}",
    "/status/?known=1000",
    "/tiles/?start={deep}",
    "/tiles/?start={deep}&order=newest",
    "/tiles/?after={image}&order=newest",
    "/facets/",
    "/facets/?date={year}",
    "/images/{image}/",
    "/images/{image}/similar/",
    "/explore/folders/",
    "/explore/folders/?path={folder}",
    "/explore/clusters/",
    "/searches/",
    "/searches/{session}/",
    "/searches/{session}/facets/",
    "/shortlists/",
    "/duplicates/",
    "/categories/",
    "/categories/graph/",
    "/categories/{category}/",
    "/categories/unfiled/",
    "/review/",
    "/review/history/",
    "/review/dashboard/",
    "/campaigns/",
    "/corrections/",
    "/export/",
    "/sources/",
    "/problems/",
    "/system/",
    "/api/v1/images/?page={page}",
    "/api/v1/images/{image}/",
    "/api/v1/images/{image}/thumbnail/",
    "/api/v1/folders/",
    "/api/v1/sessions/{session}/matches/",
    "/api/v1/sessions/{session}/facets/",
    "/api/v1/categories/",
    "/api/v1/categories/{category}/images/",
    "/api/v1/categories/unfiled/",
    "/api/v1/proposals/",
    "/api/v1/dashboard/",
    "/api/v1/sources/",
    "/api/v1/progress/",
    "/api/v1/exports/json/?proposed=true",
    "/api/v1/exports/memberships/?proposed=true&predicted=true",
    "/api/v1/exports/votes/",
]

# Each runs once. Those that change the library come last.
COMMANDS = [
    "--help",
    "status",
    "sources list",
    "search '{words}'",
    "search --like {image}",
    "search --colour red",
    "search date:{year} --facets",
    "duplicates list",
    "category list",
    "category queue",
    "taxonomy export --format json --proposed",
    "feedback export",
    "images export --format csv",
    "backup {scratch}/backup.zip",
    "taxonomy import {scratch}/terms.txt",
    "feedback import {scratch}/marks.csv --create-users",
]
