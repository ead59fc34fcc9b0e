from typing import Annotated

import typer
from django_typer.management import command

from cbvir.accounts import access, people
from cbvir.accounts.models import OPERATOR, Collection, Group
from cbvir.commands import ProductCommand, emit
from cbvir.errors import Invalid, NotFound
from cbvir.library.models import Source


class Command(ProductCommand):
    help = "Choose who may see which sources."

    @command(name="list")
    def everything(self) -> None:
        """Print each collection, who may see it and its sources, and then each group."""
        for row in Collection.objects.order_by("pk"):
            who = "everybody" if row.is_open else ", ".join(["admins", *map(str, row.groups.all())])
            emit(f"collection\t{row.name}\t{who}\t{', '.join(map(str, row.sources.all()))}")
        for group in Group.objects.order_by("name"):
            emit(f"group\t{group.name}\t{', '.join(map(str, group.members.all()))}")

    @command(name="set")
    def save(
        self,
        name: str,
        group: Annotated[list[str] | None, typer.Option(help="Only admins and these groups see it.")] = None,
        everybody: Annotated[bool | None, typer.Option("--open/--closed", help="To everybody who logs in.")] = None,
        source: Annotated[list[str] | None, typer.Option(help="Move this source into it.")] = None,
    ) -> None:
        """Make or change a collection."""
        if everybody and group:
            raise Invalid("A collection is either --open to everybody or kept to a --group.")
        try:
            collection = access.named(Collection, name)
        except NotFound:
            collection = Collection(name=name)
        groups = [access.named(Group, one).pk for one in group] if group else None
        sources = [access.named(Source, one).pk for one in source or []]
        access.save_collection(OPERATOR, collection, is_open=everybody, groups=groups, sources=sources)

    @command(name="group")
    def members(self, name: str, members: Annotated[list[str] | None, typer.Argument()] = None) -> None:
        """Make a group of these people, or replace its members with them."""
        try:
            group = access.named(Group, name)
        except NotFound:
            group = Group(name=name)
        access.save_group(OPERATOR, group, members=[people.named(member).pk for member in members or []])
