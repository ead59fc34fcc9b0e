from typing import Annotated

import typer
from django_typer.management import command

from cbvir.accounts import invitations, people, tokens
from cbvir.accounts.models import OPERATOR, Role
from cbvir.commands import ProductCommand, emit, say
from cbvir.errors import Invalid


class Command(ProductCommand):
    help = "Manage people and make API tokens."

    @command(name="list")
    def everybody(self) -> None:
        """Print each person's name and role."""
        for user in people.everybody():
            emit(f"{user.name}\t{user.role}" + ("" if user.is_active else "\tdeactivated"))

    @command()
    def add(self, name: str, role: Annotated[Role, typer.Option(case_sensitive=False)] = Role.MEMBER) -> None:
        """Add a person, and print the link at which they choose a password."""
        self.link(people.add(OPERATOR, name, role).name)

    @command()
    def link(self, name: str) -> None:
        """Print a new link at which a person chooses a password."""
        user = people.named(name)
        link = invitations.password_link(OPERATOR, user)
        say(f"{user.name} chooses a password at this link. It works once, for {invitations.LIFETIME.days} days.")
        emit(link)

    @command()
    def token(self, name: str, label: Annotated[str, typer.Option(help="What it is for.")] = "") -> None:
        """Print a new API token. It cannot be shown again."""
        emit(tokens.issue(OPERATOR, people.named(name), label))

    @command()
    def role(self, name: str, role: Annotated[Role, typer.Argument(case_sensitive=False)]) -> None:
        """Change a person's role."""
        people.change(OPERATOR, people.named(name), role=role)

    @command()
    def deactivate(self, name: str) -> None:
        """Stop a person's login and tokens. Their marks still count."""
        people.change(OPERATOR, people.named(name), is_active=False)

    @command()
    def activate(self, name: str) -> None:
        """Let a deactivated person in again."""
        people.change(OPERATOR, people.named(name), is_active=True)

    @command()
    def erase(self, name: str, yes: Annotated[bool, typer.Option("--yes", help="Confirm it.")] = False) -> None:
        """Remove a person's name, words and private searches for good. The consensus stays."""
        user = people.named(name)
        if not yes:
            raise Invalid(f"Erasing {user.name} cannot be undone. Add --yes to go on.")
        people.erase(OPERATOR, user)
