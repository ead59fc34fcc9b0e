"""Lets the library's pages show copies without importing them."""

from django import template

from cbvir.accounts.models import User
from cbvir.library.models import Image
from cbvir.library.scope import scope_for
from search.copies import groups

register = template.Library()


@register.simple_tag
def copies_of(image: Image, user: User) -> list[Image]:
    return groups.copies_of([image.pk], scope_for(user)).get(image.pk, [])
