"""What all commands share: data on standard output, messages on standard error."""

import json
import sys
from typing import Any

from django_typer.management import TyperCommand


class ProductCommand(TyperCommand, pretty_exceptions_enable=False, rich_markup_mode=None):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "force_color",
        "hide_locals",
        "no_color",
        "pythonpath",
        "settings",
        "show_locals",
        "skip_checks",
        "traceback",
        "verbosity",
        "version",
    }


def say(message: str) -> None:
    sys.stderr.write(f"{message}\n")
    sys.stderr.flush()


def emit(line: str) -> None:
    sys.stdout.write(f"{line}\n")


def emit_json(data: Any) -> None:
    emit(json.dumps(data))
