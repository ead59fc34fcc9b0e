"""Reads remote catalogues and downloads their pictures. It holds no turn, so a slow server holds up no folder."""

from datetime import timedelta

from django.db.models import F, Min, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from cbvir import leases
from cbvir.celery import wake
from cbvir.errors import Unavailable
from cbvir.library import disk
from cbvir.library.models import Image, Location, Remote, Rule
from cbvir.library.remote import catalogue, downloads, spool, web
from cbvir.library.remote.downloads import Busy
from cbvir.library.remote.web import Down, Failed

BATCH = 10
RETRY_SECONDS = (2, 10, 45)
SOON = timedelta(minutes=2)  # a command waits this long for a server, and leaves the rest for later


class Fetching:
    title = gettext_noop("Fetching remote pictures")

    def pending(self) -> int:
        return _due_catalogues().count() + _wanted().filter(fetch_at__lte=timezone.now() + SOON).count()

    def step(self) -> int:
        if not (self.pending() or spool.held()):
            return 0
        with leases.exclusive("library.fetching") as lease:
            if not lease:
                return 0
            room = spool.make_room()
            due = _wanted().filter(fetch_at__lte=timezone.now()).select_related("source__remote")
            if due.exists() and disk.shortage():
                raise Unavailable(disk.shortage())
            if remote := _due_catalogues().select_related("source").first():
                catalogue.refresh(remote)
                return 1
            for pace in (Image.Pace.FIRST, Image.Pace.NORMAL):
                if files := list(due.filter(pace=pace).order_by("fetch_at")[: max(min(BATCH, room), 0)]):
                    for file in files:
                        _fetch(file)
                    wake("cbvir.library.tasks.describe")
                    return len(files)
        return 0

    def notice(self) -> str:
        if until := _wanted().filter(fetch_at__gt=timezone.now() + SOON).aggregate(first=Min("fetch_at"))["first"]:
            return f"A remote server asked for a rest. Fetching goes on after {until:%Y-%m-%d %H:%M} UTC."
        return ""


def _due_catalogues() -> QuerySet[Remote]:
    resting = Rule.objects.filter(folder="").exclude(treatment=Rule.Treatment.FIRST)
    return Remote.objects.filter(is_due=True).exclude(source__in=resting.values("source"))


def _wanted() -> QuerySet[Location]:
    files = Location.objects.filter(fetch_at__isnull=False, presence=Location.Presence.HERE)
    return files.exclude(pace=Image.Pace.PAUSED)


def _fetch(file: Location) -> None:
    stored = Location.objects.filter(pk=file.pk)
    try:
        content = downloads.download(file.address, file.source.remote.allowed_hosts, downloads.IN_TIME)
    except Busy as busy:
        url = web.parsed(file.address)
        same_server = _wanted().filter(address__startswith=f"{url.scheme}://{url.netloc.decode()}/")
        (same_server | stored).filter(fetch_at__lt=busy.until).update(fetch_at=busy.until)
    except Failed as failure:
        if isinstance(failure, Down) and file.failures < len(RETRY_SECONDS):
            later = timezone.now() + timedelta(seconds=RETRY_SECONDS[file.failures])
            stored.update(fetch_at=later, failures=F("failures") + 1)
        else:
            stored.update(fetch_at=None, step=Location.Step.DONE, problem=str(failure))
    else:
        spool.put(file, content)
        stored.update(fetch_at=None, failures=0)


FETCHING = Fetching()
