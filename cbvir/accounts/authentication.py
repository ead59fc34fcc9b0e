from typing import Any

from django.http import HttpRequest
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from cbvir.accounts.models import User, name_key
from cbvir.accounts.secrets import digest_of


class BearerAuthentication(BaseAuthentication):
    """A wrong token leaves the caller anonymous, and so under the anonymous throttle."""

    def authenticate(self, request: Request) -> tuple[User, str] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        digest = digest_of(secret.strip())
        user = User.objects.filter(tokens__digest=digest, is_active=True).first()
        return (user, digest) if user else None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def attempted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Failed logins are counted by person, however the name was spelt."""
    return name_key((credentials or request.POST).get("username") or "")
