"""One guarded HTTP request. It runs in a child process, whose limits bound its time and memory, and has no Django."""

import socket
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from ssl import SSLContext

import httpx

LONGEST_URL = 2000
MOST_BYTES = 100_000_000
SILENT_SECONDS = 20
PORTS = {"http": 80, "https": 443}
_NAT64 = ip_network("64:ff9b::/96")


class Failed(Exception):
    """Asking again would not help. The message is a sentence for users."""


class Down(Failed):
    """The same request may work later."""


@dataclass(frozen=True)
class Answer:
    status: int
    location: str = ""
    retry_after: str = ""
    body: bytes = b""


def parsed(text: str, base: httpx.URL | None = None) -> httpx.URL:
    try:
        url = base.join(text) if base else httpx.URL(text)
        is_web = url.scheme in PORTS and url.host and 0 < (url.port or 1) < 2**16
    except (httpx.InvalidURL, ValueError):
        is_web = False
    if not is_web:
        raise Failed(f"{text[:100]!a} is not an address that starts with http:// or https://.")
    if url.userinfo:
        raise Failed(f"The address at {url.host} holds a user name or password, which would be stored in the clear.")
    if len(str(url)) > LONGEST_URL:
        raise Failed(f"The address at {url.host} is longer than {LONGEST_URL:,} characters.")
    return url.copy_with(fragment=None)


def server_of(url: httpx.URL) -> str:
    """Host and port."""
    return f"{_host_of(url)}:{url.port or PORTS[url.scheme]}"


def _host_of(url: httpx.URL) -> str:
    return f"[{url.host}]" if ":" in url.host else url.host


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def check_addresses(url: httpx.URL, addresses: list[str], allowed_hosts: Collection[str]) -> None:
    is_allowed = _host_of(url) in allowed_hosts or server_of(url) in allowed_hosts
    if not is_allowed and not all(is_public(ip_address(address)) for address in addresses):
        raise Failed(f"{server_of(url)} has a private or local address. To use it, add it to the allowed hosts.")


def get(text: str, allowed_hosts: Collection[str], most_bytes: int) -> Answer:
    """Follows no redirect. It connects to the very address that it checked, so a second look-up cannot differ."""
    url = parsed(text)
    try:
        found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except OSError as error:
        raise Down(f"The name {url.host} cannot be found.") from error
    addresses = list(dict.fromkeys(str(info[4][0]) for info in found))
    check_addresses(url, addresses, allowed_hosts)
    for address in addresses:
        try:
            return _ask(url, address, most_bytes)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            reason = str(error)
        except httpx.HTTPError as error:
            raise Down(f"{server_of(url)} did not finish its answer ({error}).") from error
    raise Down(f"{server_of(url)} cannot be reached ({reason}).")


def _ask(url: httpx.URL, address: str, most_bytes: int) -> Answer:
    headers = {"Host": url.netloc.decode(), "User-Agent": f"cbvir/{version('cbvir')}"}
    request = httpx.Request(
        "GET",
        url.copy_with(host=address),
        headers=headers | {"Accept": "*/*"},
        extensions={"sni_hostname": url.raw_host.decode(), "timeout": httpx.Timeout(SILENT_SECONDS).as_dict()},
    )
    with httpx.HTTPTransport(verify=_certificates()) as transport:  # a client would use proxies, and parse redirects
        response = transport.handle_request(request)
        if response.status_code != httpx.codes.OK:
            return Answer(response.status_code, *(response.headers.get(n, "") for n in ("Location", "Retry-After")))
        too_large = Failed(f"The file is larger than {most_bytes / 1e6:,.0f} MB, which is the limit.")
        if int(response.headers.get("Content-Length", 0)) > most_bytes:
            raise too_large
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > most_bytes:
                raise too_large
        return Answer(response.status_code, body=bytes(body))


@cache
def _certificates() -> SSLContext:
    return httpx.create_ssl_context()
