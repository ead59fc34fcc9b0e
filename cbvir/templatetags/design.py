"""Template tags of the design system. They need no `load`."""

from datetime import datetime
from typing import Any

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.html import format_html, format_html_join

register = template.Library()

DATE_FORMATS = {4: "Y", 7: "YEAR_MONTH_FORMAT", 10: "DATE_FORMAT"}  # by the length of the date in ISO 8601

# Narrower or wider pictures are cropped in a grid, so that a panorama does not take a row of its own.
TILE_RATIOS = (0.55, 2.4)


@register.simple_tag
def icon(name: str) -> str:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("cbvir/icons.svg"), name
    )


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, view: str, symbol: str, label: str) -> str:
    """Current for its own address and those below it."""
    url, here = reverse(view), context["request"].path
    is_current = here == url or (url != "/" and here.startswith(url))
    return format_html(
        '<a href="{}" aria-current="{}">{}<span>{}</span></a>',
        url,
        "page" if is_current else "false",
        icon(symbol),
        label,
    )


@register.simple_tag
def named(label: str, key: str = "") -> str:
    """The attributes that name a control which shows only an icon."""
    return format_html('aria-label="{0}" title="{0}{1}"', label, f" ({key})" if key else "")


@register.simple_tag
def keys(names: str, meaning: str) -> str:
    """A line of the help sheet."""
    return format_html("<dt>{}</dt><dd>{}</dd>", format_html_join(" ", "<kbd>{}</kbd>", zip(names.split())), meaning)


@register.filter
def tile_ratio(image: Any) -> str:
    narrowest, widest = TILE_RATIOS
    return f"{min(max(image.width / max(image.height, 1), narrowest), widest):.3f}"


@register.filter
def is_elongated(image: Any) -> bool:
    """More so than a camera's frame, so that a square cut from it may miss its subject."""
    return max(image.width, image.height) > 1.55 * min(image.width, image.height)


@register.filter
def date_taken(image: Any, longest: int = 19) -> str:
    """As exactly as it is known, and no more so than the first `longest` characters of its ISO form."""
    date = image.date[:longest]
    start = date + "0000-01-01"[len(date) :]
    return date and date_format(datetime.fromisoformat(start), DATE_FORMATS.get(len(date), "DATETIME_FORMAT"))


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"
