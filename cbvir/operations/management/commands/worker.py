from typing import Annotated

import typer
from django.conf import settings

from cbvir import processes
from cbvir.commands import ProductCommand, say
from cbvir.errors import Invalid


class Command(ProductCommand):
    help = "Run a worker, for production. Start as many as you like, on any hosts."

    def handle(
        self, queue: Annotated[list[str] | None, typer.Option(help="ingest or taxonomy. By default, both.")] = None
    ) -> None:
        processes.require_broker("worker")
        if set(queues := queue or settings.QUEUES) - set(settings.QUEUES):
            raise Invalid(f"The queues are: {', '.join(settings.QUEUES)}.")
        say(f"Working on: {', '.join(queues)}.")
        processes.wait_for(processes.start_worker(queues))
