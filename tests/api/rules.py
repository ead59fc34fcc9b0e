"""Who may use each address: one request that works, under the least role that may send it.

A rule is "METHOD address", or that with a body, and then perhaps the status that it gets in place of a success.
Names in braces are filled from `world.py`.
"""

from typing import NamedTuple

from tests.library.shelves import photo


class Sent(NamedTuple):
    name: str
    content: str | bytes


PICTURE = Sent("new.jpg", photo(60))
CAPTIONS = Sent("captions.csv", "image,caption\n{path},A quay\n")
MARKS = Sent("marks.csv", "user,image,label\ninsider 0,{image},{category_name}\n")
TERMS = Sent("terms.txt", "{category_name}\n\tDinghies\n")
PREDICTIONS = Sent("predictions.csv", "image,label\n{asked},round\n")
MARK = {"image": "{hit}", "mark": "yes"}
ANSWER = {"image": "{asked}", "answer": "round"}
EXPORTS = ("json", "turtle", "jsonld", "graphml", "memberships", "dataset", "xmp")
FILTERS = {"folder": "{folder}", "keyword": "{word}", "category": "{category_name}"}

ANYBODY = [
    "GET /login/",
    ("POST /login/", {"username": "{word}", "password": "wrong"}),
    "GET /join/{invitation}/",
    ("POST /join/{invitation}/", {"name": "Newcomer", "password": "a long enough phrase"}),
    ("GET /metrics", None, 401),  # it has a token of its own
    ("GET /api/v1/nothing/", None, 404),
]

VIEWER = [
    "POST /logout/",
    "GET /account/",
    ("POST /account/", {"action": "revoke", "token": "{token}"}),
    "GET /reference/",
    "GET /api/v1/schema/",
    "GET /api/v1/me/",
    "GET /api/v1/tokens/",
    ("POST /api/v1/tokens/", {"label": "{word}"}),
    "DELETE /api/v1/tokens/{token}/",
    # Pictures
    "GET /",
    "GET /status/",
    "GET /images/{image}/",
    "GET /explore/",
    "GET /explore/folders/",
    "GET /explore/folders/?path={folder}",
    "GET /explore/clusters/",
    "GET /explore/clusters/?medoid={medoid}",
    "GET /api/v1/images/?page_size=1000",
    *(f"GET /api/v1/images/{{image}}/{part}" for part in ("", "thumbnail/", "preview/", "original/", "copies/")),
    "GET /api/v1/folders/",
    "GET /api/v1/folders/images/?path={folder}",
    "GET /api/v1/clusters/embedding/",
    "GET /api/v1/clusters/embedding/{medoid}/",
    # Searches
    "GET /search/?image={image}",
    "GET /searches/",
    ("POST /searches/new/", {"text": "{word}", "example": "{image}"}),
    "GET /searches/{session}/",
    "GET /searches/{session}/facets/",
    ("POST /searches/{session}/query/", {"text": "{word}"}),
    ("POST /searches/{session}/undo/", {"round": 2, "undo": 1}),
    "GET /api/v1/methods/",
    ("POST /api/v1/examples/", {"file": PICTURE}),
    "GET /api/v1/examples/{upload}/",
    "GET /api/v1/sessions/",
    ("POST /api/v1/sessions/", {"text": "{word}", "page_size": 200}),
    ("POST /api/v1/sessions/", {"goal": "target", "examples": ["{image}"]}),
    ("POST /api/v1/sessions/", {"pictures": [{"image": "{image}"}, {"upload": "{upload}"}]}),
    *(("POST /api/v1/sessions/", {"filters": {name: value}}) for name, value in FILTERS.items()),
    *(f"GET /api/v1/sessions/{{session}}/{part}" for part in ("", "marks/", "matches/", "facets/")),
    ("POST /api/v1/sessions/{session}/rounds/", {"round": 2, "marks": [MARK]}),
    ("PATCH /api/v1/sessions/{session}/draft/", {"round": 2, "marks": [MARK]}),
    ("POST /api/v1/sessions/{session}/query/", {"round": 2, "examples": ["{image}"]}),
    ("POST /api/v1/sessions/{session}/undo/", {"round": 2}),
    "DELETE /api/v1/sessions/{session}/marks/{marked}/",
    # Categories
    "GET /categories/",
    "GET /categories/?q={category_name}",
    "GET /categories/?under={category}",
    "GET /categories/graph/",
    "GET /categories/graph/?focus={category}",
    "GET /categories/unfiled/",
    "GET /categories/{category}/",
    "GET /categories/{mixed}/",
    "GET /categories/{category}/images/{member}/",
    "GET /api/v1/categories/",
    "GET /api/v1/categories/?q={category_name}&status=proposed",
    "GET /api/v1/categories/unfiled/",
    "GET /api/v1/categories/{category}/",
    "GET /api/v1/categories/{category}/images/",
    "GET /api/v1/categories/{mixed}/images/",
    "GET /api/v1/categories/{category}/images/{member}/",
]

MEMBER = [
    "GET /upload/",
    ("POST /api/v1/uploads/", {"file": PICTURE, "collection": "{collection_name}"}),
    "GET /organise/",
    ("POST /searches/{session}/save/", {"name": "{category_name}"}),
    ("POST /api/v1/categories/", {"session": "{session}", "name": "{category_name}"}),
    ("POST /categories/{category}/images/{member}/", {"mark": "no"}),
    ("PUT /api/v1/categories/{category}/images/{member}/vote/", {"mark": "no"}),
    "DELETE /api/v1/categories/{category}/images/{member}/vote/",
    # Campaigns
    "GET /campaigns/",
    "GET /campaigns/{campaign}/",
    ("POST /campaigns/{campaign}/answer/", {"grid": "{grid}", "image": "{gridded}", "answer-{gridded}": "round"}),
    ("POST /campaigns/{campaign}/undo/", {"grid": "{grid}"}),
    "GET /api/v1/campaigns/",
    "GET /api/v1/campaigns/{campaign}/",
    ("POST /api/v1/campaigns/{campaign}/grids/", {}),
    ("POST /api/v1/campaigns/{campaign}/answers/", {"answers": [ANSWER]}),
    ("POST /api/v1/campaigns/{campaign}/undo/", {"grid": "{grid}"}),
    ("POST /api/v1/campaigns/{campaign}/flags/", {"image": "{asked}", "note": "{word}"}),
]

CURATOR = [
    # Corrections
    "GET /images/{image}/correct/",
    ("POST /images/{image}/correct/", {"credit": "{word}"}),
    "GET /corrections/",
    ("POST /corrections/", {"images": "{image}", "field": "credit", "action": "set", "new": "A credit"}),
    ("POST /corrections/", {"file": CAPTIONS}),
    "GET /corrections/captions.csv",
    "GET /corrections/{correction}/",
    ("POST /corrections/{correction}/", {"undo": ""}),
    "GET /api/v1/images/{image}/corrections/",
    "GET /api/v1/corrections/",
    ("POST /api/v1/corrections/", {"select": {"source": "{source_name}"}, "set": {"credit": "A credit"}}),
    ("POST /api/v1/corrections/", {"select": {"everything": True}, "set": {"credit": "{word}"}, "dry_run": True}),
    ("POST /api/v1/corrections/table/", {"file": CAPTIONS}),
    "GET /api/v1/corrections/{correction}/",
    "GET /api/v1/corrections/{correction}/changes/",
    "POST /api/v1/corrections/{correction}/undo/",
    "POST /api/v1/corrections/{correction}/redo/",
    # Duplicates
    "GET /duplicates/",
    ("POST /duplicates/", {"image": ["{twin}", "{other_twin}"]}),
    "GET /duplicates/settled/",
    ("POST /duplicates/settled/", {"undo": "{ruling}"}),
    "GET /api/v1/duplicates/",
    "GET /api/v1/duplicates/rulings/",
    ("POST /api/v1/duplicates/rulings/", {"kind": "kept", "kept": "{twin}", "images": ["{other_twin}"]}),
    "DELETE /api/v1/duplicates/rulings/{ruling}/",
    # Categories
    ("POST /categories/new/", {"name": "Dinghies", "parents": "{category}"}),
    ("POST /categories/members/", {"category": "{category}", "action": "add", "images": "{image}"}),
    ("POST /categories/{category}/decide/", {"status": "approved"}),
    "GET /categories/{category}/edit/",
    ("POST /categories/{category}/edit/", {"description": "{word}"}),
    ("POST /categories/{category}/merge/", {"into": "{other_category}"}),
    "GET /categories/{category}/add/?text={word}",
    ("POST /api/v1/categories/", {"name": "Dinghies", "images": ["{image}"], "parents": ["{category}"]}),
    ("PATCH /api/v1/categories/{category}/", {"add_parent": "{other_category}"}),
    "DELETE /api/v1/categories/{category}/",
    ("POST /api/v1/categories/{category}/merge/", {"into": "{other_category}"}),
    ("POST /api/v1/categories/{category}/split/", {"name": "Dinghies", "images": ["{member}"]}),
    ("PATCH /api/v1/categories/{category}/images/", {"add": ["{image}"]}),
    # Review
    *(f"GET /review/?at={place}" for place in range(3)),
    ("POST /review/proposals/{proposal}/", {"accept": 1}),
    "GET /review/history/",
    "GET /review/history/?category={category}",
    "POST /review/history/{decision}/undo/",
    "GET /review/dashboard/",
    ("POST /review/contributors/{user}/", {"set_aside": 1}),
    "GET /api/v1/proposals/",
    "GET /api/v1/proposals/{proposal}/",
    ("POST /api/v1/proposals/{proposal}/", {"accept": True}),
    "GET /api/v1/decisions/",
    "GET /api/v1/decisions/?category={category}",
    "POST /api/v1/decisions/{decision}/undo/",
    "GET /api/v1/dashboard/",
    "GET /api/v1/contributors/",
    ("PATCH /api/v1/contributors/{user}/", {"set_aside": True}),
    # Campaigns
    "GET /campaigns/new/",
    ("POST /campaigns/new/", {"labels": "tall", "category": "{category}", "target": 0.9, "best_matches": 10}),
    "GET /campaigns/audit/",
    ("POST /campaigns/audit/", {"category": "{category}", "size": 20, "votes": 1}),
    "GET /campaigns/{campaign}/results/",
    "GET /campaigns/{campaign}/labels.csv",
    ("POST /campaigns/{campaign}/change/", {"closed": "yes"}),
    ("POST /campaigns/{campaign}/audit/", {"size": 20}),
    ("POST /campaigns/{campaign}/predictions/", {"model": "a net", "file": PREDICTIONS}),
    ("POST /api/v1/campaigns/", {"labels": ["tall"], "about": {"folder": "{folder}"}}),
    ("POST /api/v1/campaigns/", {"labels": ["tall"], "about": {"search": "{session}"}}),
    ("POST /api/v1/campaigns/", {"labels": ["{category_name}"], "examples": {"{category_name}": ["{image}"]}}),
    ("POST /api/v1/campaigns/audits/", {"category": "{category}", "size": 20}),
    ("PATCH /api/v1/campaigns/{campaign}/", {"instructions": "{word}"}),
    "GET /api/v1/campaigns/{campaign}/flags/",
    "GET /api/v1/campaigns/{campaign}/labels/",
    ("POST /api/v1/campaigns/{campaign}/predictions/", {"model": "a net", "answers": [ANSWER]}),
    # In and out
    "GET /import/",
    ("POST /import/vocabulary/", {"file": TERMS}),
    ("POST /import/promote/", {"kind": "folders", "source": "{source_name}", "min_images": 1}),
    ("POST /import/feedback/", {"file": MARKS}),
    "GET /export/",
    "GET /export/download/?format=json&categories={category}",
    ("POST /export/releases/", {"name": "{word}"}),
    ("POST /api/v1/vocabulary/import/", {"file": TERMS}),
    ("POST /api/v1/vocabulary/promote/", {"kind": "folders", "min_images": 1}),
    ("POST /api/v1/feedback/import/", {"file": MARKS}),
    *(f"GET /api/v1/exports/{kind}/{version}" for kind in EXPORTS for version in ("", "?release=first")),
    "GET /api/v1/exports/votes/",
    "GET /api/v1/releases/",
    ("POST /api/v1/releases/", {"name": "{word}"}),
]

ADMIN = [
    "GET /system/",
    "GET /settings/",
    ("POST /settings/", {"quorum": 2}),
    "GET /api/v1/settings/",
    ("PATCH /api/v1/settings/", {"quorum": 2}),
    # People
    "GET /people/",
    ("POST /people/", {"role": "member"}),
    "GET /people/{user}/",
    ("POST /people/{user}/", {"action": "deactivate"}),
    "GET /collections/",
    ("POST /collections/save/", {"id": "{collection}", "name": "{word}"}),
    ("POST /groups/save/", {"name": "{word}", "member": "{user}"}),
    ("POST /api/v1/invitations/", {"role": "member"}),
    "GET /api/v1/users/",
    ("POST /api/v1/users/", {"name": "{word}", "role": "member"}),
    ("PATCH /api/v1/users/{user}/", {"role": "viewer"}),
    "DELETE /api/v1/users/{user}/",
    "POST /api/v1/users/{user}/password-link/",
    "GET /api/v1/groups/",
    ("POST /api/v1/groups/", {"name": "{word}"}),
    ("PATCH /api/v1/groups/{group}/", {"members": ["{user}"]}),
    "DELETE /api/v1/groups/{group}/",
    "GET /api/v1/collections/",
    ("POST /api/v1/collections/", {"name": "{word}"}),
    ("PATCH /api/v1/collections/{collection}/", {"sources": ["{source}"]}),
    "DELETE /api/v1/collections/{collection}/",
    # Sources
    "GET /sources/",
    ("POST /sources/", {"folder": "{root}"}),
    ("POST /sources/{source}/rule/", {"folder": "{folder}", "treatment": "paused"}),
    "GET /problems/",
    "GET /regions/",
    ("POST /regions/", {"collection": "{collection}", "on": ""}),
    "GET /api/v1/sources/",
    ("POST /api/v1/sources/", {"folder": "{root}"}),
    "GET /api/v1/sources/{source}/",
    ("PATCH /api/v1/sources/{source}/", {"folder": "{root}"}),
    ("POST /api/v1/sources/{source}/rules/", {"folder": "{folder}", "treatment": "paused"}),
    *((f"POST /api/v1/sources/{{source}}/{act}/", {}) for act in ("rescan", "retry", "purge")),
    "GET /api/v1/problems/",
    "GET /api/v1/progress/",
    "GET /api/v1/regions/",
    ("PUT /api/v1/regions/{collection}/", {"on": True}),
]
