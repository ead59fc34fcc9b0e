from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from cbvir.accounts.models import User
from feedback.models import Session
from taxonomy import queries
from taxonomy.campaigns import audits, running, subjects

RECENT_SEARCHES = 30


class SettingsForm(forms.Form):
    title = forms.CharField(label=_("Question"), required=False, help_text=_("Leave it empty for the usual wording."))
    instructions = forms.CharField(label=_("Instructions"), required=False, widget=forms.Textarea({"rows": 3}))
    target = forms.FloatField(
        label=_("Stop at this share of right labels"),
        initial=0.95,
        min_value=running.LOWEST_TARGET,
        max_value=running.HIGHEST_TARGET,
    )
    budget = forms.IntegerField(label=_("Ask for at most this many answers"), required=False, min_value=1)

    def settings(self) -> dict[str, Any]:
        given = {name: self.cleaned_data[name] for name in SettingsForm.base_fields}
        return given | {"budget": given["budget"] or 0}


class StartForm(SettingsForm):
    labels = forms.CharField(
        label=_("Labels, one on each line"),
        widget=forms.Textarea({"rows": 4, "autofocus": True}),
        help_text=_("One label asks yes or no. Several ask which one, with “none of these” added."),
    )
    folder = forms.CharField(label=_("Folder"), required=False)
    category = forms.TypedChoiceField(label=_("Category"), required=False, coerce=int, empty_value=None)
    search = forms.TypedChoiceField(label=_("One of your searches"), required=False, coerce=int, empty_value=None)
    text = forms.CharField(label=_("Words to search for"), required=False)
    best_matches = forms.IntegerField(  # a field called "matches" would hide the DOM's method of that name
        label=_("How many of a search's best matches"),
        initial=subjects.USUAL_MATCHES,
        min_value=1,
        max_value=subjects.MOST_IMAGES,
    )
    examples = forms.CharField(
        label=_("Examples, one on each line"),
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text=_("A label, an equals sign, and a picture's path or id: tiger = zoo/0412.jpg"),
    )
    ABOUT = ("folder", "category", "search", "text")

    def __init__(self, actor: User, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        own = Session.objects.searches_of(actor).filter(import_digest="").order_by("-pk")
        _offer(self, "category", queries.names(actor).items())
        _offer(self, "search", [(search.pk, str(search)) for search in own[:RECENT_SEARCHES]])
        self.actor = actor

    def label_fields(self) -> list[forms.BoundField]:
        return [self["labels"]]

    def subject_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in (*self.ABOUT, "best_matches")]

    def other_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("title", "instructions", "examples", "target", "budget")]

    def start(self) -> int:
        labels = [line.strip() for line in self.cleaned_data["labels"].splitlines() if line.strip()]
        lines = [line for line in self.cleaned_data["examples"].splitlines() if line.strip()]
        about = subjects.About(
            **{name: self.cleaned_data[name] for name in self.ABOUT}, matches=self.cleaned_data["best_matches"]
        )
        examples = running.read_examples(self.actor, lines, labels)
        return running.start(self.actor, labels, about, examples=examples, **self.settings()).pk


class AuditForm(forms.Form):
    category = forms.TypedChoiceField(label=_("Category"), coerce=int)
    size = forms.IntegerField(
        label=_("Pictures to draw"),
        initial=audits.USUAL_SIZE,
        min_value=audits.SMALLEST,
        max_value=audits.LARGEST,
        help_text=_("Four times as many make the intervals half as wide."),
    )
    votes = forms.IntegerField(label=_("People who judge each"), initial=1, min_value=1, max_value=audits.MOST_VOTES)

    def __init__(self, actor: User, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        _offer(self, "category", queries.names(actor).items())
        self.actor = actor

    def start(self) -> int:
        return audits.start(self.actor, **self.cleaned_data).pk


def _offer(form: forms.Form, name: str, choices: Iterable[tuple[int, str]]) -> None:
    field: Any = form.fields[name]
    field.choices = [("", "—"), *choices]
