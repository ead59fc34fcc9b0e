"""Failures that are the machine's and will pass, so that a caller is told to send the same request again."""

import errno
import logging

from django.db import InterfaceError, OperationalError

from cbvir.errors import Unavailable

logger = logging.getLogger(__name__)


def outage(error: Exception) -> Unavailable | None:
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    if not is_full and not isinstance(error, OperationalError | InterfaceError):
        return None
    logger.error("A request failed: %r", error)
    return Unavailable("The library's database does not answer, or its disk is full. Try again in a moment.")
