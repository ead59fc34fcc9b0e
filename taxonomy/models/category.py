import uuid

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from cbvir.library.models import Image
from feedback.models import LONGEST_LABEL

# Advanced by whatever changes categories, links or members, which makes those writers take turns.
TAXONOMY_REVISION = "taxonomy"

STATUS_WORDS = {
    "proposed": _("proposed"),
    "approved": _("approved"),
    "rejected": _("rejected"),
    "deleted": _("deleted"),
    "merged": _("merged"),
    "withdrawn": _("withdrawn"),
    "faded": _("faded"),
}


class Categories(models.QuerySet["Category"]):
    def shown(self) -> "Categories":
        """Proposed and approved. For what one person may see of them, use `queries.visible`."""
        proposed = Q(verdict="") & (Q(is_backed=True) | Q(is_kept=True))
        return self.filter(proposed | Q(verdict=Category.Verdict.APPROVED))

    def named(self) -> "Categories":
        """Those whose name somebody chose, as against a suggestion."""
        return self.filter(~Q(given_name="") | Q(name_source=Category.NameSource.LABEL))

    def refused(self) -> "Categories":
        return self.filter(verdict__in=[Category.Verdict.REJECTED, Category.Verdict.DELETED])


class Category(models.Model):
    """Rows are never deleted, so an id means one category for good, and a rejected one is known if it comes back."""

    class Verdict(models.TextChoices):
        APPROVED = "approved"
        REJECTED = "rejected"
        DELETED = "deleted"
        MERGED = "merged"  # it still gathers marks, and what they find goes to `merged_into`
        WITHDRAWN = "withdrawn"  # its creation was undone

    class NameSource(models.TextChoices):
        LABEL = "label", _("the name that it was saved or imported under")
        WORDING = "wording", _("what several people typed")
        KEYWORDS = "keywords", _("its pictures' keywords")
        MODEL = "model", _("what its pictures look like")

    key = models.UUIDField(default=uuid.uuid4, unique=True)  # names it outside this library
    created = models.DateTimeField(default=timezone.now)

    # Decisions write these, and nothing else does.
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    given_name = models.CharField(max_length=LONGEST_LABEL, blank=True)
    description = models.TextField(blank=True)
    synonyms = models.JSONField(default=list)
    uri = models.TextField(blank=True)  # its identifier in the vocabulary that it was imported from
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    lock = models.ForeignKey("taxonomy.MemberSet", models.PROTECT, null=True, related_name="+")
    predicts = models.BooleanField(default=True)
    is_placed = models.BooleanField(default=False)  # its parents are its placements, and the crowd only proposes
    is_kept = models.BooleanField(default=False)  # a decision that stands involves it, so it never fades
    version = models.PositiveIntegerField(default=0)  # counts edits, so that one made on an old copy is refused

    # Sessions with this anchor belong to it whatever they look like. It comes from a label or from a decision.
    anchor = models.TextField(blank=True)

    # The pipeline and the chores write these.
    is_backed = models.BooleanField(default=False)
    suggested_name = models.CharField(max_length=LONGEST_LABEL, blank=True)
    name_source = models.CharField(max_length=10, choices=NameSource, blank=True)  # empty while it awaits the model
    named_at_size = models.PositiveIntegerField(default=0)
    named_within = models.CharField(max_length=16, blank=True)  # see `naming.evidence.Common.digest`
    seeded_for = models.TextField(blank=True)  # see `seeding`
    is_unsettled = models.BooleanField(default=False)  # its memberships have yet to follow a large decision
    is_examined = models.BooleanField(default=False)  # for hints, since its members last changed
    cover = models.ForeignKey(Image, models.SET_NULL, null=True, related_name="+")  # it outlasts the last member
    people = models.PositiveIntegerField(default=0)
    searches = models.PositiveIntegerField(default=0)
    agreement = models.FloatField(default=0)
    predictable = models.BooleanField(default=True)
    interest = models.FloatField(default=0)  # see `pipeline.drift.interest`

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
        return self.verdict or ("proposed" if self.is_backed or self.is_kept else "faded")

    @property
    def status_word(self) -> str:
        """In the reader's language."""
        return str(STATUS_WORDS[self.status])

    @property
    def is_shown(self) -> bool:
        return self.status in ("proposed", "approved")

    @property
    def is_locked(self) -> bool:
        return self.lock_id is not None

    @property
    def identifier(self) -> str:
        """A URI that never changes."""
        return self.uri or self.key.urn
