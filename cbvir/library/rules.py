"""Pausing, excluding and bringing forward a folder."""

from django.db import transaction

from cbvir import log
from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid
from cbvir.library import paths
from cbvir.library.ingest import turns
from cbvir.library.models import Image, Rule, Source

PACES: dict[str, int] = {Rule.Treatment.PAUSED: Image.Pace.PAUSED, Rule.Treatment.FIRST: Image.Pace.FIRST}


@transaction.atomic
def treat(actor: User, source: Source, folder: str, treatment: Rule.Treatment | None) -> None:
    """`None` lifts the folder's rule. An excluded folder's images are hidden as missing, with all their marks."""
    actor.require(Role.ADMIN)
    folder = folder.strip("/")
    rule = source.rules.filter(folder=folder)
    if not treatment:
        if not rule.delete()[0]:
            raise Invalid("{name} has no rule of its own.", name=paths.joined(source.name, folder))
    elif folder and not rule.exists() and not source.locations.filter(paths.below(folder)).exists():
        raise Invalid("{name} has no folder {folder!r} with files in it.", name=source.name, folder=folder)
    else:
        source.rules.update_or_create(folder=folder, defaults={"treatment": treatment})
    apply_paces(source)
    log.record(actor, "folder.treated", source, folder=folder, treatment=treatment)
    turns.ask_for_scan(Source.objects.filter(pk=source.pk))


def excluded(source: Source) -> set[str]:
    return set(source.rules.filter(treatment=Rule.Treatment.EXCLUDED).values_list("folder", flat=True))


def paces(source: Source) -> dict[str, int]:
    return {rule.folder: PACES[rule.treatment] for rule in source.rules.filter(treatment__in=PACES)}


def pace_of(path: str, by_folder: dict[str, int]) -> int:
    """The nearest rule decides."""
    return next((by_folder[folder] for folder in paths.folders_of(path) if folder in by_folder), Image.Pace.NORMAL)


def apply_paces(source: Source) -> None:
    for folder, pace in sorted(({"": Image.Pace.NORMAL.value} | paces(source)).items()):  # outer folders first
        files = source.locations.filter(paths.below(folder)).exclude(pace=pace)
        Image.objects.filter(location__in=files).update(pace=pace)
        files.update(pace=pace)
