"""Which images are worth comparing with a new one."""

from collections.abc import Iterator

import numpy as np

from search.looks import layout
from search.space import Ids, Space

NEIGHBOURS = 8
SAME_LAYOUT = 0.04  # root-mean-square distance between cells. Copies reach 0.022.


def same_layouts(ids: Ids, layouts: Space) -> Iterator[tuple[int, Ids]]:
    """For each image, the others that could be its copies, closest first. One scan."""
    described = layouts.vectors(ids)
    for image, own, near in zip(ids, described, layouts.nearest(layout.probe_of(described), NEIGHBOURS), strict=True):
        differences = (layouts.vectors(near) - own).reshape(len(near), -1, 4)[..., :3]
        distances = np.sqrt((differences**2).sum(axis=2).mean(axis=1))
        yield int(image), near[(distances <= SAME_LAYOUT) & (near != image)]


def look_alikes(ids: Ids, space: Space, outlines: Space) -> Iterator[tuple[int, int, float, float]]:
    """Each image with each of its nearest, their cosine, and that of their outlines. One scan."""
    for image, near in zip(ids[:, None], space.nearest(space.vectors(ids), NEIGHBOURS // 2), strict=True):
        near = near[(near != image) & outlines.holds(near)]
        cosines = [held.vectors(near) @ held.vectors(image)[0] for held in (space, outlines)]
        for other, meaning, outline in zip(near.tolist(), *cosines, strict=True):
            yield int(image[0]), other, float(meaning), float(outline)
