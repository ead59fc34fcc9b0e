"""A library's settings. They live in its database, so that the site, its workers and commands agree on them."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction

from cbvir import log
from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid
from cbvir.models import Preference

FIELDS: dict[str, forms.Field] = {}


def declare(name: str, field: forms.Field) -> None:
    """The field holds the default (`initial`), the label, the help and the checks."""
    FIELDS[name] = field


def current() -> dict[str, Any]:
    stored = dict(Preference.objects.values_list("name", "value"))
    return {name: stored.get(name, field.initial) for name, field in FIELDS.items()}


def get(name: str) -> Any:
    return current()[name]


@transaction.atomic
def change(actor: User, values: dict[str, Any]) -> None:
    actor.require(Role.ADMIN)
    before = current()
    for name, given in values.items():
        if name not in FIELDS:
            raise Invalid("There is no setting {name!r}. There are: {names}.", name=name, names=", ".join(FIELDS))
        try:
            value = FIELDS[name].clean(given)
        except ValidationError as error:
            raise Invalid(f"{name}: {' '.join(error.messages)}") from error
        if value != before[name]:
            row, _ = Preference.objects.update_or_create(name=name, defaults={"value": value})
            log.record(actor, "setting.changed", row, before=before[name], after=value)
