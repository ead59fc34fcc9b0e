"""Turn a small picture of any colour space into opaque sRGB."""

from contextlib import suppress
from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

_NEAR_WHITE = 235
_BACKDROP_FOR_WHITE_ART = (96, 96, 96)


def opaque_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    if picture.mode not in ("LA", "RGBA"):
        return _srgb(picture, profile)
    colours, alpha = _srgb(picture.convert(picture.mode[:-1]), profile), picture.getchannel("A")
    backdrop = _BACKDROP_FOR_WHITE_ART if _is_white_art(colours, alpha) else "white"
    return Image.composite(colours, Image.new("RGB", picture.size, backdrop), alpha)


def _srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    if isinstance(profile, bytes) and (transform := _transform(profile, picture.mode)):
        return transform.apply(picture)
    return picture.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is broken or made for another colour space."""
    with suppress(OSError, ValueError, ImageCms.PyCMSError):
        return ImageCms.buildTransform(BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    return None


def _is_white_art(colours: Image.Image, alpha: Image.Image) -> bool:
    """Whether next to nothing of what is drawn would show on white."""
    red, green, blue = (np.asarray(channel) for channel in colours.split())
    cover = np.asarray(alpha)
    showing = cover[np.minimum(np.minimum(red, green), blue) < _NEAR_WHITE]
    return bool(showing.sum() < 0.01 * cover.sum())
