from typing import Annotated

import typer
from django_typer.management import command

from cbvir.accounts import invitations, people
from cbvir.accounts.models import OPERATOR, Role
from cbvir.commands import ProductCommand, emit, say


class Command(ProductCommand):
    help = "Add people and make API tokens."

    @command()
    def add(self, name: str, role: Annotated[Role, typer.Option(case_sensitive=False)] = Role.MEMBER) -> None:
        """Add a person, and print the link at which they choose a password."""
        self.link(people.add(OPERATOR, name, role).name)

    @command()
    def link(self, name: str) -> None:
        """Print a new link at which a person chooses a password."""
        user = people.named(name)
        say(f"{user.name} chooses a password at this link. It works once, for {invitations.LIFETIME.days} days.")
        emit(invitations.password_link(OPERATOR, user))

    @command()
    def token(self, name: str) -> None:
        """Print a new API token. It cannot be shown again."""
        emit(people.issue_token(OPERATOR, people.named(name)))
