"""Classical descriptors of colour, texture and shape, by name.

SciPy and scikit-image are imported by the functions that use them, so that listing the descriptors costs nothing.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from PIL.Image import Image

from search.descriptors import colour, edges, shape, texture
from search.descriptors.pixels import Values, shrunk
from search.space import Vectors

EMBEDDING = "embedding"  # chosen like a descriptor, but its vectors come from the Space


@dataclass(frozen=True)
class Descriptor:
    title: str
    measure: Callable[[Image], Values]  # of a picture at the working size
    length: int
    distance: str = "l1"  # the default, a key of `distances.DISTANCES`
    version: int = 1  # raise it whenever the values change, so that stored ones are rebuilt
    weights: tuple[float, ...] | None = None  # of the components, where they are not equal
    mixed_units: bool = False  # the components must be standardised over a library before they are compared

    def compute(self, picture: Image) -> Vectors:
        """The (length,) vector of an RGB picture."""
        return np.asarray(self.measure(shrunk(picture)), np.float32)


DESCRIPTORS = {
    "hsv-partition": Descriptor("Eleven named colours", colour.named_colours, 11, weights=colour.NAMED_WEIGHTS),
    "colour-histogram": Descriptor("Colour histogram", colour.histogram, 64),
    "normalised-histogram": Descriptor("Colour histogram, ignoring brightness", colour.normalised_histogram, 64),
    "autocorrelogram": Descriptor("Colour autocorrelogram", colour.autocorrelogram, 256),
    "colour-coherence": Descriptor("Colour coherence", colour.coherence, 128),
    "colour-layout": Descriptor("Colour layout", colour.layout, 12, "l2"),
    "co-occurrence": Descriptor("Co-occurrence texture", texture.co_occurrence, 20, "l2", mixed_units=True),
    "tamura": Descriptor("Tamura texture", texture.tamura, 3, "l2", mixed_units=True),
    "gabor": Descriptor("Gabor texture", texture.gabor, 24, mixed_units=True),
    "sobel-directions": Descriptor("Edges in eight directions", edges.sobel_directions, 8),
    "edge-histogram": Descriptor("Edge histogram", edges.histogram, edges.ORIENTATIONS + 1),
    "edge-coherence": Descriptor("Edge coherence", edges.coherence, 2 * edges.ORIENTATIONS),
    "moments": Descriptor("Shape by moment invariants", shape.moment_invariants, 7, "l2", mixed_units=True),
}

TITLES = {EMBEDDING: "Meaning (the embedding)"} | {name: entry.title for name, entry in DESCRIPTORS.items()}


def default_distance(name: str) -> str:
    return "cosine" if name == EMBEDDING else DESCRIPTORS[name].distance


def describe(picture: Image, names: Iterable[str]) -> dict[str, Vectors]:
    """Several descriptors of one RGB picture, which is resized only once."""
    small = shrunk(picture)
    return {name: DESCRIPTORS[name].compute(small) for name in names}
