"""Lets the lower rooms' pages show categories without importing them."""

from django import template
from django.db.models import QuerySet

from cbvir.library.models import Image
from taxonomy import queries
from taxonomy.models import Category, Membership

register = template.Library()


@register.simple_tag
def memberships_of(image: Image) -> QuerySet[Membership]:
    return queries.shown_memberships().filter(image=image).select_related("category").order_by("-origin", "-confidence")


@register.simple_tag
def category_names() -> dict[int, str]:
    names = {category.pk: category.name for category in Category.objects.shown()}
    return dict(sorted(names.items(), key=lambda item: item[1].casefold()))


@register.filter
def name_of(names: dict[int, str], category_id: int | str | None) -> str:
    return names.get(int(category_id or 0), "")
