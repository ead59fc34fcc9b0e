from django.db import models
from django.utils import timezone

LONGEST_NAME = 100
LONGEST_NOTE = 1000


class Release(models.Model):
    """The categories and their members at one moment. It is never changed or deleted."""

    name = models.CharField(max_length=LONGEST_NAME)
    key = models.TextField(unique=True)  # the name, folded
    note = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
    file = models.FileField(upload_to="releases")  # see `releases`

    def __str__(self) -> str:
        return self.name
