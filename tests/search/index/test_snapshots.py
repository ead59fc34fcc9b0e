"""The index in memory and the one on disk, held to the same answers: those of a plain NumPy scan."""

import stat
import threading

import numpy as np
import pytest
from django.db import transaction
from django.db.models import Q

from cbvir import revisions
from cbvir.errors import Unavailable
from cbvir.library.models import LIBRARY_REVISION, Image
from cbvir.library.scope import Scope
from search import index, recipes, scopes
from search.models import Recipe, Vector
from search.snapshot import codes, rows, store
from search.snapshot.space import SnapshotSpace
from search.space import unit
from tests.support.rows import add_images, subject_vectors

SUBJECTS, EACH = 20, 100


def restart():
    index._indexes.clear()


@pytest.fixture
def on_disk(library, monkeypatch):
    """Everything happens at a size that a test can make. The caller waits, since a thread would not see its rows."""
    monkeypatch.setattr(index, "FRESH", 300)
    monkeypatch.setattr(index, "MOST_FRESH", 300)
    monkeypatch.setattr(codes, "READ_LEAST", 0)
    monkeypatch.setattr(rows, "KEPT_BYTES", 0)


@pytest.fixture(params=["in memory", "on disk"])
def either(request, library):
    if request.param == "on disk":
        request.getfixturevalue("on_disk")
    ids = fill()
    assert isinstance(index.embeddings(Scope()), SnapshotSpace) == (request.param == "on disk")
    return ids


def fill(seed=0, each=EACH):
    return np.array(add_images(np.concatenate([subject_vectors(subject, each, seed) for subject in range(SUBJECTS)])))


@transaction.atomic
def rewrite(image, vector):
    data, revision = recipes.active_model().pack(vector), revisions.advance(LIBRARY_REVISION)
    Vector.objects.filter(image=image).update(data=data, revision=revision)


@transaction.atomic
def change(images, **fields):
    Image.objects.filter(pk__in=list(images)).update(revision=revisions.advance(LIBRARY_REVISION), **fields)


def assert_true_to_the_database(scope=None, count=25):
    scope = scope or Scope()
    stored = dict(Vector.objects.filter(image__in=scope.images()).order_by("image").values_list("image", "data"))
    ids, vectors = np.array(list(stored)), recipes.active_model().unpack(list(stored.values()))
    space = index.embeddings(scope)
    assert space.ids.tolist() == ids.tolist()
    assert np.array_equal(space.vectors(ids[::-1]), vectors[::-1])
    # Differences of means, as feedback makes them, for every subject whether the scope holds it or not.
    means = np.array([subject_vectors(subject, 5, seed=9).mean(axis=0) for subject in range(SUBJECTS)])
    queries = means - np.roll(means, 1, axis=0) / 2
    found, scores = space.nearest(queries, count), queries @ vectors.T
    exact = ids[np.argsort(-scores, axis=1)[:, :count]]
    assert found.shape == exact.shape
    assert np.mean([np.isin(own, truth) for own, truth in zip(found, exact, strict=True)]) >= 0.98
    assert (np.diff(np.take_along_axis(scores, np.searchsorted(ids, found), 1)) <= 1e-6).all()


@pytest.mark.parametrize("count", [1, 25, 5000])
def test_nearest_images_are_those_of_a_scan(either, count):
    assert_true_to_the_database(count=count)


@pytest.mark.parametrize("kept", [np.s_[::2], np.s_[: 10 * EACH], np.s_[::100], np.s_[:1]])
def test_a_filter_leaves_full_and_true_answers(either, kept):
    change(either[kept].tolist(), rating=5)
    assert_true_to_the_database(Scope((Q(rating=5),)))


def test_new_edited_missing_and_returned_images_show_at_once_and_after_a_restart(either):
    before, old = index.embeddings(Scope()), index.embeddings(Scope()).vectors(either[:1])
    new = add_images(subject_vectors(30, 3))
    rewrite(either[0], subject_vectors(30, 1, seed=1)[0])
    change(either[1:60].tolist(), state=Image.State.MISSING)
    for _ in range(2):
        assert set(index.embeddings(Scope()).nearest(subject_vectors(30, 1, seed=2), 4)[0]) == {*new, either[0]}
        assert_true_to_the_database()
        assert index.coverage() == (len(either) - 56,) * 2
        restart()
    assert np.array_equal(before.vectors(either[:1]), old)
    index.embeddings(Scope())
    change(either[1:60].tolist(), state=Image.State.PRESENT)
    assert_true_to_the_database()


def test_views_of_a_space(either):
    space = index.embeddings(Scope())
    some = space.within(np.append(either[:10], 10**9))
    assert some.amended(less=either[:4], more=either[[3, 50]]).ids.tolist() == either[[*range(3, 10), 50]].tolist()
    assert some.holds(np.array([-1, either[0], either[10], 10**9])).tolist() == [False, True, False, False]
    assert some.within(either[20:]).nearest(space.vectors(either[:2]), 5).shape == (2, 0)
    with pytest.raises(KeyError):
        some.vectors(either[10:11])


def test_a_filter_runs_once_and_then_follows_the_changes(either, django_assert_num_queries):
    change(either[:10].tolist(), rating=5)
    first = index.embeddings(Scope((Q(rating=5),)))
    with django_assert_num_queries(2):  # the model, and the revision
        assert index.embeddings(Scope((Q(rating=5),))) is first
    change(either[5:15].tolist(), rating=1)
    assert index.embeddings(Scope((Q(rating=5),))).ids.tolist() == either[:5].tolist()


def test_a_filter_on_other_tables_is_run_each_time(either):
    scope = Scope((Q(vectors__pending=True),))
    assert not len(index.embeddings(scope).ids)
    Vector.objects.filter(image=either[0]).update(pending=True)
    assert index.embeddings(scope).ids.tolist() == [either[0]]


def files(settings, pattern="*"):
    return sorted((settings.HOME / "index").glob(f"*/{pattern}"))


def test_a_growing_library_extends_its_snapshot_and_at_last_outgrows_it(on_disk, settings):
    names = []
    for seed in range(4):
        fill(seed, each=25)
        assert_true_to_the_database()
        assert not len(index.embeddings(Scope()).matrix)
        names.append(*files(settings, "*.rows"))
    assert names[0] == names[1] == names[2] != names[3]
    assert {stat.S_IMODE(file.stat().st_mode) for file in files(settings)} == {0o600}


def test_a_restart_reads_the_snapshot_and_writes_nothing(on_disk, settings):
    fill()
    index.embeddings(Scope())
    written = [(file, file.stat().st_mtime_ns) for file in files(settings)]
    restart()
    assert_true_to_the_database()
    assert [(file, file.stat().st_mtime_ns) for file in files(settings)] == written


@pytest.mark.parametrize("pattern", ["*.rows", "*.npz"])
@pytest.mark.parametrize("left", [None, 0, 0.5])
def test_a_lost_or_cut_file_is_made_again(on_disk, settings, pattern, left):
    fill(each=25)
    index.embeddings(Scope())
    restart()
    (file,) = files(settings, pattern)
    content = file.read_bytes()
    file.unlink()
    if left is not None:
        file.write_bytes(content[: int(left * len(content))])
    assert_true_to_the_database()


def test_what_a_killed_writer_left_is_overwritten(on_disk, settings):
    fill(each=25)
    index.embeddings(Scope())
    with files(settings, "*.rows")[0].open("ab") as file:
        file.write(b"half a row")
    fill(1, each=25)
    assert_true_to_the_database()


def test_a_snapshot_of_another_history_is_not_believed(on_disk):
    with transaction.atomic():
        fill(each=25)
        index.embeddings(Scope())
        transaction.set_rollback(True)
    restart()
    fill(1, each=25)
    assert_true_to_the_database()


def test_a_home_that_cannot_be_written_gets_a_sentence(on_disk, settings):
    fill(each=25)
    (settings.HOME / "index").touch()
    with pytest.raises(Unavailable, match="cannot be written"):
        index.embeddings(Scope())


def test_other_recipes_are_scanned_exactly(on_disk):
    ids, recipe = fill(each=25), Recipe.objects.create(kind=Recipe.Kind.DESCRIPTOR, name="test", version="1")
    values = np.random.default_rng(0).normal(size=(len(ids), 7)).astype(np.float32)
    Vector.objects.bulk_create(
        Vector(recipe=recipe, image_id=image, data=recipe.pack(row), pending=False, revision=1)
        for image, row in zip(ids.tolist(), values, strict=True)
    )
    space = index.space_of(recipe, Scope())
    assert isinstance(space, SnapshotSpace)
    assert np.array_equal(space.nearest(unit(values[:3]), 9), ids[np.argsort(-unit(values[:3]) @ values.T)[:, :9]])


@pytest.mark.django_db(transaction=True)
def test_several_indexes_renew_one_snapshot_while_they_answer(on_disk, monkeypatch, settings):
    monkeypatch.setattr(index, "MOST_FRESH", 10**6)
    recipe = recipes.active_model()
    processes = [index.Index(recipe) for _ in range(3)]
    for seed in range(2):
        fill(seed, each=25)
        assert {len(own.space(recipe, Scope()).ids) for own in processes} == {500 * (seed + 1)}
        for thread in threading.enumerate():
            if thread.name == "snapshot":
                thread.join()
        assert [len(own.space(recipe, Scope()).matrix) for own in processes] == [0, 0, 0]
    assert len(store.read(recipe).ids) == 1000
    assert_true_to_the_database()


@pytest.mark.parametrize("wanted", [[], [7], [4999, 0, 2500, 0], list(range(4000, 5000, 2))])
def test_rows_of_a_large_file_read_the_same_whether_scattered_or_close(wanted, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "KEPT_BYTES", 0)
    stored = np.random.default_rng(0).normal(size=(5000, 300)).astype("<f2")
    stored.tofile(tmp_path / "rows")
    found = rows.Rows(tmp_path / "rows", *stored.shape, "<f2").read(np.array(wanted, np.int64))
    assert np.array_equal(found, stored[wanted])


def test_a_search_that_reads_every_list_proposes_the_nearest():
    vectors = unit(np.random.default_rng(0).normal(size=(3000, 48)))
    found = codes.Codes.trained(vectors, 20)
    found.add(vectors, np.arange(3000))
    assert len(vectors) < codes.READ_LEAST
    assert set(range(12)) <= set(found.proposals(vectors[:12], 10, np.ones(3000, bool)).tolist())


def test_the_flags_of_a_person_with_hidden_sources_are_kept(library):
    fill(each=2)
    scope, masks = Scope((~Q(location__source__in=[99]),)), scopes.Masks()
    assert masks.of(scope, 1) is masks.of(scope, 1)
