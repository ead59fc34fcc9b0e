from pathlib import PurePosixPath

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from cbvir.accounts.models import Collection, User, first_collection
from cbvir.library import dates
from cbvir.library.holding import Holds
from cbvir.library.kinds import FOLDER
from cbvir.models import Claimable

# Stamped on an image whenever anything that a filter reads changes, and on a vector whenever it is written.
LIBRARY_REVISION = "library"


class Source(models.Model):
    """A place that pictures come from."""

    name = models.CharField(max_length=200, unique=True)
    collection = models.ForeignKey(Collection, models.PROTECT, default=first_collection, related_name="sources")
    kind = models.CharField(max_length=20, default=FOLDER)
    root = models.TextField()  # a folder or a IIIF address; empty for uploads and for a list of URLs
    address = models.TextField(blank=True)  # how its kind finds it, where `root` does not say

    # Counted, so that a request made during a scan is not lost.
    scans_asked = models.PositiveIntegerField(default=0)
    scans_done = models.PositiveIntegerField(default=0)
    scanned = models.DateTimeField(null=True)
    # For the next scan only: an admin has confirmed that empty folders are not unmounted shares.
    trusts_empty = models.BooleanField(default=False)
    # The folders that the last scan left as they were: {"path", "reason", "is_empty"}.
    notices = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.name


class Remote(models.Model):
    """What a source on the web needs besides."""

    source = models.OneToOneField(Source, models.CASCADE, related_name="remote")
    allowed_hosts = models.JSONField(default=list)  # may have private addresses
    # Of its IIIF documents: whether to read them again, when they last were, and why some could not be.
    is_due = models.BooleanField(default=False)
    listed = models.DateTimeField(null=True)
    troubles = models.JSONField(default=dict)

    def __str__(self) -> str:
        return str(self.source)


class Host(models.Model):
    """When a server may next be asked, by any process."""

    name = models.CharField(max_length=300, unique=True)
    free_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Item(models.Model):
    """An upload or a remote picture. A scan lists these as it would a folder's files."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="items", db_index=False)
    path = models.TextField()
    address = models.TextField()  # its name in the storage, or its URL
    facts = models.JSONField(default=dict)  # what a manifest or a list says of it, by field of `Image`

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "address"], name="one_item_at_an_address")]

    def __str__(self) -> str:
        return self.path


class Rule(models.Model):
    """What an admin wants for a folder of a source and all below it. The whole source is ""."""

    class Treatment(models.TextChoices):
        PAUSED = "paused", _("Paused")
        FIRST = "first", _("Brought forward")
        EXCLUDED = "excluded", _("Excluded")

    source = models.ForeignKey(Source, models.CASCADE, related_name="rules")
    folder = models.TextField(blank=True)
    treatment = models.CharField(max_length=10, choices=Treatment)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "folder"], name="one_rule_for_a_folder")]

    def __str__(self) -> str:
        return f"{self.folder}: {self.treatment}"


class Image(Claimable):
    """A picture. Its id, and so all human work on it, survives moves and edits of its file."""

    class State(models.TextChoices):
        PRESENT = "present"
        MISSING = "missing"  # hidden, and back whole when its file is
        UNREADABLE = "unreadable"  # hidden: its header was read, but its pixels could not be
        PURGED = "purged"  # forgotten; the empty row stays so that every process's index learns of it

    class Pace(models.IntegerChoices):
        PAUSED = 0
        NORMAL = 1
        FIRST = 2

    state = models.CharField(max_length=10, choices=State, default=State.PRESENT)
    pace = models.SmallIntegerField(choices=Pace, default=Pace.NORMAL)
    revision = models.BigIntegerField(default=0, db_index=True)
    added = models.DateTimeField(default=timezone.now)
    edition = models.PositiveIntegerField(default=0)  # counts changes to its file's content or metadata

    format = models.CharField(max_length=10, blank=True)
    size = models.BigIntegerField(default=0)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    sample = models.CharField(max_length=32, blank=True, db_index=True)  # see `reading.sample_of`
    # The file's SHA-256, and the hash that names its thumbnail. Both are empty until it is decoded.
    checksum = models.CharField(max_length=64, blank=True)
    picture = models.CharField(max_length=64, blank=True)
    note = models.TextField(blank=True)

    # These hold what is shown, searched and exported: a curator's correction, or else what the file says.
    title = models.TextField(blank=True)
    caption = models.TextField(blank=True)
    creator = models.TextField(blank=True)
    credit = models.TextField(blank=True)
    rights = models.TextField(blank=True)
    reference = models.TextField(blank=True)  # the number by which its owner knows it
    place = models.TextField(blank=True)
    rating = models.SmallIntegerField(null=True)
    taken = models.CharField(max_length=19, blank=True)  # as the camera's clock showed it: see `dates`
    latitude = models.FloatField(null=True)
    longitude = models.FloatField(null=True)
    keywords = models.JSONField(default=list)
    encoding_guessed = models.BooleanField(default=False)  # some of that text is not Unicode in the file
    # By field, for corrected ones only: the correction, and what the file says.
    corrections = models.JSONField(default=dict)
    in_file = models.JSONField(default=dict)
    # Path, caption, keywords, credits and reference as folded words, each between spaces.
    words = models.TextField(blank=True)
    words.register_lookup(Holds)

    class Meta:
        indexes = [
            models.Index(fields=["picture", "pace"], name="image_by_picture"),
            models.Index(fields=["width", "height"], name="image_by_shape"),
            models.Index(fields=["taken", "id", "state", "picture"], name="image_by_date"),  # a jump reads no row
        ]

    def __str__(self) -> str:
        return f"image {self.pk}"

    @property
    def path(self) -> str:
        return self.location.path

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def date(self) -> str:
        """`taken` as exactly as it is known, which may be only to the year, the month or the day."""
        return self.corrections.get("taken") or dates.as_known(self.taken)

    def in_its_file(self, name: str) -> str | None:
        """What a correction covers, or None for a field that has none."""
        value = self.in_file.get(name)
        return dates.as_known(value) if value and name == "taken" else value

    def overlay(self, corrections: dict[str, str]) -> None:
        """Replaces its corrections. Any other field goes back to what the file says."""
        for name, value in self.in_file.items():
            setattr(self, name, value)
        self.corrections, self.in_file = corrections, {name: getattr(self, name) for name in corrections}
        for name, value in corrections.items():
            setattr(self, name, dates.stored(value) if name == "taken" else value)

    @property
    def thumbnail_url(self) -> str:
        return f"{reverse('library:thumbnail', args=[self.pk])}?v={self.picture[:12]}"


class Location(models.Model):
    """A file of a source. An image that is not purged has exactly one: where it is, or where it was last.

    So a path can have several: that of the file now there, and gone ones of the pictures that it replaced.
    """

    class Presence(models.IntegerChoices):
        HERE = 0
        AWAY = 1  # in a folder that cannot be reached
        GONE = 2

    class Step(models.IntegerChoices):
        """How far the search for the file's image has come. All files finish one step before any takes the next."""

        DONE = 0
        CHANGED = 1  # it may be the file that was at this path, untouched
        NEW = 2  # it may be a file that was elsewhere
        UNSURE = 3  # only its pixels can tell whether it is an edit of a known picture

    source = models.ForeignKey(Source, models.PROTECT, related_name="locations")
    image = models.OneToOneField(Image, models.PROTECT, null=True, related_name="location")
    presence = models.SmallIntegerField(choices=Presence, default=Presence.HERE)
    step = models.SmallIntegerField(choices=Step, default=Step.DONE)
    pace = models.SmallIntegerField(choices=Image.Pace, default=Image.Pace.NORMAL)
    stem = models.CharField(max_length=100, blank=True, db_index=True)  # its folded name, without the suffix
    failures = models.SmallIntegerField(default=0)
    fetch_at = models.DateTimeField(null=True)  # set while a remote file is still to be downloaded

    # See `kinds.base.Entry`.
    path = models.TextField()
    address = models.TextField(blank=True)
    stamp = models.TextField(blank=True)
    sidecar = models.TextField(blank=True)
    sidecar_stamp = models.TextField(blank=True)
    problem = models.TextField(blank=True)
    skipped = models.CharField(max_length=20, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["step", "pace"], name="location_waiting", condition=models.Q(step__gt=0)),
            models.Index(fields=["presence"], name="location_absent", condition=models.Q(presence__gt=0)),
            models.Index(fields=["fetch_at"], name="location_to_fetch", condition=models.Q(fetch_at__isnull=False)),
        ]

    def __str__(self) -> str:
        return self.path


class Correction(models.Model):
    """One act of a curator on the text of any number of images. Of the standing ones, the latest decides a field."""

    class State(models.TextChoices):
        DRAFT = "draft"
        STANDING = "standing"
        UNDONE = "undone"

    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # empty for the command line
    time = models.DateTimeField(default=timezone.now)
    origin = models.CharField(max_length=200, blank=True)  # the table's name
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    # Revisions of the corrections: the one that its draft was made from, and those of its start and of its last turn.
    based_on = models.BigIntegerField()
    made = models.BigIntegerField(default=0)
    turned = models.BigIntegerField(default=0)
    # While its images are being brought up to date, the last id that has been.
    reached = models.BigIntegerField(null=True)

    def __str__(self) -> str:
        return f"correction {self.pk}"


class Change(models.Model):
    correction = models.ForeignKey(Correction, models.CASCADE, related_name="changes", db_index=False)
    image = models.ForeignKey(Image, models.PROTECT, related_name="changes")
    field = models.CharField(max_length=20)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    follows_file = models.BooleanField(default=False)  # it lifts earlier corrections

    class Meta:
        constraints = [models.UniqueConstraint(fields=["correction", "image", "field"], name="one_change_of_a_field")]

    def __str__(self) -> str:
        return f"{self.field} of image {self.image_id}"
