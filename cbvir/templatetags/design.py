"""Template tags of the design system. They need no `load`."""

from typing import Any

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html

register = template.Library()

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


@register.filter
def tile_ratio(image: Any) -> str:
    narrowest, widest = TILE_RATIOS
    return f"{min(max(image.width / max(image.height, 1), narrowest), widest):.3f}"


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"
