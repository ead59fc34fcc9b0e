"""What a closed collection, or an unapproved proposal, must not give away."""

import pytest
from django.test import Client

from cbvir import preferences
from cbvir.accounts.models import OPERATOR, Collection, Group
from cbvir.accounts.signals import access_changed
from cbvir.errors import Invalid
from cbvir.library.models import Image, Source
from cbvir.library.scope import scope_for
from feedback.models import Round
from search.facets import FACETS
from search.filters import FILTERS
from taxonomy import decisions
from taxonomy.pipeline import run
from tests.support import searching
from tests.support.desk import all_mark, fresh, members_of
from tests.support.rows import add_images, subject_vectors

SECRET = "Nightjar"


@pytest.fixture
def subjects(library):
    """The first subject, and the first half of the second, are in a source of their own."""
    vault = [add_images(subject_vectors(subject, count), source="vault") for subject, count in ((0, 30), (1, 20))]
    Image.objects.filter(pk__in=vault[0] + vault[1]).update(keywords=[SECRET])
    rest = [add_images(subject_vectors(subject, 30)) for subject in range(2, 7)]
    return [vault[0], vault[1] + add_images(subject_vectors(1, 10, seed=1)), *rest]


def close_vault(insiders):
    collection, group = Collection.objects.create(name="Vault", is_open=False), Group.objects.create(name="Inside")
    group.members.set(insiders)
    collection.groups.add(group)
    Source.objects.filter(name="vault").update(collection=collection)
    access_changed.send(Collection)


def everything_shown_to(user, category, image):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    pages = ["/categories/", f"/categories/?q={SECRET[:4]}", "/categories/graph/", "/categories/unfiled/", "/review/"]
    pages += ["/review/history/", "/review/dashboard/", f"/images/{image}/"]
    pages += [f"/categories/{category.pk}/{page}" for page in ("", "edit/", "add/", f"images/{image}/")]
    calls = ["categories/", "categories/?status=rejected", "proposals/", "decisions/", "dashboard/", "contributors/"]
    calls += [f"categories/{category.pk}/{call}" for call in ("", "images/", f"images/{image}/")]
    calls += [f"proposals/new-{category.pk}/"]
    responses = [client.get(url) for url in (*pages, *(f"/api/v1/{call}" for call in calls))]
    assert {response.status_code for response in responses} <= {200, 403, 409}
    return "".join(response.content.decode() for response in responses)


@pytest.mark.parametrize("role", ["viewer", "curator"])
def test_a_category_of_hidden_pictures_is_nowhere_to_be_seen(subjects, crowd, person, api, role):
    close_vault(crowd)
    hidden, mixed = all_mark(crowd, subjects, 0, label=SECRET), all_mark(crowd, subjects, 1, text=SECRET)
    assert (hidden.name, members_of(mixed)) == (SECRET, set(subjects[1]))
    child = decisions.create(OPERATOR, f"{SECRET} chicks", parents=[mixed.pk], images=subjects[0][:3])
    refused = decisions.create(OPERATOR, f"{SECRET} eggs", images=subjects[0][3:5])
    decisions.edit(OPERATOR, refused.pk, status="rejected")
    run.finish()

    outsider = person("out", role)
    shown = everything_shown_to(outsider, mixed, subjects[1][-1])
    assert SECRET not in shown
    assert not any(f"/images/{image}/" in shown for image in subjects[0] + subjects[1][:20])
    (listed,) = api(outsider).get("/api/v1/categories/").json()["results"]
    assert (listed["id"], listed["size"], listed["cover"] in subjects[1][20:]) == (mixed.pk, 10, True)
    for category in (hidden, child, refused):
        assert api(outsider).get(f"/api/v1/categories/{category.pk}/").status_code == 404
    assert SECRET in everything_shown_to(crowd[0], mixed, subjects[1][-1])


def test_a_curator_works_only_on_what_they_see(subjects, crowd, cat, api):
    close_vault(crowd)
    mixed, hidden = all_mark(crowd, subjects, 1), decisions.create(OPERATOR, SECRET, images=subjects[0][:3])
    desk, url = api(cat), f"/api/v1/categories/{mixed.pk}/"
    assert desk.patch(f"{url}images/", {"remove": subjects[1][:1]}).status_code == 404
    assert desk.post(f"{url}merge/", {"into": hidden.pk}).status_code == 404
    assert desk.put(f"{url}images/{subjects[1][0]}/vote/", {"mark": "no"}).status_code == 404
    assert desk.post(f"/api/v1/decisions/{hidden.decisions.get().pk}/undo/").status_code == 404
    assert desk.patch(url, {"name": SECRET}).status_code == 200
    pictures = desk.get(f"/api/v1/proposals/new-{mixed.pk}/").json()["pictures"]
    assert {*pictures["typical"], *pictures["borderline"]} == set(subjects[1][20:])
    assert desk.get("/api/v1/dashboard/").json()["images"] == {"confirmed": 0, "predicted": 10, "unfiled": 150}


def test_it_stays_hidden_when_its_last_member_goes(subjects, crowd, api):
    close_vault([])
    category = decisions.create(OPERATOR, SECRET, images=subjects[0][:1])
    empty = decisions.create(OPERATOR, "Nothing yet")
    run.finish()
    decisions.rule(OPERATOR, category.pk, remove=subjects[0][:1])
    assert [one["id"] for one in api(crowd[0]).get("/api/v1/categories/").json()["results"]] == [empty.pk]


def test_closing_a_collection_withdraws_the_names_that_came_from_it(subjects, crowd):
    mixed = all_mark(crowd, subjects, 1)
    assert (mixed.name, mixed.name_source) == (SECRET, "keywords")
    close_vault(crowd)
    assert fresh(mixed).name != SECRET
    run.finish()
    assert fresh(mixed).name == "Looks 1"


def test_proposals_can_be_hidden_until_they_are_approved(subjects, crowd, cat, api):
    preferences.change(OPERATOR, {"proposals": "hidden"})
    approved = all_mark(crowd, subjects, 2, label="Known")
    decisions.edit(cat, approved.pk, status="approved")
    proposed = all_mark(crowd, subjects, 3, label="Unheard")
    assert "Unheard" not in everything_shown_to(crowd[0], approved, subjects[3][0])
    assert "Unheard" in everything_shown_to(cat, approved, subjects[3][0])
    decisions.edit(cat, proposed.pk, status="approved")
    assert api(crowd[0]).get(f"/api/v1/categories/{proposed.pk}/").status_code == 200


def test_the_search_filter_and_facet_give_no_hidden_name_away(subjects, crowd):
    close_vault([])
    decisions.create(OPERATOR, SECRET, images=subjects[0][:2])
    known = decisions.create(OPERATOR, "Dogs", synonyms=["Hounds"], images=subjects[2][:3])
    images = scope_for(crowd[0]).images()
    assert FACETS["category"](images, 5, crowd[0]) == [(str(known.pk), "Dogs", 3)]
    assert images.filter(FILTERS["category"]("hounds", crowd[0])).count() == 3
    for name in (SECRET, "Unheard"):
        with pytest.raises(Invalid, match="There is no category"):
            FILTERS["category"](name, crowd[0])


@pytest.mark.parametrize("role", ["member", "curator"])
def test_a_hidden_proposal_divides_searches_for_curators_alone(subjects, crowd, person, api, role):
    preferences.change(OPERATOR, {"proposals": "hidden"})
    proposal, client = all_mark(crowd, subjects, 3, label="Unheard"), api(person("reader", role))
    size = len(members_of(proposal)) if role == "curator" else 0
    for asked in ({"filters": {"category": str(proposal.pk)}}, {"text": f"category:{proposal.pk}"}):
        assert len(searching.start(client, page_size=100, **asked)["page"]) == size
    assert client.post("/api/v1/sessions/", {"text": "category:Unheard"}).status_code == (201 if size else 400)

    state = searching.start(client, examples=subjects[3][:3], page_size=10)
    shown = Round.objects.get(session=state["id"])
    for hit in shown.page:  # as if looks alone would not have found it
        hit["why"]["category"] = proposal.pk
    shown.save()
    reasons = {hit["why"]["category"] for hit in client.get(f"/api/v1/sessions/{state['id']}/").json()["page"]}
    facet = client.get(f"/api/v1/sessions/{state['id']}/facets/").json()["facets"]["category"]
    assert (reasons, [value["label"] for value in facet]) == (({proposal.pk}, ["Unheard"]) if size else ({None}, []))
