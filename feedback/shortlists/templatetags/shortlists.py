"""Lets any page offer the current shortlist."""

from typing import Any

from django import template
from django.utils.translation import gettext as _

from cbvir.accounts.models import User
from feedback.shortlists import keeping

register = template.Library()


@register.simple_tag
def current_shortlist(user: User) -> dict[str, Any]:
    """Before the first one is made, the name that it will get."""
    if not (shortlist := keeping.of(user).first()):
        return {"id": None, "name": _("My shortlist"), "size": 0, "images": []}
    images = list(keeping.images_of(shortlist).values_list("pk", flat=True))
    return {"id": shortlist.pk, "name": shortlist.name, "size": shortlist.size, "images": images}


@register.simple_tag
def most_selected() -> int:
    return keeping.MOST_IMAGES
