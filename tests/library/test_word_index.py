import pytest
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from cbvir.library.ingest.records import searchable_words
from cbvir.library.models import Image
from cbvir.text import words_of
from search import filters, words

pytestmark = pytest.mark.django_db

TEXTS = st.lists(
    st.sampled_from(["cat", "cats", "AND", "near", "Été", "हिंदी", "7", '"', "*", "a_b", "keyword:"]), max_size=4
)


def holds_in_a_row(text, phrase):
    own, wanted = words_of(text), words_of(phrase)
    return bool(wanted) and any(own[at : at + len(wanted)] == wanted for at in range(len(own)))


@given(st.lists(st.tuples(TEXTS, TEXTS, TEXTS), min_size=2, max_size=5), TEXTS)
def test_a_phrase_is_found_within_one_field_after_any_edit_or_deletion(texts, phrase):
    phrase, fields = " ".join(phrase), {}
    with transaction.atomic():
        for before, title, caption in ([" ".join(text) for text in own] for own in texts):
            image = Image.objects.create(width=1, height=1, words=searchable_words(Image(title=before), ""))
            image.words = searchable_words(Image(title=title, caption=caption), "")
            image.save()
            fields[image.pk] = title, caption
        del fields[image.pk]
        image.delete()

        holding = {pk for pk, own in fields.items() if any(holds_in_a_row(text, phrase) for text in own)}
        assert {image.pk for image in Image.objects.filter(words.holding(phrase))} == holding
        assert {image.pk for image in Image.objects.exclude(words.holding(phrase))} == fields.keys() - holding
        transaction.set_rollback(True)


def test_parts_of_unspaced_scripts_and_whole_keywords_are_found():
    described = Image(caption="東京の夜 skyline", keywords=["New York|Old town"])
    image = Image.objects.create(width=1, height=1, words=searchable_words(described, "x" * 5000))

    assert list(Image.objects.filter(words.holding_each("skyline 京の"))) == [image]
    assert list(Image.objects.filter(filters.condition("keyword", "old town", None))) == [image]
    assert not Image.objects.filter(filters.condition("keyword", "old", None))
