"""What the marks suggest, and what comes of that under the curators' decisions."""

import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from cbvir.library.models import Image
from feedback.models import Session
from taxonomy.models.category import Category

# A member with less confidence than this is worth a curator's look.
DOUBTFUL = 0.7


class Backing(models.Model):
    """A session that the consensus counts towards a category."""

    category = models.ForeignKey(Category, models.CASCADE, related_name="backing")
    session = models.ForeignKey(Session, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"session {self.session_id} backs category {self.category_id}"


class MemberSet(models.Model):
    """Members from one source, before any decision is applied to them."""

    class Kind(models.TextChoices):
        FOUND = "found"  # by the consensus
        SEEDED = "seeded"  # by the text model
        FROZEN = "frozen"  # by a lock; never changed, and in force while `Category.lock` points to it

    category = models.ForeignKey(Category, models.CASCADE, related_name="member_sets")
    kind = models.CharField(max_length=6, choices=Kind)
    data = models.BinaryField()  # see `members.ROW`

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["category", "kind"], condition=~Q(kind="frozen"), name="one_set_per_kind")
        ]

    def __str__(self) -> str:
        return f"{self.kind} members of category {self.category_id}"


class CrowdLink(models.Model):
    """A link as the consensus has it, before any decision is applied."""

    parent = models.ForeignKey(Category, models.CASCADE, related_name="+")
    child = models.ForeignKey(Category, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"category {self.child_id} found under {self.parent_id}"


class Link(models.Model):
    """The hierarchy of the shown categories. It has no cycle, and only a curator's link may be implied by others."""

    parent = models.ForeignKey(Category, models.CASCADE, related_name="child_links")
    child = models.ForeignKey(Category, models.CASCADE, related_name="parent_links")
    is_decided = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["parent", "child"], name="one_link_per_pair")]

    def __str__(self) -> str:
        return f"category {self.child_id} under {self.parent_id}"


class Membership(models.Model):
    """A category has rows for its descendants' members too, so that nothing has to walk the graph."""

    class Origin(models.IntegerChoices):
        """From the weakest. A link that no curator approved is a guess, so what it passes up is at best predicted."""

        SEEDED = 0, _("Suggested by its name")
        PREDICTED = 1, _("Predicted")
        VOTED = 2, _("Voted")
        IMPORTED = 3, _("Imported")
        CURATOR = 4, _("Added by a curator")

    category = models.ForeignKey(Category, models.CASCADE, related_name="memberships", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="memberships")
    confidence = models.FloatField()
    origin = models.SmallIntegerField(choices=Origin)
    is_inherited = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["category", "image"], name="one_membership_per_image")]
        indexes = [
            models.Index(
                fields=["category", "image"],
                name="doubtful_members",
                condition=Q(confidence__lt=DOUBTFUL, is_inherited=False),
            )
        ]

    def __str__(self) -> str:
        return f"image {self.image_id} in category {self.category_id}"

    @property
    def source(self) -> str:
        return self.Origin(self.origin).name.lower()

    @property
    def state(self) -> str:
        return "confirmed" if self.origin >= self.Origin.VOTED else "predicted"


class Hint(models.Model):
    """A reason to think that two categories are one, or, with no `other`, that one is two."""

    category = models.ForeignKey(Category, models.CASCADE, related_name="+")
    other = models.ForeignKey(Category, models.CASCADE, null=True, related_name="+")
    strength = models.FloatField()
    images = models.JSONField(default=list)  # the confirmed members that a split would move, most typical first

    def __str__(self) -> str:
        return f"a hint about category {self.category_id}"


class NameVector(models.Model):
    """What a category's name means to the text model, kept because a vocabulary has thousands."""

    category = models.OneToOneField(Category, models.CASCADE, primary_key=True, related_name="+")
    made_from = models.TextField()  # the model's version and the name
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.made_from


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
