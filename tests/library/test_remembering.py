"""These commit, since nothing is remembered inside a transaction."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from cbvir.accounts.models import OPERATOR
from cbvir.library import remembering, thumbnails
from cbvir.library.models import Image
from cbvir.library.scope import Scope
from search.copies import ruling
from search.models import Kinship
from taxonomy import decisions, queries
from taxonomy.review import dashboard
from tests.support.rows import add_images, subject_vectors

pytestmark = pytest.mark.django_db(transaction=True)


def shown():
    return remembering.count(Scope().listed().images().exclude(picture=""))


def test_a_count_is_kept_until_anything_that_it_reads_changes(library):
    ids = add_images(subject_vectors(0, 6))
    assert shown() == 6
    with CaptureQueriesContext(connection) as made:
        assert shown() == 6
    assert not any("library_image" in query["sql"] for query in made)

    add_images(subject_vectors(1, 2))
    assert shown() == 8
    thumbnails.discard(Image.objects.get(pk=ids[-1]))
    assert shown() == 7
    Kinship.objects.bulk_create(Kinship(image, pending=False, group=1) for image in ids[:3])
    for hidden, left in ((ids[1], 6), (ids[2], 5)):
        last = ruling.keep(OPERATOR, ids[0], [hidden])
        assert shown() == left
    ruling.undo(OPERATOR, last.pk)
    assert shown() == 6


def test_the_counts_of_categories_follow_each_decision(library):
    def counts():
        (category,) = queries.with_covers([dogs], Scope())
        return category.size, dashboard.figures(OPERATOR)["images"]["unfiled"]

    ids = add_images(subject_vectors(0, 6))
    dogs = decisions.create(OPERATOR, "Dogs", images=ids[:4])
    assert counts() == (4, 2)
    decisions.rule(OPERATOR, dogs.pk, remove=ids[:1])
    assert counts() == (3, 3)
    add_images(subject_vectors(1, 2))
    assert counts() == (3, 5)
    decisions.edit(OPERATOR, dogs.pk, status="deleted")
    assert counts()[1] == 8


def test_nothing_is_kept_from_a_transaction_that_is_undone(library):
    with transaction.atomic():
        add_images(subject_vectors(0, 5))
        assert shown() == 5
        transaction.set_rollback(True)
    add_images(subject_vectors(0, 2))
    assert shown() == 2


def test_a_query_on_a_table_without_a_counter_is_always_run(library):
    (image,) = add_images(subject_vectors(0, 1))
    stacked = Image.objects.filter(pk__in=Kinship.objects.filter(stack=1).values("image"))
    assert remembering.count(stacked) == 0
    Kinship.objects.create(image_id=image, stack=1)
    assert remembering.count(stacked) == 1
