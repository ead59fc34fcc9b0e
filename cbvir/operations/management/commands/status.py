from typing import Annotated

import typer

from cbvir.commands import ProductCommand, emit_json
from cbvir.errors import Unavailable
from cbvir.operations import status


class Command(ProductCommand):
    help = "Print the queues, the work that waits and the failed jobs, as JSON."

    def handle(
        self, queue: Annotated[str, typer.Option(help="Only fail unless a worker serves this queue.")] = ""
    ) -> None:
        if queue:
            if not any(one.name == queue and one.is_served for one in status.queues()):
                raise Unavailable(f"No worker has been heard from on the queue {queue!r}.")
            return
        now = status.current()
        failures = [
            {"task": f.task, "error": f.error, "count": f.count, "time": f.time.isoformat()} for f in now.failures
        ]
        emit_json(vars(now) | {"queues": [vars(one) for one in now.queues], "failures": failures})
