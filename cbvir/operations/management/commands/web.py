from typing import Annotated

import typer
from django.conf import settings
from django.db import connection

from cbvir import address, processes
from cbvir.commands import ProductCommand


class Command(ProductCommand):
    help = "Run the site alone, for production. It needs REDIS_URL, and workers beside it."

    def handle(
        self,
        host: Annotated[str, typer.Option(help="0.0.0.0 opens it to the network, at CBVIR_PUBLIC_URL.")] = "127.0.0.1",
        port: Annotated[int, typer.Option(min=1, max=65535)] = address.DEFAULT_PORT,
        workers: Annotated[int, typer.Option(min=1, help="Processes. Each holds the index.")] = 1,
    ) -> None:
        processes.require_broker("web")
        address.require_public(host, port)
        from granian import Granian
        from granian.constants import Interfaces

        connection.close()  # or the forked processes would share it
        Granian(
            "cbvir.wsgi:application",
            address=host,
            port=port,
            interface=Interfaces.WSGI,
            workers=workers,
            blocking_threads=settings.WEB_THREADS,
            websockets=False,
            respawn_failed_workers=True,
            workers_kill_timeout=10,
        ).serve()
