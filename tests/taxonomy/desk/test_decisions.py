"""Each decision shows at once, outlasts more marks and a rebuild, and can be undone."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from cbvir.accounts.models import OPERATOR
from cbvir.errors import Conflict, Forbidden, Invalid, NotFound
from feedback.models import Mark
from taxonomy import decisions, rows, standings, votes
from taxonomy.decisions import Entry
from taxonomy.decisions.ruling import carry_over
from taxonomy.models import Category, Decision, Membership
from taxonomy.pipeline import run
from taxonomy.pipeline.publishing import Publisher
from taxonomy.review import provenance
from tests.support.desk import all_mark, fresh, mark, members_of, parents_of, state
from tests.support.rows import add_images, subject_vectors


def test_a_merge_shows_at_once_takes_in_later_marks_and_is_undone_whole(subjects, crowd, cat):
    ships, boats = (all_mark(crowd, subjects, subject, label=name) for subject, name in enumerate(["Liners", "Skiffs"]))
    child = decisions.create(cat, "Canoes", parents=[boats.pk], images=subjects[5][:2])
    before = state()
    merge = decisions.merge(cat, boats.pk, ships.pk)
    assert members_of(ships) == {*subjects[0], *subjects[1], *subjects[5][:2]}
    assert (fresh(ships).synonyms, fresh(ships).searches, parents_of(child)) == (["Skiffs"], 6, {ships.pk})
    decisions.undo(cat, merge.pk)
    assert state() == before

    decisions.merge(cat, boats.pk, ships.pk)
    newcomers = add_images(subject_vectors(1, 3, seed=1))
    all_mark(crowd, subjects, 1, start=3)
    run.rebuild(cat)
    assert set(state()["categories"]) == {ships.pk, child.pk}
    assert members_of(ships) >= {*subjects[1], *newcomers}


def test_a_closing_full_stop_makes_no_other_name_but_a_sign_does(subjects, crowd, cat):
    category = decisions.create(cat, "Class C")
    assert all_mark(crowd, subjects, 3, label="class c.") == category
    with pytest.raises(Conflict, match="already called"):
        decisions.create(cat, "Class C.")
    assert len({decisions.create(cat, name).anchor for name in ("Class C++", "Class C#", ".", "...")}) == 4


def test_a_split_takes_its_searches_along(subjects, crowd, cat):
    all_mark(crowd, subjects[:1] + subjects[2:], 0, label="Jaguar")
    both = all_mark(crowd, subjects[1:], 0, label="Jaguar")
    cars = decisions.split(cat, both.pk, subjects[1][:18], "Jaguar cars")
    assert members_of(cars) == set(subjects[1][:18])
    run.rebuild(cat)
    assert (members_of(both), members_of(cars)) == (set(subjects[0]), set(subjects[1]))
    decisions.undo(cat, cars.decisions.get().pk)
    run.finish()
    assert set(state()["categories"]) == {both.pk}
    assert members_of(both) == {*subjects[0], *subjects[1]}


def test_removing_what_people_marked_stops_the_prediction_of_its_like(subjects, crowd, cat):
    category = all_mark(crowd, subjects, 0, 1, label="Liners")
    removal = decisions.rule(cat, category.pk, remove=subjects[1][:18])
    run.finish()
    assert members_of(category) == set(subjects[0])
    decisions.undo(cat, removal.pk)
    run.finish()
    assert members_of(category) == {*subjects[0], *subjects[1]}


def test_a_cycle_is_refused_with_its_path(cat):
    top = decisions.create(cat, "Life")
    middle = decisions.create(cat, "Animals", parents=[top.pk])
    bottom = decisions.create(cat, "Dogs", parents=[middle.pk])
    before = state()
    with pytest.raises(Conflict, match=r"cycle: Dogs > Life > Animals > Dogs\."):
        decisions.edit(cat, top.pk, name="Beings", add_parent=bottom.pk)
    with pytest.raises(Conflict, match=r"cycle: Life > Life\."):
        decisions.edit(cat, top.pk, parents=[top.pk])
    assert (state(), Decision.objects.count()) == (before, 3)


def test_an_undo_that_would_close_a_cycle_is_refused(cat):
    one = decisions.create(cat, "One")
    two = decisions.create(cat, "Two", parents=[one.pk])
    moved = decisions.edit(cat, two.pk, parents=[])
    decisions.edit(cat, one.pk, parents=[two.pk])
    with pytest.raises(Conflict, match="cycle"):
        decisions.undo(cat, moved.pk)


def test_deleting_moves_the_children_up(subjects, cat):
    top = decisions.create(cat, "Life")
    middle = decisions.create(cat, "Animals", parents=[top.pk], images=subjects[0][:1])
    bottom = decisions.create(cat, "Dogs", parents=[middle.pk], images=subjects[1][:1])
    decisions.edit(cat, middle.pk, status="deleted")
    assert (parents_of(bottom), members_of(top)) == ({top.pk}, {subjects[1][0]})


def test_an_edit_of_an_old_copy_is_refused(cat, person):
    category = decisions.create(cat, "Dogs")
    decisions.edit(person("dee", "curator"), category.pk, version=category.version, description="Hers")
    with pytest.raises(Conflict, match="since you loaded"):
        decisions.edit(cat, category.pk, version=category.version, description="Mine")
    assert fresh(category).description == "Hers"


def test_an_undo_leaves_later_decisions_alone_and_never_overrules_one(cat):
    category = decisions.create(cat, "Dogs")
    first, described = (
        decisions.edit(cat, category.pk, name="Hounds"),
        decisions.edit(cat, category.pk, description="Woof"),
    )
    second = decisions.edit(cat, category.pk, name="Canines")
    with pytest.raises(Conflict, match=f"Decision {second.pk} .*Canines"):
        decisions.undo(cat, first.pk)
    with pytest.raises(Conflict, match="builds on"):
        decisions.undo(cat, category.decisions.earliest("pk").pk)
    decisions.undo(cat, described.pk)
    assert (fresh(category).name, fresh(category).description) == ("Canines", "")
    with pytest.raises(Conflict, match="already undone"):
        decisions.undo(cat, described.pk)


def test_members_flow_into_an_approved_category_but_not_a_locked_one(subjects, crowd, cat):
    flowing, locked = all_mark(crowd, subjects, 0), all_mark(crowd, subjects, 1)
    decisions.edit(cat, flowing.pk, status="approved")
    lock = decisions.edit(cat, locked.pk, locked=True)
    first, second = (add_images(subject_vectors(subject, 3, seed=1)) for subject in (0, 1))
    run.rebuild(cat)
    assert (members_of(flowing), members_of(locked)) == ({*subjects[0], *first}, set(subjects[1]))
    decisions.undo(cat, lock.pk)
    assert members_of(locked) == {*subjects[1], *second}


def test_without_prediction_only_marked_pictures_stay(subjects, crowd, cat):
    category = all_mark(crowd, subjects, 0)
    decisions.edit(cat, category.pk, predicts=False)
    marked = set(Mark.objects.filter(value="yes").values_list("image", flat=True))
    assert members_of(category) == marked < set(subjects[0])


def test_a_decision_made_during_an_update_is_not_overwritten(subjects, crowd, cat, monkeypatch):
    category, stage = all_mark(crowd, subjects, 0), Publisher.stage

    def decide_then_stage(*arguments):
        monkeypatch.setattr(Publisher, "stage", stage)
        decisions.rule(cat, category.pk, remove=subjects[0][20:], add=subjects[3][:1])
        decisions.edit(cat, category.pk, status="approved", name="Liners")
        stage(*arguments)

    monkeypatch.setattr(Publisher, "stage", decide_then_stage)
    all_mark(crowd, subjects, 0, start=3)
    assert (fresh(category).name, members_of(category)) == ("Liners", {*subjects[0][:20], subjects[3][0]})


def test_an_update_writes_only_the_category_that_it_touches(subjects, crowd, cat):
    first, _ = all_mark(crowd, subjects, 0), all_mark(crowd, subjects, 1)
    decisions.create(cat, "All", images=subjects[4])
    run.finish()
    before, newcomer = set(Membership.objects.values_list()), add_images(subject_vectors(0, 1, seed=1))[0]
    with CaptureQueriesContext(connection) as queries:
        run.catch_up()
    assert [row[1:3] for row in before ^ set(Membership.objects.values_list())] == [(first.pk, newcomer)]
    assert sum("INSERT INTO taxonomy_membership" in query["sql"] for query in queries) == 1


def test_one_persons_marks_are_set_aside_and_restored(subjects, crowd, cat):
    honest = all_mark(crowd * 2, subjects, 0)
    mark(crowd[0], subjects[1][:9], subjects[2][:9], label="Mischief", saved=True)
    run.finish()
    before, marks = state(), Mark.objects.count()
    decisions.set_aside(cat, crowd[0].pk)
    run.finish()
    assert "Mischief" not in [fields[0] for fields in state()["categories"].values()]
    assert fresh(honest).people == 2
    decisions.set_aside(cat, crowd[0].pk, False)
    run.finish()
    assert (state()["categories"], Mark.objects.count()) == (before["categories"], marks)


def test_a_rejected_category_does_not_return_through_other_peoples_searches(subjects, crowd, cat, person):
    decisions.edit(cat, all_mark(crowd, subjects, 0).pk, status="rejected")
    for user in crowd:
        decisions.set_aside(cat, user.pk)
    run.finish()
    all_mark([person(name) for name in ("dee", "eve", "fay")], subjects, 0)
    assert Category.objects.count() == 2
    assert state()["categories"] == {}


def test_a_guessed_link_passes_up_no_confirmed_member(subjects, crowd, cat):
    child = all_mark(crowd, subjects, 0, label="Liners")
    parent = all_mark(crowd, subjects, 0, 1, label="Craft")
    assert parents_of(child) == {parent.pk}
    decisions.rule(cat, child.pk, add=[stray := subjects[4][-1]])
    assert parent.memberships.get(image=stray).state == "predicted"
    decisions.edit(cat, child.pk, status="approved")
    assert parent.memberships.get(image=stray).state == "confirmed"


def test_a_category_with_only_a_name_is_seeded_until_marks_take_over(subjects, crowd, cat):
    ships, absent = decisions.create(cat, "Ships"), decisions.create(cat, "Zebras")
    run.finish()
    seeds = members_of(ships)
    assert len(seeds) > 10
    assert seeds <= set(subjects[0])
    assert {(row.source, row.state) for row in ships.memberships.all()} == {("seeded", "predicted")}
    assert members_of(absent) == set()
    decisions.rule(cat, ships.pk, add=[min(seeds)])
    run.finish()
    assert members_of(ships) == seeds

    decisions.edit(cat, absent.pk, name="Trees")
    all_mark(crowd[:1], subjects, 3, label="ships")
    assert members_of(ships) == {*subjects[3], min(seeds)}
    assert set() < members_of(absent) <= set(subjects[2])


def test_votes_confirm_and_dispute_at_once(subjects, crowd, cat):
    category = all_mark(crowd, subjects, 0)
    voted, predicted, outsider = subjects[0][6], subjects[0][-1], subjects[1][0]
    for image, value in ((voted, "no"), (predicted, "no"), (outsider, "yes")):
        votes.vote(crowd[0], category.pk, image, value)
    assert members_of(category) == {*subjects[0], outsider} - {predicted}
    assert category.memberships.get(image=voted).confidence == 0.5
    votes.vote(crowd[1], category.pk, voted, "no")
    votes.vote(crowd[0], category.pk, predicted, None)
    votes.vote(crowd[0], category.pk, outsider, "unsure")
    run.rebuild(cat)
    assert set(state()["categories"]) == {category.pk}
    assert members_of(category) == set(subjects[0]) - {voted}
    decisions.rule(cat, category.pk, add=[voted])
    assert voted in members_of(category)


def test_a_vote_retracted_through_its_session_stops_counting(subjects, crowd, api):
    category = all_mark(crowd, subjects, 0)
    votes.vote(crowd[0], category.pk, image := subjects[0][-1], "no")
    assert api(crowd[0]).delete(f"/api/v1/sessions/{category.polls.get().pk}/marks/{image}/").status_code < 300
    run.finish()
    assert image in members_of(category)


def test_every_membership_says_where_it_came_from(subjects, crowd, cat):
    category = all_mark(crowd, subjects, 0, label="Liners")
    decisions.import_categories(cat, [Entry(1, "liners", images=subjects[1][-1:])], "a list")
    ruling = decisions.rule(cat, category.pk, add=subjects[2][-1:], remove=subjects[0][:1])
    images = [subjects[0][6], subjects[0][-1], subjects[1][-1], subjects[2][-1], subjects[0][0], subjects[1][0]]
    accounts = [provenance.why(cat, category, image) for image in images]
    assert [(one["state"], one["origin"], one["votes"]["yes"]) for one in accounts] == [
        ("confirmed", "voted", 3),
        ("predicted", "predicted", 0),
        ("confirmed", "imported", 0),
        ("confirmed", "curator", 0),
        ("no", "curator", 1),
        ("no", "voted", 0),
    ]
    assert {voter["person"] for voter in accounts[0]["voters"]} == {"ann", "bea", "cy"}
    assert (accounts[3]["decision"]["id"], accounts[3]["decision"]["by"]) == (ruling.pk, "cat")
    assert provenance.why(crowd[0], category, images[0]).keys().isdisjoint({"voters", "decision"})


def test_a_labelled_search_with_only_a_no_is_on_record(subjects, crowd, cat):
    category = decisions.create(cat, "Animals")
    mark(crowd[0], [], subjects[0][:1], label="ANIMALS")
    assert [one.image_id for one in standings.marks_on(category)] == subjects[0][:1]


def test_an_import_tells_namesakes_apart_and_overrules_nobody(subjects, cat):
    entries = [Entry(year, year) for year in ("2019", "2020")]
    entries += [Entry((y, 1), "Misc", parents=[y], images=subjects[n][:3]) for n, y in enumerate(("2019", "2020"))]
    ids = decisions.import_categories(cat, entries, "folders").ids
    decisions.edit(cat, ids["2019", 1], parents=[])
    decisions.rule(cat, ids["2020", 1], remove=subjects[1][:1])
    before, again = state(), decisions.import_categories(cat, entries, "folders")
    assert (again.ids, again.decision, state()) == (ids, None, before)


@pytest.mark.parametrize(
    ("refusal", "change"),
    [
        (Invalid, {"name": " "}),
        (Invalid, {"name": "x" * 201}),
        (Invalid, {"description": "\0"}),
        (Invalid, {"status": "merged"}),
        (Conflict, {"name": "CATS"}),
        (NotFound, {"parents": [2**70]}),
    ],
)
def test_a_bad_edit_writes_nothing(cat, refusal, change):
    category, _ = decisions.create(cat, "Dogs"), decisions.create(cat, "Cats")
    before = state()
    with pytest.raises(refusal):
        decisions.edit(cat, category.pk, **{"synonyms": ["Hounds"]} | change)
    assert (state(), Decision.objects.count()) == (before, 2)


def test_a_member_decides_nothing(crowd, cat):
    category, ann = decisions.create(cat, "Dogs"), crowd[0]
    for attempt in (
        lambda: decisions.create(ann, "Cats"),
        lambda: decisions.edit(ann, category.pk, name="Cats"),
        lambda: decisions.rule(ann, category.pk, add=[1]),
        lambda: decisions.set_aside(ann, cat.pk),
        lambda: decisions.undo(ann, category.decisions.get().pk),
    ):
        with pytest.raises(Forbidden):
            attempt()


def test_rulings_on_hidden_copies_pass_to_the_kept_one_but_overrule_none_of_its_own(subjects, cat):
    kept, hidden = subjects[0][:2]
    gains, refuses = (decisions.create(cat, name, images=[hidden]) for name in ("Dogs", "Cats"))
    decisions.rule(cat, refuses.pk, remove=[kept])
    carry_over(cat, kept, [hidden])
    assert (members_of(gains), members_of(refuses)) == ({kept, hidden}, {hidden})


@pytest.mark.parametrize("then", ["the worker", "a decision", "an undo"])
def test_an_import_that_dies_among_its_members_is_completed(library, monkeypatch, then):
    images = add_images(subject_vectors(0, 30))
    entries = [Entry(1, "All"), Entry(2, "Some", parents=[1], images=images)]

    def dying_after_one(parts):
        yield next(parts)
        raise SystemExit

    with monkeypatch.context() as dying:
        dying.setattr(rows, "MOST_PARAMETERS", 10)
        dying.setattr(rows, "in_turns", dying_after_one)
        with pytest.raises(SystemExit):
            decisions.import_categories(OPERATOR, entries, "a list")
    top, below = (Category.objects.get(given_name=name) for name in ("All", "Some"))
    assert below.rulings.count() == 10

    if then == "a decision":
        decisions.rule(OPERATOR, below.pk, remove=[images.pop()])
    elif then == "an undo":
        decisions.undo(OPERATOR, below.decisions.get().pk)
        images = []
    run.finish()
    assert set(members_of(top)) == set(members_of(below)) == set(images)
