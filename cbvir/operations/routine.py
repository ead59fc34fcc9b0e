"""The backups that an embedded library makes of itself."""

from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from cbvir.operations import backup

KEPT = 7
DAILY = "daily"
FIRST_AFTER = timedelta(hours=1)  # a library that is newer has little to lose, and much to index


def back_up(reason: str) -> None:
    folder = settings.HOME / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    backup.write(folder / f"{reason}-{timezone.now():%Y-%m-%d-%H%M%S-%f}.zip", with_files=False)
    for old in (*made(reason)[:-KEPT], *folder.glob(f"{reason}-*.partial")):
        old.unlink()


def made(reason: str) -> list[Path]:
    """Oldest first."""
    return sorted((settings.HOME / "backups").glob(f"{reason}-*.zip"))


def is_due() -> bool:
    yesterday = (timezone.now() - timedelta(days=1)).timestamp()
    return all(file.stat().st_mtime < yesterday for file in made(DAILY))
