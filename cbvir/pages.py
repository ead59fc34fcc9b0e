"""What every page view shares."""

from django.http import HttpRequest, QueryDict
from django_htmx.middleware import HtmxDetails

from cbvir.accounts.models import User
from cbvir.errors import Invalid


class PageRequest(HttpRequest):
    """Past `LoginRequiredMiddleware`, so somebody is logged in."""

    user: User
    htmx: HtmxDetails


def number_from(form: QueryDict, name: str, default: int | None = None) -> int:
    return _number(form.get(name) or str(default), name)


def numbers_from(form: QueryDict, name: str) -> list[int]:
    return [_number(text, name) for text in form.getlist(name)]


def _number(text: str, name: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text[:20]) < 2**63):
        raise Invalid("{name} must be a whole number.", name=name)
    return int(text[:20])
