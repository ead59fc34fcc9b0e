"""Everything that a search can be asked, with its pictures already read and edited."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from PIL.Image import Image

from search.looks.palette import Palette


class Use(StrEnum):
    """What a picture stands for."""

    LIKE = "like"
    UNLIKE = "unlike"
    REGION = "region"  # a thing to find anywhere in an image
    SKETCH = "sketch"
    PAINTING = "painting"


class Ignored(StrEnum):
    TURNS = "turns"  # mirroring and rotation
    COLOUR = "colour"  # and lighting


@dataclass(frozen=True)
class Picture:
    pixels: Image  # RGB. A painting may be RGBA, and is then clear where any colour will do.
    use: Use
    source: int | None = None  # the library's image that it was made from


@dataclass(frozen=True)
class Question:
    text: str = ""
    filters: Mapping[str, str] = field(default_factory=dict)
    examples: Sequence[int] = ()  # images of the library, as they are
    pictures: Sequence[Picture] = ()
    palette: Palette | None = None
    ignored: Sequence[str] = ()

    @property
    def own_images(self) -> list[int]:
        """The images that it was made from, which are no answer to it."""
        return [*self.examples, *(picture.source for picture in self.pictures if picture.source)]

    def used_as(self, use: Use) -> list[Image]:
        return [picture.pixels for picture in self.pictures if picture.use == use]
