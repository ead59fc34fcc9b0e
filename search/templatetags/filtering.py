from dataclasses import replace

from django import template
from django.utils.translation import gettext_lazy as _

from cbvir.library.listing import Listing

register = template.Library()

TITLES = {
    "category": _("Category"),
    "creator": _("Creator"),
    "date": _("Date"),
    "folder": _("Folder"),
    "keyword": _("Keyword"),
    "orientation": _("Orientation"),
    "rating": _("Rating"),
    "size": _("Size"),
}


@register.filter
def filter_title(name: str) -> str:
    return str(TITLES[name])


@register.simple_tag
def filtered(listing: Listing, name: str, value: str) -> str:
    """The grid's query string with one filter set or, for an empty value, taken off."""
    filters = {other: chosen for other, chosen in (listing.filters | {name: value}).items() if chosen}
    return f"?{replace(listing, filters=filters).query}"
