import io
import uuid
from functools import cached_property
from typing import Any

import numpy as np
from django.conf import settings
from django.db import models
from django.utils import timezone
from numpy.typing import NDArray

from cbvir.errors import Invalid
from cbvir.library.models import Image
from cbvir.text import fold_name
from feedback.models import LONGEST_LABEL
from taxonomy.models import Category

QUESTION_PREFIX = "campaign:"
FLAGGED = "campaign.flagged"

# An answer is a choice's position, the number of choices for "none of these", or this.
UNDECIDED = -1
UNSURE_WORD, NONE_WORDS = "unsure", ("none", "none of these")
YES_WORDS, NO_WORDS = ("yes", "y", "true", "1"), ("no", "n", "false", "0")


class Campaign(models.Model):
    """A question about a fixed set of images. The answers are marks in one-of sessions that share its `question`."""

    class Kind(models.TextChoices):
        LABELLING = "labelling"
        AUDIT = "audit"

    key = models.UUIDField(default=uuid.uuid4, unique=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.LABELLING)
    title = models.CharField(max_length=2 * LONGEST_LABEL)
    instructions = models.TextField(blank=True)
    target = models.FloatField(default=0.95)
    budget = models.PositiveIntegerField(null=True)
    votes = models.PositiveSmallIntegerField(default=1)  # on each image of an audit
    audited = models.ForeignKey("self", models.CASCADE, null=True, related_name="audits")
    is_closed = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    given = models.PositiveIntegerField(default=0)  # people's answers, second looks included
    clock = models.PositiveBigIntegerField(default=0)  # advances by each image that is answered, skipped or undone

    def __str__(self) -> str:
        return self.title

    @property
    def question(self) -> str:
        return f"{QUESTION_PREFIX}{self.key}"

    @property
    def is_audit(self) -> bool:
        return self.kind == self.Kind.AUDIT

    @cached_property
    def labels(self) -> list[str]:
        return [choice.name for choice in self.choices.all()]

    @cached_property
    def words(self) -> list[str]:
        """What each answer is called, by its number. `UNDECIDED` indexes the last."""
        return ["yes", "no", UNSURE_WORD] if len(self.labels) == 1 else [*self.labels, NONE_WORDS[0], UNSURE_WORD]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        numbers = dict.fromkeys(NONE_WORDS, len(self.labels)) | {UNSURE_WORD: UNDECIDED}
        if len(self.labels) == 1:
            numbers |= dict.fromkeys(YES_WORDS, 0) | dict.fromkeys(NO_WORDS, 1)
        return numbers | {fold_name(label): number for number, label in enumerate(self.labels)}

    def number_of(self, word: str) -> int:
        if (number := self._numbers.get(fold_name(word))) is None:
            offered = self.words if len(self.words) <= 12 else [*self.words[:10], "…", *self.words[-2:]]
            raise Invalid(
                '"{word}" is not an answer here. There are: {names}.', word=word[:50], names=", ".join(offered)
            )
        return number


class Choice(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="choices")
    name = models.CharField(max_length=LONGEST_LABEL)  # as it was asked, whatever its category is later called
    category = models.ForeignKey(Category, models.PROTECT, related_name="+")
    examples = models.JSONField(default=list)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Sheet(models.Model):
    """Arrays with a value for each of a campaign's images. As rows they would be rewritten by the hundred thousand."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="%(class)s")
    data = models.BinaryField()
    facts = models.JSONField(default=dict)

    class Meta:
        abstract = True

    @staticmethod
    def pack(**arrays: Any) -> bytes:
        np.savez(buffer := io.BytesIO(), **arrays)
        return buffer.getvalue()

    @cached_property
    def _arrays(self) -> Any:
        return np.load(io.BytesIO(self.data))

    def array(self, name: str) -> NDArray[Any]:
        return self._arrays[name]


class Subject(Sheet):
    """What is asked about: `ids`, ascending, with a campaign's `leads` or an audit's sample. It never changes."""

    def __str__(self) -> str:
        return f"the images of campaign {self.pk}"


class Estimate(Sheet):
    """Derived: the labels so far, and what to ask next. See `estimates`."""

    def __str__(self) -> str:
        return f"the estimate of campaign {self.pk}"


class Grid(models.Model):
    """Images that were put to one person. At most one of theirs is open."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="grids")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    images = models.JSONField()
    dealt = models.DateTimeField(default=timezone.now)
    answered_at = models.PositiveBigIntegerField(null=True)  # by the campaign's clock
    answers = models.JSONField(default=dict)  # by image id. An undone grid keeps them as a draft
    replaced = models.JSONField(default=dict)  # this person's earlier answers, which an undo brings back

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "user"], condition=models.Q(answered_at=None), name="one_open")
        ]

    def __str__(self) -> str:
        return f"grid {self.pk}"

    @property
    def draft(self) -> dict[int, str]:
        return {int(image): self.campaign.words[number] for image, number in self.answers.items()}


class Flag(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="flags")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    note = models.TextField(blank=True)
    time = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "user", "image"], name="one_flag_per_image")]

    def __str__(self) -> str:
        return f"flag on image {self.image_id}"


class ModelVoter(models.Model):
    """This user is no person: its marks are a model's imported predictions."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return f"model voter {self.pk}"

    @classmethod
    def ids(cls) -> list[int]:
        return list(cls.objects.values_list("pk", flat=True))
