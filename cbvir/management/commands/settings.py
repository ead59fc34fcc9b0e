from django_typer.management import command

from cbvir import preferences
from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, emit


class Command(ProductCommand):
    help = "Show and change the library's settings."

    @command()
    def show(self) -> None:
        """List every setting with its value."""
        for name, value in preferences.current().items():
            emit(f"{name} = {value}    # {preferences.FIELDS[name].help_text}")

    @command(name="set")
    def change(self, name: str, value: str) -> None:
        """Change one setting. A running site follows within seconds."""
        preferences.change(OPERATOR, {name: value})
