"""What only shows through the whole product: drift, the quorum's settings, names, and helping to organise."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from cbvir import preferences
from cbvir.accounts.models import OPERATOR
from cbvir.library.models import Image
from feedback import standing
from feedback.models import Session
from taxonomy.models import Category
from tests.support.categories import categories, holding
from tests.support.rows import add_subjects
from tests.support.searching import answer, honest, ids_of, search_for, start


@pytest.fixture
def subjects(library):
    return add_subjects()


@pytest.fixture
def people(person):
    return [person(name) for name in ("ann", "bea", "cy")]


@pytest.fixture
def teach(people, api):
    crowd = [api(user) for user in people]
    return lambda wanted, first=0: [search_for(client, wanted, first + n) for n, client in enumerate(crowd)]


@transaction.atomic
def let_pass(days):
    """Makes everything so far that much older."""
    then = timezone.now() - timedelta(days=days)
    Session.objects.update(started=then, last_marked=then)
    Category.objects.update(created=then)
    standing.announce(*Session.objects.values_list("pk", flat=True))


def test_recent_interest_orders_the_categories(subjects, teach, people, api):
    def listed():
        categories()
        return [category["id"] for category in api(people[0]).get("/api/v1/categories/").json()["results"]]

    teach(subjects[0])
    old = holding(subjects[0])["id"]
    let_pass(90)
    teach(subjects[1])
    new = holding(subjects[1])["id"]
    assert listed() == [new, old]
    let_pass(60)
    teach(subjects[0], first=5)
    assert listed() == [old, new]


def test_a_stale_proposal_fades_and_returns_but_an_approved_category_stays(subjects, teach, person, api):
    teach(subjects[0])
    teach(subjects[1])
    proposal, approved = holding(subjects[0])["id"], holding(subjects[1])["id"]
    api(person("cat", "curator")).patch(f"/api/v1/categories/{approved}/", {"status": "approved"})
    let_pass(400)
    assert len(categories()) == 2  # nothing ages while nobody uses the library
    teach(subjects[2])
    assert {category["id"] for category in categories()} == {approved, holding(subjects[2])["id"]}
    teach(subjects[0], first=5)
    assert holding(subjects[0])["id"] == proposal


def test_the_number_of_people_is_a_setting(subjects, people, api):
    search_for(api(people[2]), subjects[1])
    for example, user in enumerate([*people[:2], people[0]]):
        search_for(api(user), subjects[0], example)
    assert categories() == []
    preferences.change(OPERATOR, {"quorum": 2})
    assert holding(subjects[0])


def test_a_name_comes_from_the_members_keywords(subjects, teach):
    Image.objects.update(keywords=["Archive"])
    Image.objects.filter(pk__in=subjects[0][:20]).update(keywords=["Archive", "Lighthouses"])
    teach(subjects[0])
    assert holding(subjects[0])["name"] == "Lighthouses"


def test_helping_to_organise_mixes_filed_with_unfiled_and_makes_a_category(subjects, teach, people, api, client):
    teach(subjects[0])
    assert holding(subjects[0])
    client.force_login(people[0])
    assert 'name="method" value="organise"' in client.get("/organise/").text
    for helper in map(api, people):
        state = start(helper, method="organise", page_size=50)
        assert len(set(ids_of(state)) & set(subjects[0])) == 25
        for _ in range(2):
            state = answer(helper, state, honest(state, subjects[1]))
    assert holding(subjects[1])
    unfiled = client.get("/categories/unfiled/").context["images"]
    assert {image.pk for image in unfiled} == {image for own in subjects[2:] for image in own}
