"""Decoded pixels as they are stored, before they are shrunk, converted and turned."""

from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

Size = tuple[int, int]


@dataclass
class Pixels:
    size: Size
    rows: Callable[[int, int], Image.Image]  # a band from top to bottom, so that nothing needs a second full copy
    profile: bytes | None = None
    orientation: int = 1
    note: str = ""
    white: int | None = None  # the largest value of deep grey, where the file states it
    inverted: bool = False  # deep grey in which zero is white

    @classmethod
    def of(cls, image: Image.Image, orientation: int = 1) -> "Pixels":
        image.load()
        return cls(
            image.size,
            lambda top, bottom: image.crop((0, top, image.width, bottom)),
            image.info.get("icc_profile"),
            orientation,
        )


def fitted(size: Size, longest: int) -> Size:
    scale = min(1, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
