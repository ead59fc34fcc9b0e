"""What the pages and the API accept. The pages' forms use the API's names."""

from typing import Any

from rest_framework import serializers

from cbvir.api import Strict, id_field
from taxonomy.exchange import promoting, readers
from taxonomy.exchange.readers.terms import MOST_LEVELS


def _text() -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, max_length=1000)


class Importing(Strict):
    dry_run = serializers.BooleanField(default=False)


class VocabularyFile(Importing):
    file = serializers.FileField()
    format = serializers.ChoiceField(list(readers.SUFFIXES), required=False, allow_blank=True)
    language = serializers.RegexField(r"^[a-zA-Z]{2,8}(-[a-zA-Z0-9]{1,8})*$", required=False, max_length=40)


class Promotion(Importing):
    kind = serializers.ChoiceField([promoting.FOLDERS, promoting.KEYWORDS])
    source: Any = _text()
    under = _text()
    levels = serializers.IntegerField(min_value=1, max_value=MOST_LEVELS, required=False)
    min_images = serializers.IntegerField(min_value=1, required=False)


class FeedbackFile(Importing):
    file = serializers.FileField()
    create_users = serializers.BooleanField(default=False)
    one_of = serializers.BooleanField(default=False)


class Exporting(Strict):
    release = _text()
    proposed = serializers.BooleanField(allow_null=True, default=None)
    predicted = serializers.BooleanField(allow_null=True, default=None)
    min_confidence = serializers.FloatField(required=False)
    categories = serializers.ListField(child=id_field(), required=False)


class ReleaseName(Strict):
    name = serializers.CharField()


class NewRelease(ReleaseName):
    note = serializers.CharField(required=False, allow_blank=True)
