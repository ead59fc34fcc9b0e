"""People's text as the name of a file or folder, on any system."""

import re
import unicodedata
from itertools import count

LONGEST_BYTES = 200
_DEVICES = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)


def safe(text: str) -> str:
    """One level, not hidden, and not a device's name on Windows. A long name loses its middle, so its suffix stays."""
    name = "".join(c if c.isprintable() and c not in '<>:"/\\|?*' else "_" for c in text)
    if len(data := name.encode()) > LONGEST_BYTES:
        name = (data[: LONGEST_BYTES - 21] + b"~" + data[-20:]).decode(errors="ignore")
    name = name.strip(". ")
    return f"_{name}" if not name or _DEVICES.fullmatch(name) else name


def identity(name: str) -> str:
    """Equal for names that macOS or Windows takes for one."""
    return unicodedata.normalize("NFD", name).casefold()


class Names:
    """Gives out safe names for one folder, all different."""

    def __init__(self, *reserved: str) -> None:
        self._taken = set(map(identity, reserved))

    def take(self, text: str, suffix: str = "") -> str:
        candidates = (safe(f"{text}{suffix}" if k == 1 else f"{safe(text)} ({k}){suffix}") for k in count(1))
        name = next(name for name in candidates if identity(name) not in self._taken)
        self._taken.add(identity(name))
        return name
