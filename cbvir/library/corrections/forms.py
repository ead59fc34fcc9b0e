from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from cbvir.accounts.models import User
from cbvir.errors import Invalid
from cbvir.library.corrections import fields, planning
from cbvir.library.models import Image, Source
from cbvir.library.scope import collections_for


class BulkForm(forms.Form):
    images = forms.RegexField(r"^[0-9]{1,18}(,[0-9]{1,18})*$", required=False, widget=forms.HiddenInput)
    source = forms.ChoiceField(label=_("Source"), required=False)
    folder = forms.CharField(label=_("In the folder"), required=False, max_length=4096)
    words = forms.CharField(label=_("With the words"), required=False, max_length=1000)
    field = forms.ChoiceField(label=_("Field"), choices=list(fields.LABELS.items()), initial="credit")
    action = forms.ChoiceField(
        label=_("Change"),
        choices=[
            ("set", _("Set it")),
            ("replace", _("Replace text in it")),
            ("clear", _("Empty it")),
            ("file", _("Use the file's again")),
        ],
    )
    old = forms.CharField(label=_("Text to replace"), required=False, strip=False, max_length=fields.LONGEST)
    new = forms.CharField(label=_("New text"), required=False, strip=False, max_length=fields.LONGEST)

    def __init__(self, actor: User, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.actor = actor
        visible = Source.objects.filter(collection__in=collections_for(actor)).order_by("name")
        names = [(source.name, source.name) for source in visible]
        self.fields["source"].choices = [("", _("Any")), *names]  # type: ignore[attr-defined]

    def plan(self) -> planning.Plan:
        """A preview always follows, so choosing nothing may mean all pictures."""
        given = self.cleaned_data
        ids = [int(pk) for pk in given["images"].split(",") if pk]
        selection = planning.Selection(ids, given["source"], given["folder"], given["words"], everything=True)
        if given["action"] == "replace":
            return planning.of_replacement(self.actor, selection, given["field"], given["old"], given["new"])
        if given["action"] == "set" and not given["new"].strip():
            raise Invalid("Give the new text, or choose to empty the field.")
        value = {"set": given["new"], "clear": "", "file": None}[given["action"]]
        return planning.of_values(self.actor, selection, {given["field"]: value})


class PictureForm(forms.Form):
    """Each field carries the value that the curator saw, so that only what they typed is a correction."""

    def __init__(self, image: Image, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.image = image
        for name, label in fields.LABELS.items():
            self.fields[name] = forms.CharField(
                label=label,
                required=False,
                initial=fields.tidied(name, fields.shown(image, name)),
                show_hidden_initial=True,
                widget=forms.Textarea({"rows": 3}) if name in fields.MULTILINE else None,
                help_text=_("1923, 1923-05, 1923-05-04 or 1923-05-04 14:30") if name == "taken" else "",
            )

    def plan(self, actor: User, restored: str) -> planning.Plan | None:
        """`restored` is a field that goes back to what the file says."""
        seen = {name: self.data.get(self[name].html_initial_name, "") for name in fields.LABELS}
        values: dict[str, str | None] = {
            name: text
            for name, text in self.cleaned_data.items()
            if name in self.data and fields.tidied(name, text) != fields.tidied(name, seen[name])
        }
        if restored:
            values[fields.named(restored)] = None
        selection = planning.Selection([self.image.pk])
        return planning.of_values(actor, selection, values, {name: seen[name] for name in values}) if values else None

    def accept_present_values(self) -> None:
        """After a conflict has been shown, saving again overrules the other curator in the fields that were typed."""
        data = self.data.copy()  # type: ignore[attr-defined]
        for name, field in self.fields.items():
            seen = self[name].html_initial_name
            if fields.tidied(name, data.get(name, "")) == fields.tidied(name, data.get(seen, "")):
                data[name] = field.initial
            data[seen] = field.initial
        self.data = data
