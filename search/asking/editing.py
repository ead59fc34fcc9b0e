"""Changes to an example before it is searched with, and the views of it that stand for what is to be ignored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from search.asking.question import Ignored

GREY = (128, 128, 128)
HUES = (60, 120, 180, 240, 300)
LIGHTS = (0.55, 1.5)


@dataclass(frozen=True)
class Edits:
    """In the order in which they are made. The defaults change nothing."""

    box: Sequence[float] = (0, 0, 1, 1)  # left, top, right and bottom, in shares of the width and the height
    brightness: float = 1
    saturation: float = 1
    hue: float = 0  # degrees
    blur: float = 0  # its radius, in hundredths of the longer side
    sharpen: float = 0
    rotate: float = 0  # degrees clockwise

    def applied_to(self, picture: Image.Image) -> Image.Image:
        box = np.multiply(self.box, picture.size * 2).round(6)
        picture = picture.crop((*np.floor(box[:2]).tolist(), *np.ceil(box[2:]).tolist()))
        picture = ImageEnhance.Color(ImageEnhance.Brightness(picture).enhance(self.brightness)).enhance(self.saturation)
        picture = _hue_turned(picture, self.hue) if self.hue else picture
        picture = picture.filter(ImageFilter.GaussianBlur(self.blur * max(picture.size) / 100))
        picture = picture.filter(ImageFilter.UnsharpMask(max(picture.size) / 100, round(100 * self.sharpen), 0))
        return picture.rotate(-self.rotate, Image.Resampling.BILINEAR, expand=True, fillcolor=GREY)


def views(picture: Image.Image, ignored: Sequence[str]) -> list[Image.Image]:
    """The picture itself, and how it could look if what is ignored were otherwise."""
    found, to_turn = [picture], [picture]
    if Ignored.COLOUR in ignored:
        to_turn.append(grey := ImageOps.autocontrast(picture.convert("L")).convert("RGB"))
        found += [grey, *(_hue_turned(picture, degrees) for degrees in HUES)]
        found += [ImageEnhance.Brightness(picture).enhance(light) for light in LIGHTS]
    if Ignored.TURNS in ignored:
        found += [upright.transpose(turn) for upright in to_turn for turn in Image.Transpose]
    return found


def turned(picture: Image.Image, ignored: Sequence[str]) -> list[Image.Image]:
    """As `views`, for a sketch or a painting: ignoring their colours would change nothing, or leave nothing."""
    return views(picture, [name for name in ignored if name == Ignored.TURNS])


def _hue_turned(picture: Image.Image, degrees: float) -> Image.Image:
    hue, saturation, value = picture.convert("HSV").split()
    shifted = hue.point([(level + round(degrees * 256 / 360)) % 256 for level in range(256)])
    return Image.merge("HSV", (shifted, saturation, value)).convert("RGB")
