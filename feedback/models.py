import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from cbvir.accounts.models import User
from cbvir.library.models import Image

# Stamped on a session whenever what it teaches changes.
FEEDBACK_REVISION = "feedback"

LONGEST_LABEL = 200


class Goal(models.TextChoices):
    CATEGORY = "category", "More like these"
    TARGET = "target", "I'll know it when I see it"
    ONE_OF = "one-of", "One of several labels"


class Sessions(models.QuerySet["Session"]):
    def published(self) -> "Sessions":
        return self.filter(staged=False)

    def searches_of(self, user: User) -> "Sessions":
        """Answers to a campaign's questions are sessions too, but nobody searched for them."""
        return self.published().filter(user=user).exclude(goal=Goal.ONE_OF)

    def teaching(self) -> "Sessions":
        return self.published().filter(private=False).exclude(goal=Goal.TARGET)


class Session(models.Model):
    """One person with one thing in mind. A mark means something only within its session."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="searches")
    key = models.UUIDField(default=uuid.uuid4, unique=True)  # names it in exports
    goal = models.CharField(max_length=10, choices=Goal, default=Goal.CATEGORY)
    private = models.BooleanField(default=False)

    text = models.TextField(blank=True)
    examples = models.JSONField(default=list)
    filters = models.JSONField(default=dict)
    # As `search.asking.body.QuestionBody` takes them.
    pictures = models.JSONField(default=list)
    palette = models.JSONField(default=list)
    layout = models.JSONField(default=list)
    ignore = models.JSONField(default=list)
    order = models.CharField(max_length=10, default="best")
    method = models.CharField(max_length=40, blank=True)
    descriptors = models.JSONField(default=list)
    page_size = models.PositiveSmallIntegerField(default=25)
    # The session that was left for this one, when its words turned to another subject.
    follows = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    label = models.CharField(max_length=LONGEST_LABEL, blank=True)
    saved = models.BooleanField(default=False)  # its owner proposed it as the category `label`
    question = models.CharField(max_length=64, blank=True)  # one-of sessions that share it have alternative labels

    import_digest = models.CharField(max_length=64, blank=True)
    staged = models.BooleanField(default=False)  # part of an import that is not yet published

    started = models.DateTimeField(default=timezone.now)
    last_marked = models.DateTimeField(null=True)
    revision = models.BigIntegerField(default=0, db_index=True)

    objects = Sessions.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["import_digest"], condition=~Q(import_digest=""), name="imported_once")
        ]

    def __str__(self) -> str:
        return self.label or self.text or f"search {self.pk}"

    @property
    def teaches(self) -> bool:
        return not self.private and self.goal != Goal.TARGET


class Upload(models.Model):
    """A picture that one person asks with. It is no image of the library, and nobody else sees it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    file = models.FileField(upload_to="examples")
    is_used = models.BooleanField(default=False)  # by a search, so it is kept

    def __str__(self) -> str:
        return f"upload {self.pk}"


class Round(models.Model):
    """One page of a session. Exactly one is open, and numbers are never reused."""

    class State(models.TextChoices):
        OPEN = "open"
        ANSWERED = "answered"
        LEFT = "left"  # for another query or an undo: its marks stand, and the rest was not passed over
        UNDONE = "undone"

    session = models.ForeignKey(Session, models.CASCADE, related_name="rounds", db_index=False)
    number = models.PositiveIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)

    page = models.JSONField()  # [{"id", "score", "why"}]
    outlook = models.JSONField(default=dict)  # where likely matches end, and how much was indexed
    draft = models.JSONField(default=dict)  # image id -> mark, until the round is closed

    # The request that closed it and where that led, so that sending it again gives the same answer.
    closed_by = models.CharField(max_length=64, blank=True)
    led_to = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "number"], name="one_round_per_number")]

    def __str__(self) -> str:
        return f"round {self.number}"

    @property
    def image_ids(self) -> list[int]:
        return [hit["id"] for hit in self.page]


class Mark(models.Model):
    """A mark that stands. The log holds how it came to, and `standing.replay` rebuilds it from there."""

    class Value(models.TextChoices):
        YES = "yes"
        NO = "no"
        UNSURE = "unsure"
        SEEN = "seen"

    session = models.ForeignKey(Session, models.CASCADE, related_name="marks", db_index=False)
    image = models.ForeignKey(Image, models.PROTECT, related_name="marks")
    value = models.CharField(max_length=6, choices=Value)
    prompted = models.BooleanField(default=False)  # a category put the image on the page
    round = models.PositiveIntegerField(default=0)  # 0 for an example or an imported mark
    time = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "image"], name="one_mark_per_image")]

    def __str__(self) -> str:
        return f"{self.value} on image {self.image_id}"
