import os
import signal
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer
from django.conf import settings

from cbvir import address, embedded
from cbvir.accounts import invitations
from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, say
from cbvir.errors import Invalid
from cbvir.library import sources

LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Command(ProductCommand):
    help = "Run the site and its worker, and index folders meanwhile."

    def handle(
        self,
        folders: Annotated[list[Path] | None, typer.Argument(help="Folders of pictures. They are only read.")] = None,
        port: Annotated[int, typer.Option(min=1, max=65535)] = address.DEFAULT_PORT,
        host: Annotated[str, typer.Option(help="0.0.0.0 opens the site to the network.")] = LOOPBACK[0],
        public_url: Annotated[str, typer.Option(help="The address that colleagues type.")] = "",
        browser: Annotated[bool, typer.Option(help="Open the site in a browser.")] = True,
    ) -> None:
        for name, value in address.settings_for(public_url or settings.PUBLIC_URL).items():
            setattr(settings, name, value)
        if host not in LOOPBACK and not settings.PUBLIC_URL:
            raise Invalid(f"--host {host} needs --public-url, such as http://pictures.example:{port}.")
        server = embedded.listen(host, port)
        for folder in folders or []:
            sources.add_folder(OPERATOR, folder)
        url = settings.PUBLIC_URL or f"http://{'[::1]' if host == '::1' else host}:{port}"
        address.remember(url)
        first_admin = invitations.first_admin_link()
        say(f"cbvir is at {url} and keeps its library in {settings.HOME}. Ctrl-C stops it.")
        if first_admin:
            say(f"Choose the first admin's name and password at {first_admin}")
        embedded.start_worker()
        if browser:
            threading.Thread(target=webbrowser.open, args=[first_admin or url], daemon=True).start()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        server.run()
        # Running tasks are not waited for: their work is pending rows, which the next start takes up.
        sys.stderr.flush()
        os._exit(0)
