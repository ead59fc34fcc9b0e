"""Each kind of proposal, through the API: it appears, a yes carries it out, and a no is remembered."""

from datetime import timedelta

import pytest
from django.utils import timezone

from taxonomy import decisions
from taxonomy.models import Category
from taxonomy.pipeline import run
from tests.support.desk import all_mark, fresh, members_of, parents_of

QUEUE = "/api/v1/proposals/"


@pytest.fixture
def desk(api, cat):
    return api(cat)


def waiting(desk, kind):
    run.finish()
    return [item for item in desk.get(QUEUE).json()["results"] if item["kind"] == kind]


def answer(desk, item, accept, **more):
    response = desk.post(f"{QUEUE}{item['key']}/", {"accept": accept} | more)
    assert response.status_code == 200, response.json()
    return response.json()


def refuse_then_accept(desk, cat, kind, more_marks, **more):
    (item,) = waiting(desk, kind)
    refusal = answer(desk, item, False)
    assert desk.post(f"{QUEUE}{item['key']}/", {"accept": True}).status_code == 409
    more_marks()
    run.rebuild(cat)
    assert waiting(desk, kind) == []
    assert desk.post(f"/api/v1/decisions/{refusal['id']}/undo/").status_code == 200
    (again,) = waiting(desk, kind)
    assert again["key"] == item["key"]
    answer(desk, again, True, **more)
    assert waiting(desk, kind) == []


def test_new_categories_come_largest_first_with_their_evidence(subjects, crowd, desk):
    small, large = all_mark(crowd, subjects, 0), all_mark(crowd, subjects, 1, 2, label="Two things")
    items = waiting(desk, "new")
    assert [item["category"]["id"] for item in items] == [large.pk, small.pk]
    both_looks = desk.get(f"{QUEUE}{items[0]['key']}/").json()["pictures"]["typical"][:2]
    assert sorted(image in subjects[1] for image in both_looks) == [False, True]
    item = desk.get(f"{QUEUE}{items[1]['key']}/").json()
    typical, borderline = item["pictures"]["typical"], item["pictures"]["borderline"]
    assert len({*typical, *borderline} & set(subjects[0])) == 12
    assert (item["category"]["people"], item["category"]["agreement"]) == (3, 1)


def test_a_new_category(subjects, crowd, cat, desk):
    category = all_mark(crowd, subjects, 0)
    refuse_then_accept(desk, cat, "new", lambda: all_mark(crowd, subjects, 0, start=3), name="Liners")
    assert (fresh(category).name, fresh(category).status) == ("Liners", "approved")


def test_a_merge_of_twins(subjects, crowd, cat, desk):
    first, second = (
        all_mark(crowd, subjects, 0, label="Liners"),
        all_mark(crowd[:2], subjects, 0, label="Steamers", saved=True),
    )
    refuse_then_accept(desk, cat, "merge", lambda: all_mark(crowd, subjects, 0, start=3, label="Liners"))
    assert fresh(second).merged_into == first


def test_a_crowds_category_is_offered_to_its_namesake_in_the_vocabulary(subjects, crowd, cat, desk):
    known = decisions.create(cat, "Vessels", synonyms=["Liners"])
    all_mark(crowd, subjects, 0, text="liners")
    assert waiting(desk, "new") == []
    answer(desk, *waiting(desk, "merge"), True)
    assert members_of(known) == set(subjects[0])


@pytest.mark.parametrize("term_first", [True, False])
def test_a_crowds_category_is_offered_to_the_term_that_is_seeded_with_its_pictures(
    subjects, crowd, cat, desk, term_first
):
    if not term_first:
        all_mark(crowd, subjects, 0, text="big boats")
    ships = decisions.create(cat, "Ships")
    if term_first:
        run.finish()
        all_mark(crowd, subjects, 0, text="big boats")
    assert waiting(desk, "new") == []
    answer(desk, *waiting(desk, "merge"), True)
    assert members_of(ships) == set(subjects[0])


def test_a_new_category_that_is_given_a_terms_name_joins_it(subjects, crowd, cat, desk):
    term, found = decisions.create(cat, "Unseedable"), all_mark(crowd, subjects, 3)
    assert desk.post(f"/api/v1/proposals/new-{found.pk}/", {"accept": True, "name": "unseedable"}).status_code == 200
    assert (fresh(found).merged_into, members_of(term)) == (term, set(subjects[3]))


def test_a_term_loses_its_wrong_seeds_when_a_category_is_merged_into_it(subjects, crowd, cat):
    term, found = decisions.create(cat, "Ships"), all_mark(crowd, subjects, 3)
    seeds = members_of(term)
    merge = decisions.merge(cat, found.pk, term.pk)
    run.finish()
    assert members_of(term) == set(subjects[3])
    decisions.undo(cat, merge.pk)
    run.finish()
    assert set() < members_of(term) == seeds <= set(subjects[0])


def test_a_campaigns_label_does_not_take_over_a_proposal_by_its_guessed_name(subjects, crowd, cat):
    found = all_mark(crowd, subjects, 3)
    assert decisions.named(cat, fresh(found).name, subjects[0][0]) != found
    assert fresh(found).status == "proposed"


def test_a_split(subjects, crowd, cat, desk):
    all_mark(crowd, subjects, 4, 5, label="Mixed on purpose")
    all_mark(crowd, subjects, 4, 5, start=3, label="Mixed on purpose")
    all_mark(crowd[:2], subjects[1:], 0, label="Jaguar")
    both = all_mark(crowd, subjects[:1] + subjects[2:], 0, label="Jaguar")
    more = lambda: all_mark(crowd, subjects[:1] + subjects[2:], 0, start=3, label="Jaguar")  # noqa: E731
    refuse_then_accept(desk, cat, "split", more, name="Cars")
    assert (members_of(both), members_of(Category.objects.get(given_name="Cars"))) == tuple(map(set, subjects[:2]))


def test_the_crowd_only_proposes_a_parent_for_an_approved_category(subjects, crowd, cat, desk):
    child = all_mark(crowd, subjects, 0, label="Liners")
    decisions.edit(cat, child.pk, status="approved")
    parent = all_mark(crowd, subjects, 0, 1, label="Craft")
    assert parents_of(child) == set()
    refuse_then_accept(desk, cat, "parent", lambda: all_mark(crowd, subjects, 0, 1, start=3, label="Craft"))
    assert parents_of(child) == {parent.pk}
    decisions.edit(cat, child.pk, parents=[])
    assert waiting(desk, "parent") == []


def test_the_crowd_only_proposes_a_name_for_an_approved_category(subjects, crowd, cat, desk):
    category = all_mark(crowd, subjects, 0)
    decisions.edit(cat, category.pk, status="approved", name="Vessels")
    all_mark(crowd, subjects, 0, start=3, text="liners")
    assert fresh(category).name == "Vessels"
    refuse_then_accept(desk, cat, "name", lambda: all_mark(crowd, subjects, 0, start=6, text="Liners"))
    assert fresh(category).name.lower() == "liners"


def test_doubtful_members(subjects, cat, desk):
    category = decisions.create(cat, "Ships")
    (item,) = waiting(desk, "members")
    first = desk.get(f"{QUEUE}{item['key']}/").json()["pictures"]["doubtful"]
    answer(desk, item, True, images=first, wrong=first[:2])
    second = desk.get(f"{QUEUE}{item['key']}/").json()["pictures"]["doubtful"]
    answer(desk, item, False)
    run.rebuild(cat)
    assert {row.image_id for row in category.memberships.all() if row.state == "confirmed"} == set(first[2:])
    assert members_of(category).isdisjoint([*first[:2], *second])


def test_the_dashboard_counts_filing_interest_and_people(subjects, crowd, cat, desk):
    fading = all_mark(crowd, subjects, 0, when=timezone.now() - timedelta(days=40))
    rising = all_mark(crowd, subjects, 1)
    decisions.edit(cat, rising.pk, status="approved")
    Category.objects.filter(pk=fading.pk).update(created=timezone.now() - timedelta(days=22))
    figures = desk.get("/api/v1/dashboard/").json()
    assert figures["images"] == {"confirmed": 36, "predicted": 24, "unfiled": 120}
    assert [(point["approved"], point["proposed"]) for point in figures["categories"]] == [(0, 1)] * 11 + [(1, 1)]
    moves = {way: [(row["id"], row["before"], row["now"]) for row in rows] for way, rows in figures["interest"].items()}
    assert moves == {"rising": [(rising.pk, 0, 3)], "falling": [(fading.pk, 3, 0)]}
    assert figures["agreement"]["bands"][-1] == {"from": 0.95, "categories": 2}

    assert (
        desk.patch(f"/api/v1/contributors/{crowd[2].pk}/", {"set_aside": True}).json()["summary"]
        == "cy: marks set aside"
    )
    people = desk.get("/api/v1/contributors/").json()["results"]
    assert [(one["name"], one["searches"], one["set_aside"]) for one in people] == [
        ("cy", 2, True),
        ("ann", 2, False),
        ("bea", 2, False),
    ]
    assert all(0.5 < one["reliability"] <= 1 for one in people)
