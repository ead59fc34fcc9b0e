"""Keeps secrets out of what is logged."""

import logging
import re

# One-time and shared links, passwords in addresses, and signed query strings.
SECRETS = re.compile(
    r"(?<=/join/)[^/\s]+|(?<=/shared/)[^/\s]+|(?<=://)[^/@\s]*:[^/\s]*(?=@)|(?<=\?)[^\s'\"=]+=[^\s'\"]*"
)


def without_secrets(text: str) -> str:
    return SECRETS.sub("***", text)


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))
