"""Limits on how often the API may be called. Each web process counts for itself."""

from typing import Any

from django.conf import settings
from rest_framework.request import Request
from rest_framework.throttling import SimpleRateThrottle

from cbvir import address


class Anonymous(SimpleRateThrottle):
    rate = "120/min"

    def get_cache_key(self, request: Request, view: Any) -> str:
        return f"anonymous:{address.of_client(request)}"


class PerToken(SimpleRateThrottle):
    def get_rate(self) -> str | None:
        return f"{settings.CALLS_PER_MINUTE}/min" if settings.CALLS_PER_MINUTE else None

    def get_cache_key(self, request: Request, view: Any) -> str | None:
        return f"token:{request.auth}" if request.auth else None
