from django.db import Error

from cbvir.commands import ProductCommand, emit
from cbvir.errors import Refusal, Unavailable, database_trouble
from cbvir.operations import doctor


class Command(ProductCommand):
    help = "Check the settings, database, broker, storage, sources and model, and name the fix for each fault."

    def handle(self) -> None:
        failed = []
        for name, check in doctor.checks().items():
            try:
                emit(f"ok    {name}: {check()}")
            except (Refusal, Error) as error:
                emit(f"FAIL  {name}: {database_trouble(error) if isinstance(error, Error) else error}")
                failed.append(name)
        if failed:
            raise Unavailable(f"To be fixed: {', '.join(failed)}.")
