"""Where people reach the site."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from cbvir.errors import Invalid

DEFAULT_PORT = 8420
LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"]
LAST_SERVED = "address"


def settings_for(public_url: str) -> dict[str, Any]:
    """The Django settings that follow from the address that colleagues type. Without one, loopback only."""
    if not public_url:
        return {"PUBLIC_URL": "", "ALLOWED_HOSTS": LOOPBACK_NAMES}
    refusal = Invalid(f"The public URL must look like http://pictures.example:{DEFAULT_PORT}, not {public_url!r}.")
    try:
        parts = urlsplit(public_url.lower())
        port = parts.port
    except ValueError:
        raise refusal from None
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/") or parts.username:
        raise refusal
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    secure = parts.scheme == "https"
    origin = f"{parts.scheme}://{host}" + ("" if port in (None, 443 if secure else 80) else f":{port}")
    return {
        "PUBLIC_URL": origin,
        "ALLOWED_HOSTS": [*LOOPBACK_NAMES, host],
        "CSRF_TRUSTED_ORIGINS": [origin],
        "SESSION_COOKIE_SECURE": secure,
        "CSRF_COOKIE_SECURE": secure,
        # Browsers take this header over TLS or from loopback only, and log an error otherwise.
        "SECURE_CROSS_ORIGIN_OPENER_POLICY": "same-origin" if secure else None,
    }


def remember(url: str) -> None:
    """Lets other commands print links to the site as it was last served."""
    (settings.HOME / LAST_SERVED).write_text(url, encoding="utf-8")


def site_url() -> str:
    last = settings.HOME / LAST_SERVED
    return settings.PUBLIC_URL or (
        last.read_text(encoding="utf-8") if last.is_file() else f"http://127.0.0.1:{DEFAULT_PORT}"
    )
