"""Where people reach the site."""

from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest

from cbvir import environment, home
from cbvir.errors import Invalid

DEFAULT_PORT = 8420
LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"]
LAST_SERVED = "address"


def settings_for(public_url: str) -> dict[str, Any]:
    """The Django settings that follow from the address that colleagues type. Without one, loopback only."""
    if not public_url:
        return {"PUBLIC_URL": "", "ALLOWED_HOSTS": LOOPBACK_NAMES, "PROXIES": 0}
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
    named = {"PUBLIC_URL": origin, "ALLOWED_HOSTS": [*LOOPBACK_NAMES, host], "CSRF_TRUSTED_ORIGINS": [origin]}
    # Browsers take the opener policy over TLS or from loopback only, and log an error otherwise.
    return named | (_behind_tls(origin) if secure else {"PROXIES": 0, "SECURE_CROSS_ORIGIN_OPENER_POLICY": None})


def _behind_tls(origin: str) -> dict[str, Any]:
    """cbvir does not speak TLS itself, so an https address means a proxy, whose headers are then believed."""
    return {
        "PROXIES": environment.number("CBVIR_PROXIES"),
        "SECURE_PROXY_SSL_HEADER": ("HTTP_X_FORWARDED_PROTO", "https"),
        "SECURE_SSL_REDIRECT": True,
        "SECURE_SSL_HOST": urlsplit(origin).netloc,
        "SECURE_REDIRECT_EXEMPT": ["^api/", "^metrics$"],
        "SECURE_HSTS_SECONDS": 30 * 24 * 3600,  # too short for browsers' preload lists to take it
        "SECURE_HSTS_INCLUDE_SUBDOMAINS": True,
        "SECURE_HSTS_PRELOAD": True,
        "SESSION_COOKIE_SECURE": True,
        "CSRF_COOKIE_SECURE": True,
    }


def require_public(host: str, port: int) -> None:
    if host not in ("127.0.0.1", "localhost", "::1") and not settings.PUBLIC_URL:
        example = f"http://pictures.example:{port}"
        raise Invalid(f"--host {host} needs --public-url or CBVIR_PUBLIC_URL, such as {example}.")


def of_client(request: HttpRequest) -> str:
    """Each proxy appends the address that called it. Whatever stands before those, the caller may have made up."""
    hops = [*filter(None, request.headers.get("X-Forwarded-For", "").split(",")), request.META.get("REMOTE_ADDR", "")]
    try:
        return str(ip_address(hops[-1 - settings.PROXIES].strip()))
    except (IndexError, ValueError):
        return hops[-1]


def remember(url: str) -> None:
    """Lets other commands print links to the site as it was last served."""
    home.write(settings.HOME / LAST_SERVED, url)


def site_url() -> str:
    last = settings.HOME / LAST_SERVED
    return settings.PUBLIC_URL or (
        last.read_text(encoding="utf-8") if last.is_file() else f"http://127.0.0.1:{DEFAULT_PORT}"
    )
