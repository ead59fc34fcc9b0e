"""The room that indexing needs in the library's home."""

import shutil

from django.conf import settings
from django.utils.translation import gettext as _

BYTES_PER_IMAGE = 60_000  # a photograph's thumbnail, vector and rows
RESERVE = 200 * 2**20  # so that marks can still be saved


def free() -> int:
    return shutil.disk_usage(settings.HOME).free


def shortage() -> str:
    return _("The disk that holds the library is nearly full. Indexing waits for room.") if free() < RESERVE else ""
