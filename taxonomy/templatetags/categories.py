"""Lets the lower rooms' pages show categories without importing them."""

from django import template
from django.db.models import QuerySet

from cbvir.library.models import Image
from taxonomy import queries
from taxonomy.models import Membership

register = template.Library()


@register.simple_tag(takes_context=True)
def memberships_of(context: template.Context, image: Image) -> QuerySet[Membership]:
    own = Membership.objects.filter(image=image, category__in=queries.visible(context["user"]))
    return own.select_related("category").order_by("is_inherited", "-origin", "-confidence")


@register.simple_tag(takes_context=True)
def category_names(context: template.Context) -> dict[int, str]:
    categories = queries.visible(context["user"]).only("given_name", "suggested_name")
    return dict(sorted(((one.pk, one.name) for one in categories), key=lambda item: item[1].casefold()))


@register.filter
def name_of(names: dict[int, str], category: int | str | None) -> str:
    """A search's filter may hold the name itself."""
    text = str(category or "")
    return names.get(int(text[:18]), "") if text.isdecimal() else text
