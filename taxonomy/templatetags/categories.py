"""Lets the lower rooms' pages show categories without importing them."""

from django import template
from django.db.models import QuerySet

from cbvir.library.models import Image
from feedback.models import Mark
from taxonomy import queries
from taxonomy.models import Category, Membership

register = template.Library()


@register.simple_tag(takes_context=True)
def memberships_of(context: template.Context, image: Image) -> QuerySet[Membership]:
    own = Membership.objects.filter(image=image, category__in=queries.visible(context["user"]))
    return own.select_related("category").order_by("is_inherited", "-origin", "-confidence")


@register.simple_tag(takes_context=True)
def votes_on(context: template.Context, image: Image) -> dict[Category, str]:
    """The reader's own votes. One may have taken the image out of its category, and can still be taken back."""
    own = Mark.objects.filter(image=image, session__user=context["user"], session__poll__isnull=False)
    polled = dict(own.order_by("time").values_list("session__poll__category", "value"))
    return {category: polled[category.pk] for category in queries.visible(context["user"]).filter(pk__in=polled)}


@register.filter
def vote_for(votes: dict[Category, str], category: Category) -> str:
    return votes.get(category, "")


@register.filter
def left_out(votes: dict[Category, str], memberships: QuerySet[Membership]) -> list[Category]:
    return [category for category in votes if category not in {member.category for member in memberships}]


@register.simple_tag(takes_context=True)
def category_names(context: template.Context) -> dict[int, str]:
    return queries.names(context["user"])


@register.filter
def name_of(names: dict[int, str], category: int | str | None) -> str:
    """A search's filter may hold the name itself."""
    text = str(category or "")
    return names.get(int(text[:18]), "") if text.isdecimal() else text
