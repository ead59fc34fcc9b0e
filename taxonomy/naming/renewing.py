"""Suggests names again when the part of the library that everybody may see has changed."""

from django.db.models import Q, QuerySet

from taxonomy.models import Category, MemberSet
from taxonomy.naming import evidence
from taxonomy.pipeline import memberships


def withdraw() -> None:
    """At once, since a name may have come from pictures that are now hidden."""
    inferred = Category.objects.exclude(suggested_name="").exclude(name_source=Category.NameSource.LABEL)
    inferred.update(suggested_name="", name_source="", named_within="withdrawn")


def outdated(common: evidence.Common) -> QuerySet[Category]:
    return Category.objects.exclude(named_within__in=["", common.digest])


def renew() -> None:
    common = evidence.Common()
    for category in outdated(common):
        found = memberships.unpacked(Q(category=category, kind=MemberSet.Kind.FOUND))["image"]
        Category.objects.filter(pk=category.pk).update(**evidence.suggest(category, found, common))
