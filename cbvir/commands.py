"""What all commands share: data on standard output, messages on standard error."""

import io
import json
import sys
from typing import Any, TextIO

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

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> Any:
        """A mistyped option gets one sentence. By default the whole help would go to standard output with it."""
        if hasattr(error, "format_message") and getattr(self, "_called_from_command_line", False):
            sys.exit(f"{error.format_message()} Add --help to see the options.")
        return super().__exit__(kind, error, traceback)


def say(message: str) -> None:
    sys.stderr.write(f"{message}\n")
    sys.stderr.flush()


def standard_output() -> TextIO:
    """For a file's content: UTF-8, with its own line ends, on every system."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    return sys.stdout


def emit(line: str) -> None:
    sys.stdout.write(f"{line}\n")


def emit_json(data: Any) -> None:
    emit(json.dumps(data))
