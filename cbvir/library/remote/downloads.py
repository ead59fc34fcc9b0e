"""Downloads that keep to a rate, honour Retry-After, and check every redirect as they do the first address."""

import time
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from django import forms
from django.db import transaction
from django.utils import timezone
from django.utils.http import parse_http_date_safe
from django.utils.translation import gettext_lazy

from cbvir import preferences
from cbvir.children import CHILD_FAILURES, Children
from cbvir.library.models import Host
from cbvir.library.remote import web
from cbvir.library.remote.web import Down, Failed

MOST_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)
UNSTATED_WAIT = timedelta(seconds=30)
LONGEST_WAIT = timedelta(days=7)
PATIENCE = timedelta(seconds=15)  # a longer wait is not slept through

IN_TIME = Children(1, seconds=120, gigabytes=1)
AT_ONCE = Children(2, seconds=30, gigabytes=1)  # for somebody who is waiting

preferences.declare(
    "remote_requests_per_second",
    forms.FloatField(
        initial=2,
        min_value=0.1,
        max_value=1000,
        label=gettext_lazy("Requests a second to a remote server"),
        help_text=gettext_lazy("The most that any one server is asked for."),
    ),
)


class Busy(Down):
    """Nothing was sent, since the server has asked for a rest."""

    def __init__(self, server: str, until: datetime) -> None:
        super().__init__(f"{server} asked not to be called before {until:%Y-%m-%d %H:%M} UTC.")
        self.until = until


def download(address: str, allowed_hosts: Collection[str], children: Children, most_bytes: int | None = None) -> bytes:
    """Raises `Failed`."""
    url = web.parsed(address)
    for _ in range(MOST_REDIRECTS + 1):
        server = web.server_of(url)
        time.sleep(_take_turn(server))
        try:
            answer = children.submit(web.get, str(url), allowed_hosts, most_bytes or web.MOST_BYTES).result()
        except CHILD_FAILURES as error:
            raise Down(f"The answer of {server} took too long, or too much memory.") from error
        if answer.status == 200:
            return answer.body
        if answer.status not in REDIRECTS or not answer.location:
            raise _failure(server, answer)
        url = web.parsed(answer.location, url)
    raise Failed(f"The address redirects more than {MOST_REDIRECTS} times.")


@transaction.atomic
def _take_turn(server: str) -> float:
    """Returns the seconds until it."""
    host, _ = Host.objects.select_for_update().get_or_create(name=server)
    now = timezone.now()
    turn = max(host.free_at, now)
    if turn - now > PATIENCE:
        raise Busy(server, turn)
    host.free_at = turn + timedelta(seconds=1 / preferences.get("remote_requests_per_second"))
    host.save()
    return (turn - now).total_seconds()


def _failure(server: str, answer: web.Answer) -> Failed:
    now = timezone.now()
    if answer.retry_after.isascii() and answer.retry_after.isdigit():
        until = now + timedelta(seconds=int(answer.retry_after[:9]))
    elif stated := parse_http_date_safe(answer.retry_after):
        until = datetime.fromtimestamp(stated, UTC)
    else:
        until = now + UNSTATED_WAIT if answer.status == 429 else now
    Host.objects.filter(name=server, free_at__lt=until).update(free_at=min(until, now + LONGEST_WAIT))
    is_passing = answer.status in (408, 429) or answer.status >= 500
    return (Down if is_passing else Failed)(f"{server} answered with status {answer.status}.")
