"""What the taxonomy offers the rooms below it, and what it hears from them."""

from typing import Any

from django import forms
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from cbvir import preferences, revisions
from cbvir.accounts.models import User
from cbvir.accounts.signals import access_changed
from cbvir.celery import wake
from cbvir.library.remembering import REVISION_OF
from cbvir.library.signals import images_purged, ingest_finished
from feedback import crowd
from feedback.models import FEEDBACK_REVISION
from feedback.signals import import_finished, teaching_changed
from search.facets import FACETS
from search.filters import FILTERS
from search.signals import duplicates_hidden
from taxonomy.models import TAXONOMY_REVISION, Category, Membership, Ruling
from taxonomy.queries import StoredCrowd, among, in_category, published_among

crowd.register(StoredCrowd(), published_among)
FILTERS["category"] = in_category
FACETS["category"] = among
# A purge deletes memberships without it, but only those of images that no scope holds.
REVISION_OF[Membership._meta.db_table] = TAXONOMY_REVISION

preferences.declare(
    "quorum",
    forms.IntegerField(
        label=_("People behind a category"),
        initial=3,
        min_value=1,
        help_text=_("How many people must back a category before it is proposed; everybody, if fewer have taught."),
    ),
)
preferences.declare(
    "fade_days",
    forms.IntegerField(
        label=_("Days until a proposal fades"),
        initial=180,
        min_value=1,
        max_value=36500,
        help_text=_("A proposal is hidden when the library has been searched this long without anybody backing it."),
    ),
)
preferences.declare(
    "proposals",
    forms.ChoiceField(
        label=_("Proposed categories"),
        initial="shown",
        choices=[("shown", _("Shown to everybody")), ("hidden", _("Hidden until a curator approves them"))],
        help_text=_("Whether viewers and members see a category before it is approved: shown or hidden."),
    ),
)
preferences.declare(
    "consensus",
    forms.ChoiceField(
        label=_("Consensus method"),
        initial="default",
        choices=[
            ("default", _("Default")),
            ("paper", _("The paper's, on embeddings")),
            ("paper-descriptors", _("The paper's, on its four descriptors")),
        ],
        help_text=_("How marks become categories: default, paper or paper-descriptors."),
    ),
)
for name, initial, help_text in (
    ("t1", 0.3, _("The paper's method only: a child covers less than this share of its parent.")),
    ("t2", 0.7, _("The paper's method only: a parent holds more than this share of its child.")),
):
    limits = {"min_value": 0, "max_value": 0.5} if name == "t1" else {"min_value": 0.51, "max_value": 1}
    preferences.declare(name, forms.FloatField(label=name.upper(), initial=initial, help_text=help_text, **limits))  # type: ignore[arg-type]


@receiver(teaching_changed)
def wake_worker(**_: Any) -> None:
    wake("taxonomy.tasks.update")


@receiver([import_finished, ingest_finished])
def catch_up_here(**_: Any) -> None:
    if revisions.current(FEEDBACK_REVISION) or Category.objects.exists():
        from taxonomy.pipeline import run  # its mathematics would slow every command's start

        run.finish()


@receiver(access_changed)
def withdraw_names(**_: Any) -> None:
    from taxonomy.naming import renewing  # it would slow every command's start

    renewing.withdraw()
    wake("taxonomy.tasks.update")


@receiver(duplicates_hidden)
def carry_rulings(actor: User, kept: int, hidden: list[int], **_: Any) -> None:
    from taxonomy.decisions.ruling import carry_over  # it would slow every command's start

    carry_over(actor, kept, hidden)


@receiver(images_purged)
def forget_memberships(ids: list[int], **_: Any) -> None:
    Membership.objects.filter(image__in=ids).delete()
    Ruling.objects.filter(image__in=ids).delete()
