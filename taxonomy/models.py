import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from cbvir.library.models import Image
from feedback.models import LONGEST_LABEL, Session


class Categories(models.QuerySet["Category"]):
    def shown(self) -> "Categories":
        """Proposed and approved. What a curator has approved or named never fades."""
        proposed = Q(verdict="") & (Q(is_backed=True) | ~Q(given_name=""))
        return self.filter(proposed | Q(verdict=Category.Verdict.APPROVED))


class Category(models.Model):
    """Rows are never deleted, so an id means one category for good, and a rejected one is known if it comes back."""

    class Verdict(models.TextChoices):
        APPROVED = "approved"
        REJECTED = "rejected"

    class NameSource(models.TextChoices):
        LABEL = "label", "the name that it was saved or imported under"
        WORDING = "wording", "what several people typed"
        KEYWORDS = "keywords", "its pictures' keywords"
        MODEL = "model", "what its pictures look like"

    # Curators write these, and nothing else does.
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    given_name = models.CharField(max_length=LONGEST_LABEL, blank=True)

    # Sessions with this anchor belong to it whatever they look like. It comes from a label or from a decision.
    anchor = models.TextField(blank=True)

    # The pipeline writes these.
    is_backed = models.BooleanField(default=False)
    suggested_name = models.CharField(max_length=LONGEST_LABEL, blank=True)
    name_source = models.CharField(max_length=10, choices=NameSource, blank=True)  # empty while it awaits the model
    named_at_size = models.PositiveIntegerField(default=0)
    cover = models.ForeignKey(Image, models.SET_NULL, null=True, related_name="+")
    people = models.PositiveIntegerField(default=0)
    searches = models.PositiveIntegerField(default=0)
    agreement = models.FloatField(default=0)
    predictable = models.BooleanField(default=True)
    interest = models.FloatField(default=0)  # see `pipeline.drift.interest`
    created = models.DateTimeField(default=timezone.now)

    objects = Categories.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["anchor"], condition=~Q(anchor=""), name="one_per_anchor")]

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return self.given_name or self.suggested_name or f"Category {self.pk}"

    @property
    def status(self) -> str:
        return self.verdict or ("proposed" if self.is_backed or self.given_name else "faded")


class Pin(models.Model):
    """Part of a decision: this session was behind the category when a curator decided on it, and stays there."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="pin")
    category = models.ForeignKey(Category, models.CASCADE, related_name="pins")

    def __str__(self) -> str:
        return f"session {self.pk} pinned to category {self.category_id}"


class Backing(models.Model):
    """Derived: a session that the consensus counts towards a category."""

    category = models.ForeignKey(Category, models.CASCADE, related_name="backing")
    session = models.ForeignKey(Session, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"session {self.session_id} backs category {self.category_id}"


class Link(models.Model):
    """Derived. The links form no cycle, and none is implied by others."""

    parent = models.ForeignKey(Category, models.CASCADE, related_name="child_links")
    child = models.ForeignKey(Category, models.CASCADE, related_name="parent_links")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["parent", "child"], name="one_link_per_pair")]

    def __str__(self) -> str:
        return f"category {self.child_id} under {self.parent_id}"


class Membership(models.Model):
    """Derived. A category has rows for its descendants' members too, so that nothing has to walk the graph."""

    class Origin(models.IntegerChoices):
        INHERITED = 0
        PREDICTED = 1
        VOTED = 2

    category = models.ForeignKey(Category, models.CASCADE, related_name="memberships", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="memberships")
    confidence = models.FloatField()
    origin = models.SmallIntegerField(choices=Origin)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["category", "image"], name="one_membership_per_image")]

    def __str__(self) -> str:
        return f"image {self.image_id} in category {self.category_id}"


class Contributor(models.Model):
    """Somebody who has ever given a mark that teaches, and how far the consensus trusts them."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="contributor")
    trust = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"contributor {self.pk}"


class Progress(models.Model):
    """One row: what the stored categories were made from."""

    stamp = models.UUIDField(default=uuid.uuid4)  # new with each update, so that a process knows if it missed one
    feedback_revision = models.BigIntegerField(default=0)
    library_revision = models.BigIntegerField(default=0)
    recipe = models.JSONField(default=dict)  # the model and the settings

    def __str__(self) -> str:
        return f"up to feedback revision {self.feedback_revision}"
