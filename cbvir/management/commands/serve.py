import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated, Any

import typer
import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from cbvir import address, processes
from cbvir.accounts import invitations
from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, say
from cbvir.errors import Invalid
from cbvir.library import sources
from cbvir.middleware import LARGEST_UPLOAD


class Command(ProductCommand):
    help = "Run the site and its worker, and index folders meanwhile."

    def handle(
        self,
        folders: Annotated[list[Path] | None, typer.Argument(help="Folders of pictures. They are only read.")] = None,
        port: Annotated[int, typer.Option(min=1, max=65535)] = address.DEFAULT_PORT,
        host: Annotated[str, typer.Option(help="0.0.0.0 opens the site to the network.")] = "127.0.0.1",
        public_url: Annotated[str, typer.Option(help="The address that colleagues type.")] = "",
        browser: Annotated[bool, typer.Option(help="Open the site in a browser.")] = True,
    ) -> None:
        for name, value in address.settings_for(public_url or settings.PUBLIC_URL).items():
            setattr(settings, name, value)
        address.require_public(host, port)
        server = _listen(host, port)
        for folder in folders or []:
            sources.add_folder(OPERATOR, folder)
        url = settings.PUBLIC_URL or f"http://{'[::1]' if host == '::1' else host}:{port}"
        address.remember(url)
        first_admin = invitations.first_admin_link()
        say(f"cbvir is at {url} and keeps its library in {settings.HOME}. Ctrl-C stops it.")
        if first_admin:
            say(f"Choose the first admin's name and password at {first_admin}")
        # A request lets go of the interpreter at each query, and would wait 5 ms each time for a task to hand it back.
        sys.setswitchinterval(0.0005)
        processes.start_worker(settings.QUEUES)
        processes.start_timer()
        if browser:
            threading.Thread(target=webbrowser.open, args=[first_admin or url], daemon=True).start()
        with processes.until_stopped():
            server.run()


def _listen(host: str, port: int) -> Any:
    limits = {"threads": settings.WEB_THREADS, "connection_limit": 500, "max_request_body_size": LARGEST_UPLOAD}
    try:
        # The settings say when a proxy's headers are believed, so waitress passes them on.
        return waitress.create_server(
            get_wsgi_application(), host=host, port=port, ident="cbvir", clear_untrusted_proxy_headers=False, **limits
        )
    except (OSError, ValueError) as error:
        raise Invalid(
            f"Cannot listen on {host}, port {port}: {error}. Choose another with --host or --port."
        ) from error
