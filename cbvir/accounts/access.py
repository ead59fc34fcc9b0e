"""Groups of people, and the collections that they may see. `cbvir.library.scope` applies the rule."""

from collections.abc import Collection as Several
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Model, QuerySet

from cbvir import log, revisions
from cbvir.accounts import people
from cbvir.accounts.models import NAME_LENGTH, Collection, Group, Role, User
from cbvir.accounts.signals import access_changed
from cbvir.errors import Conflict, Invalid, NotFound
from cbvir.library.models import LIBRARY_REVISION, Source
from cbvir.text import fold, one_line

Named = TypeVar("Named", Group, Collection, Source)
Row = TypeVar("Row", bound=Model)


def named(kind: type[Named], name: str) -> Named:
    for row in kind.objects.all():
        if fold(row.name) == fold(name):
            return row
    raise NotFound("There is no {kind} called {name!r}.", kind=kind._meta.verbose_name, name=name)


def numbered(kind: type[Named], pk: int) -> Named:
    if row := kind.objects.filter(pk=pk).first():
        return row
    raise NotFound("There is no {kind} {pk}.", kind=kind._meta.verbose_name, pk=pk)


@transaction.atomic
def save_group(actor: User, group: Group, *, name: str | None = None, members: Several[int] | None = None) -> Group:
    """`group` may be new. What is left out stays as it is."""
    actor.require(Role.ADMIN)
    _save_as(group, name)
    if members is not None:
        group.members.set(_all_of(people.everybody(), members))
    log.record(actor, "group.saved", group, members=sorted(group.members.values_list("pk", flat=True)))
    return group


@transaction.atomic
def save_collection(
    actor: User,
    collection: Collection,
    *,
    name: str | None = None,
    is_open: bool | None = None,
    groups: Several[int] | None = None,
    sources: Several[int] = (),
) -> Collection:
    """`sources` move into it. Naming groups closes it to everybody else, unless `is_open` says otherwise."""
    actor.require(Role.ADMIN)
    collection.is_open = (collection.is_open and not groups) if is_open is None else is_open
    _save_as(collection, name)
    if groups is not None:
        collection.groups.set(_all_of(Group.objects.all(), groups))
    _all_of(Source.objects.all(), sources).update(collection=collection)
    state: dict[str, Any] = {"is_open": collection.is_open, "sources": sorted(sources)}
    log.record(actor, "collection.saved", collection, groups=[group.pk for group in collection.groups.all()], **state)
    revisions.advance(LIBRARY_REVISION)
    access_changed.send(Collection)
    return collection


@transaction.atomic
def remove(actor: User, row: Group | Collection) -> None:
    """A closed collection stays closed when its last group goes."""
    actor.require(Role.ADMIN)
    if isinstance(row, Collection) and row.sources.exists():
        raise Conflict("{name} still holds sources. Move them to another collection first.", name=row.name)
    log.record(actor, f"{row._meta.model_name}.removed", row, name=row.name)
    row.delete()


def _save_as(row: Group | Collection, name: str | None) -> None:
    row.name = one_line(row.name if name is None else name, "The name", NAME_LENGTH)
    others = type(row).objects.exclude(pk=row.pk).values_list("name", flat=True)
    if fold(row.name) in map(fold, others):
        raise Conflict("There is already a {kind} called {name!r}.", kind=row._meta.verbose_name, name=row.name)
    row.save()


def _all_of(rows: QuerySet[Row], ids: Several[int]) -> QuerySet[Row]:
    found = rows.filter(pk__in=ids)
    if unknown := set(ids) - set(found.values_list("pk", flat=True)):
        raise Invalid("There is no {kind} {unknown}.", kind=rows.model._meta.verbose_name, unknown=min(unknown))
    return found
