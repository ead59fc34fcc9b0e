"""The drawings that the screenshots show: some hundreds from Debian's openclipart-png, which is public domain."""

import shutil
from pathlib import Path

from PIL import Image

CLIPART = Path("/usr/share/openclipart/png")
SUBJECTS = {
    "animals": ["birds", "bugs", "dinosaurs", "fish", "mammals"],
    "buildings": ["homes"],
    "food": ["beverages", "breads_and_carbs", "desserts", "fruit", "vegetables"],
    "people": ["clothing"],
    "plants": ["flowers"],
    "recreation": ["holiday", "music", "party", "sports", "toys"],
    "signs_and_symbols": ["weather"],
    "transportation": ["boating", "vehicles"],
}
SHORTEST_SIDE, MOST_PIXELS, LEAST_FILLED = 100, 30_000_000, 0.5


def copy_to(folder: Path) -> None:
    Image.MAX_IMAGE_PIXELS = None  # the largest are left out by their headers
    for family, subjects in SUBJECTS.items():
        for subject in subjects:
            (folder / family / subject).mkdir(parents=True, exist_ok=True)
            for drawing in sorted((CLIPART / family / subject).rglob("*.png")):
                if not drawing.is_symlink() and _fills_its_canvas(drawing):
                    shutil.copy2(drawing, folder / family / subject)


def _fills_its_canvas(drawing: Path) -> bool:
    """Many are a small figure in the corner of an empty page."""
    with Image.open(drawing) as canvas:
        area = canvas.width * canvas.height
        if min(canvas.size) < SHORTEST_SIDE or area > MOST_PIXELS:
            return False
        left, top, right, bottom = canvas.convert("RGBA").getbbox() or (0, 0, 0, 0)
    return (right - left) * (bottom - top) >= LEAST_FILLED * area
