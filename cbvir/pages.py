"""What every page view shares."""

from django.http import HttpRequest

from cbvir.accounts.models import User


class PageRequest(HttpRequest):
    """Past `LoginRequiredMiddleware`, so somebody is logged in."""

    user: User
