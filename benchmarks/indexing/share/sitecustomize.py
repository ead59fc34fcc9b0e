"""Stands in for a network share. Every Python that starts with this folder on its path waits to open its files."""

import os
import sys
import time
from typing import Any

FOLDER, SECONDS = os.environ.get("SHARE_FOLDER"), int(os.environ.get("SHARE_MILLISECONDS", 0)) / 1000


def wait_to_open(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and str(arguments[0]).startswith(f"{FOLDER}{os.sep}"):
        time.sleep(SECONDS)


sys.addaudithook(wait_to_open)
