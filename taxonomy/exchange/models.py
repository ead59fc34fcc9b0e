import uuid

from django.db import models
from django.utils import timezone

LONGEST_NAME = 100
LONGEST_NOTE = 1000


class Release(models.Model):
    """The categories and their members at one moment. It is never changed."""

    name = models.CharField(max_length=LONGEST_NAME)
    key = models.TextField(unique=True)  # the name, folded
    note = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
    file = models.FileField(upload_to="releases")  # see `releases`

    def __str__(self) -> str:
        return self.name


class Identity(models.Model):
    """One row: what names this library and its people in exports. Unlike the secret key, it survives a restore."""

    scheme = models.UUIDField(default=uuid.uuid4)
    pseudonym_key = models.UUIDField(default=uuid.uuid4)  # never exported

    def __str__(self) -> str:
        return self.scheme.urn

    @classmethod
    def own(cls) -> "Identity":
        return cls.objects.get_or_create(pk=1)[0]
