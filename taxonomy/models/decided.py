"""What people have decided. No update or rebuild writes here."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from cbvir.library.models import Image
from feedback.models import Session
from taxonomy.models.category import Category


class Decision(models.Model):
    """One act of a curator."""

    time = models.DateTimeField(default=timezone.now)
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=20)
    summary = models.TextField()
    categories = models.ManyToManyField(Category, related_name="decisions")
    # Whose marks it is about. The summary leaves the name out, so that a person can be erased.
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    before = models.JSONField(default=dict)  # see `decisions.cells`
    undone = models.DateTimeField(null=True)
    undone_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return self.summary


class Placement(models.Model):
    """A parent that a curator chose or approved. Both ends are shown, and placements form no cycle."""

    parent = models.ForeignKey(Category, models.CASCADE, related_name="+")
    child = models.ForeignKey(Category, models.CASCADE, related_name="placements")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["parent", "child"], name="one_placement_per_pair")]

    def __str__(self) -> str:
        return f"category {self.child_id} placed under {self.parent_id}"


class Ruling(models.Model):
    """A curator's word, or an import's, on whether an image belongs."""

    category = models.ForeignKey(Category, models.CASCADE, related_name="rulings", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    belongs = models.BooleanField()
    is_imported = models.BooleanField()
    decision = models.ForeignKey(Decision, models.PROTECT, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["category", "image"], name="one_ruling_per_image")]

    def __str__(self) -> str:
        return f"ruling on image {self.image_id} in category {self.category_id}"


class Pin(models.Model):
    """This session was behind the category when a curator decided on it, and stays there."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="pin")
    category = models.ForeignKey(Category, models.CASCADE, related_name="pins")
    is_lasting = models.BooleanField(default=False)  # the session was asked about it, so no undo or split moves it

    def __str__(self) -> str:
        return f"session {self.pk} pinned to category {self.category_id}"


class Dismissal(models.Model):
    """A proposal that a curator refused."""

    key = models.CharField(max_length=80, primary_key=True)  # see `proposal_keys`

    def __str__(self) -> str:
        return self.key


class SetAside(models.Model):
    """Somebody whose marks do not count."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="set_aside")

    def __str__(self) -> str:
        return f"the marks of person {self.pk}"


class Poll(models.Model):
    """The session that holds one person's direct votes on a category's members."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="poll")
    category = models.ForeignKey(Category, models.CASCADE, related_name="polls")
    settled = models.BigIntegerField(default=0)  # the session's revision that the memberships reflect

    def __str__(self) -> str:
        return f"votes on category {self.category_id}"
