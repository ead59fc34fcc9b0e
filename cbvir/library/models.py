from django.db import models
from django.urls import reverse
from django.utils import timezone

from cbvir.models import Claimable

# Stamped on an image whenever its state or source changes, and on a vector whenever it is written.
LIBRARY_REVISION = "library"


class Source(models.Model):
    """A place that pictures come from."""

    name = models.CharField(max_length=200, unique=True)
    root = models.TextField()

    def __str__(self) -> str:
        return self.name


class Image(Claimable):
    """A picture. Its id, and so all human work on it, survives moves and edits of its file."""

    class State(models.TextChoices):
        PRESENT = "present"
        MISSING = "missing"  # hidden, and back whole when its file is
        PURGED = "purged"  # forgotten; the empty row stays so that every process's index learns of it

    class Pace(models.IntegerChoices):
        PAUSED = 0
        NORMAL = 1
        FIRST = 2

    state = models.CharField(max_length=10, choices=State, default=State.PRESENT)
    pace = models.SmallIntegerField(choices=Pace, default=Pace.NORMAL)
    revision = models.BigIntegerField(default=0, db_index=True)
    added = models.DateTimeField(default=timezone.now)

    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    # The hash that names its thumbnail. Empty until it is decoded.
    picture = models.CharField(max_length=64, blank=True)

    caption = models.TextField(blank=True)
    keywords = models.JSONField(default=list)
    # Path, caption, keywords and credits as folded words, each between spaces.
    words = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"image {self.pk}"

    @property
    def path(self) -> str:
        return self.location.path

    @property
    def thumbnail_url(self) -> str:
        return f"{reverse('library:thumbnail', args=[self.pk])}?v={self.picture[:12]}"


class Location(Claimable):
    """A file of a source. An image that is not purged has exactly one: where it is, or where it was last."""

    source = models.ForeignKey(Source, models.PROTECT, related_name="locations")
    path = models.TextField()
    image = models.OneToOneField(Image, models.PROTECT, null=True, related_name="location")

    def __str__(self) -> str:
        return self.path
