import csv
import io

import pytest

from cbvir.accounts.models import OPERATOR, User
from cbvir.errors import Forbidden, Invalid
from cbvir.library.models import Image, Location
from cbvir.models import Event
from feedback import standing
from feedback.exchange import exporting, importing
from feedback.models import Mark, Session
from feedback.sessions import actions
from tests.support.rows import add_images, subject_vectors
from tests.support.searching import answer, ids_of, start

CLEAN = "user,session,image,mark\nann,1,a/0.jpg,yes\nann,1,a/1.jpg,no\nbea,1,a/2.jpg,unsure\n"


@pytest.fixture
def ids(library):
    return add_images(subject_vectors(0, 12), [f"a/{n}.jpg" for n in range(12)])


@pytest.fixture
def load(ids, tmp_path):
    def load(text, actor=OPERATOR, **options):
        (tmp_path / "marks.csv").write_text(text, encoding="utf-8")
        return importing.import_file(actor, tmp_path / "marks.csv", **{"create_users": True} | options)

    return load


def marks():
    return sorted(Mark.objects.values_list("session__user__name", "image__location__path", "value"))


def exported():
    exporting.export(OPERATOR, stream := io.StringIO(newline=""))
    return stream.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("/", "\\"),
        "Marks of May\n\n" + CLEAN.replace("user,session,image,mark", "User,SESSION,Image,Mark").replace("yes", "Yes"),
        CLEAN.replace("a/", "/nowhere/pictures/a/"),
    ],
)
def test_a_file_is_recorded_however_it_was_saved(load, text):
    load(text)
    assert marks() == [("ann", "a/0.jpg", "yes"), ("ann", "a/1.jpg", "no"), ("bea", "a/2.jpg", "unsure")]
    assert Session.objects.count() == 2


def test_an_image_may_be_an_id_and_the_mark_is_yes_without_a_column(load, ids):
    load(f"image,label,user\n{ids[3]},Cats,ann\n")
    assert marks() == [("ann", "a/3.jpg", "yes")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("ann,1,a/99.jpg,yes", "no image"),
        ("ann,1,a/3.jpg,perhaps", "perhaps"),
        (",1,a/3.jpg,yes", "user"),
        ("ann,,a/3.jpg,yes", "session or a label"),
        ("ann,1,a/0.jpg,no", "row 2"),
    ],
)
def test_one_bad_row_is_named_and_nothing_is_written(load, row, cause):
    before = Event.objects.count()
    with pytest.raises(Invalid, match=f"Row 5: .*{cause}"):
        load(CLEAN + row)
    assert (marks(), User.objects.count(), Event.objects.count()) == ([], 0, before)


def test_unknown_people_are_added_only_when_asked(load):
    with pytest.raises(Invalid, match="--create-users"):
        load(CLEAN, create_users=False)


def test_a_path_in_two_sources_needs_the_source_column(load):
    (other,) = add_images(subject_vectors(1, 1), ["a/0.jpg"], source="scans")
    with pytest.raises(Invalid, match="could be"):
        load(CLEAN)
    load("user,session,image,source\nann,1,a/0.jpg,scans\n")
    assert Mark.objects.get().image_id == other


def test_a_dry_run_counts_and_writes_nothing(load):
    assert load(CLEAN, dry_run=True) == importing.Outcome(sessions=2, marks=3, users=2, already_there=0)
    assert (marks(), User.objects.count()) == ([], 0)


def test_a_second_import_does_not_bring_back_a_retracted_mark(load, ids):
    load(CLEAN)
    session = Session.objects.get(user__name="ann")
    actions.retract(session.user, session, ids[0])
    assert load(CLEAN).sessions == 0
    assert marks() == [("ann", "a/1.jpg", "no"), ("bea", "a/2.jpg", "unsure")]
    assert [mark.image_id for mark in standing.replay(session)] == [ids[1]]


def test_a_member_may_not_import(load, person):
    with pytest.raises(Forbidden):
        load(CLEAN, actor=person("ann"), create_users=False)


def test_an_export_loses_no_mark_and_no_meaning_in_a_new_library(load, person, api):
    ann = api(person("=ann"))
    for query in ({"text": "red"}, {"private": True}, {"goal": "target"}):
        state = start(ann, page_size=3, **query)
        answer(ann, state, {ids_of(state)[0]: "yes", ids_of(state)[1]: "no"})
    load("user,image,label\nbea,a/1.jpg,Cat\nbea,a/2.jpg,Dog\n", one_of=True)
    first = exported()
    assert {row["kind"] for row in csv.DictReader(io.StringIO(first))} == {"category", "private", "target", "one-of"}
    assert load(first).sessions == 0

    Session.objects.all().delete()
    load(first)
    assert exported() == first


def test_a_models_predictions_are_not_exported_as_somebodys_marks(load, ids, person, api):
    load(CLEAN)
    before, curator = exported(), api(person("cora", "curator"))
    campaign = curator.post("/api/v1/campaigns/", {"labels": ["cat", "dog"]}).json()["id"]
    predictions = {"model": "net", "answers": [{"image": ids[0], "answer": "cat"}]}
    assert curator.post(f"/api/v1/campaigns/{campaign}/predictions/", predictions).json() == {"recorded": 1}
    assert exported() == before


def test_marks_do_not_pass_through_an_export_to_a_picture_that_took_the_path(load, ids):
    load(CLEAN)
    Image.objects.filter(pk__in=ids[:2]).update(state=Image.State.MISSING)
    Location.objects.filter(image=ids[5]).update(path="a/0.jpg")
    assert [row["image"] for row in csv.DictReader(io.StringIO(exported()))] == ["a/1.jpg", "a/2.jpg"]


def test_full_width_characters_and_a_full_stop_change_nothing(load):
    load(CLEAN.replace("ann,1,a/0.jpg,yes", "ann,１,a/0.jpg,ｙｅｓ").replace("unsure", "Unsure."))
    assert [mark for *_, mark in marks()] == ["yes", "no", "unsure"]
    assert Session.objects.count() == 2


def test_a_no_under_another_heading_is_not_taken_for_a_yes(load):
    with pytest.raises(Invalid, match="answer seems to hold marks"):
        load(CLEAN.replace("mark", "Answer"))
