from django.db import models
from django.utils import timezone

from cbvir.accounts.models import User
from cbvir.library.models import Image
from feedback.models import Session

LONGEST_NAME = 200


class Shortlist(models.Model):
    """Pictures that one person keeps together. It teaches the library nothing."""

    owner = models.ForeignKey(User, models.PROTECT, related_name="shortlists")
    name = models.CharField(max_length=LONGEST_NAME)
    used = models.DateTimeField(default=timezone.now)  # the one used last is its owner's current one

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="one_shortlist_of_a_name")]

    def __str__(self) -> str:
        return self.name


class Entry(models.Model):
    shortlist = models.ForeignKey(Shortlist, models.CASCADE, related_name="entries", db_index=False)
    image = models.ForeignKey(Image, models.PROTECT, related_name="shortlistings")
    # The search in which it was picked, which it steers.
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="picks")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["shortlist", "image"], name="once_on_a_shortlist")]

    def __str__(self) -> str:
        return f"image {self.image_id} on shortlist {self.shortlist_id}"


class Link(models.Model):
    """Shows a shortlist to whoever has its secret. Only the hash is kept, and revoking it deletes the row."""

    shortlist = models.ForeignKey(Shortlist, models.CASCADE, related_name="links")
    digest = models.CharField(max_length=64, unique=True)
    label = models.CharField(max_length=LONGEST_NAME, blank=True)  # whom it was made for
    allows_download = models.BooleanField(default=True)
    created = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"link {self.pk}"


class SavedSearch(models.Model):
    """A search that its owner comes back to for the pictures that have arrived since."""

    session = models.OneToOneField(Session, models.CASCADE, related_name="kept_as")
    name = models.CharField(max_length=LONGEST_NAME)
    looked = models.DateTimeField(default=timezone.now)
    # No image up to this id is new. Past it, some were still to be indexed, so the matches that were seen are listed.
    seen_up_to = models.BigIntegerField(default=0)
    seen_beyond = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.name
