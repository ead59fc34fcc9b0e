"""The parts of a picture that the index of regions describes: the whole, nine quarters and 36 twelfths."""

import numpy as np
from PIL import Image

from search.space import Vectors

_SIZES_AND_STEPS = ((1, 1), (1 / 2, 3), (2 / 7, 6))  # a window's side, and how many there are along the picture's

# Left, top, right and bottom, in shares of the width and the height.
BOXES = np.array(
    [
        (left, top, left + side, top + side)
        for side, steps in _SIZES_AND_STEPS
        for top in np.linspace(0, 1 - side, steps)
        for left in np.linspace(0, 1 - side, steps)
    ]
)
LEVELS = (slice(0, 1), slice(1, 10), slice(10, 46))
STAGES = (0, 5, 24)  # a window near the middle of each level
CANVAS = 448


def coverage(patches: int) -> Vectors:
    """How much of each patch of a square grid lies in each window, (windows, patches²)."""
    starts, ends, edges = BOXES[:, :2, None] * patches, BOXES[:, 2:, None] * patches, np.arange(patches)
    across, down = np.clip(np.minimum(ends, edges + 1) - np.maximum(starts, edges), 0, 1).round(6).transpose(1, 0, 2)
    return (down[:, :, None] * across[:, None]).reshape(len(BOXES), -1).astype(np.float32)


def staged(thing: Image.Image) -> list[Image.Image]:
    """The thing on grey, filling each of `STAGES`: the model sees a small thing otherwise than a large one."""
    pictures = [thing]
    for left, top, right, bottom in (BOXES[list(STAGES[1:])] * CANVAS).round().astype(int).tolist():
        pictures.append(Image.new("RGB", (CANVAS, CANVAS), "grey"))
        pictures[-1].paste(thing.resize((right - left, bottom - top), Image.Resampling.BILINEAR), (left, top))
    return pictures
