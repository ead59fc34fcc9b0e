"""A question as JSON, which is how the API takes it, a search stores it, and the command passes it on."""

import math
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
from PIL import Image
from rest_framework import serializers

from cbvir.api import Strict, id_field, sentence_of
from cbvir.errors import Invalid
from cbvir.library import thumbnails
from cbvir.library.scope import Scope
from search.asking import files
from search.asking.editing import Edits
from search.asking.question import Ignored, Picture, Question, Use
from search.looks import colours
from search.looks.palette import Palette

ORDERS = ("best", "newest", "oldest")
MOST_EXAMPLES = 200
MOST_PICTURES = 12
MOST_COLOURS = 8
MOST_CELLS = 32  # along each side of a layout


class Number(serializers.FloatField):
    def __init__(self, least: float, most: float, **options: Any) -> None:
        super().__init__(min_value=least, max_value=most, **options)

    def to_internal_value(self, data: Any) -> float:
        if math.isnan(number := super().to_internal_value(data)):
            self.fail("invalid")
        return number


class ColourName(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        try:
            colours.colour_of(name := super().to_internal_value(data))
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from error
        return name


class PictureBody(Strict):
    image = id_field(required=False)
    upload = id_field(required=False)
    use = serializers.ChoiceField([use.value for use in Use], default=Use.LIKE.value)
    box = serializers.ListField(child=Number(0, 1), min_length=4, max_length=4, required=False)
    brightness = Number(0, 4, required=False)
    saturation = Number(0, 4, required=False)
    hue = Number(-360, 360, required=False)
    blur = Number(0, 10, required=False)
    sharpen = Number(0, 10, required=False)
    rotate = Number(-360, 360, required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        left, top, right, bottom = attrs.get("box", Edits.box)
        if min(right - left, bottom - top) < 0.005:
            raise serializers.ValidationError("The box holds nothing. Give left, top, right and bottom.")
        if ("image" in attrs) == ("upload" in attrs):
            raise serializers.ValidationError("Give either `image` or `upload`.")
        return attrs


class ShareBody(Strict):
    colour = ColourName(max_length=20)
    share = Number(0.01, 1, required=False)


class QuestionBody(Strict):
    text = serializers.CharField(required=False, allow_blank=True)
    filters = serializers.DictField(child=serializers.CharField(allow_blank=True, max_length=4096), required=False)
    examples = serializers.ListField(child=id_field(), max_length=MOST_EXAMPLES, required=False)
    pictures = serializers.ListField(child=PictureBody(), max_length=MOST_PICTURES, required=False)
    palette = serializers.ListField(child=ShareBody(), max_length=MOST_COLOURS, required=False)
    layout = serializers.ListField(
        child=serializers.ListField(
            child=ColourName(max_length=20, allow_null=True), min_length=1, max_length=MOST_CELLS
        ),
        max_length=MOST_CELLS,
        required=False,
    )
    ignore = serializers.ListField(
        child=serializers.ChoiceField([name.value for name in Ignored]), max_length=len(Ignored), required=False
    )
    order = serializers.ChoiceField(ORDERS, required=False)


def checked(shape: type[Strict], data: dict[str, Any]) -> dict[str, Any]:
    """For a form or a command. Raises `Invalid`."""
    body = shape(data=data)
    if not body.is_valid():
        raise Invalid(sentence_of(body.errors))
    return body.validated_data


def question_from(body: Mapping[str, Any], scope: Scope, uploaded: Callable[[int], bytes]) -> Question:
    """`body` has passed `QuestionBody`. A picture from an image that is no longer in `scope` is left out."""
    pictures, specs = [], body.get("pictures", [])
    images = scope.images().exclude(picture="").in_bulk([spec["image"] for spec in specs if "image" in spec])
    for spec in specs:
        if "upload" in spec or spec["image"] in images:
            jpeg = uploaded(spec["upload"]) if "upload" in spec else files.thumbnail(images[spec["image"]])
            edits = Edits(**{field.name: spec[field.name] for field in fields(Edits) if field.name in spec})
            pictures.append(Picture(edits.applied_to(thumbnails.opened(jpeg)), Use(spec["use"]), spec.get("image")))
    if layout := body.get("layout"):
        pictures.append(Picture(_painted(layout), Use.PAINTING))
    return Question(
        body.get("text", ""),
        body.get("filters", {}),
        body.get("examples", []),
        pictures,
        _palette(body["palette"]) if body.get("palette") else None,
        body.get("ignore", []),
    )


def _painted(rows: list[list[str | None]]) -> Image.Image:
    """Each row spans the whole width, however many cells it has."""
    if not any(map(any, rows)):
        raise Invalid("The layout has no colour in it.")
    cells = [[(*colours.colour_of(name), 255) if name else (0, 0, 0, 0) for name in row] for row in rows]
    wide = [Image.fromarray(np.array([row], np.uint8)).resize((MOST_CELLS, 1), Image.Resampling.BOX) for row in cells]
    return Image.fromarray(np.concatenate([np.asarray(row) for row in wide]))


def _palette(entries: list[dict[str, Any]]) -> Palette:
    """Colours without a share divide what the others leave."""
    left = 1 - sum(entry.get("share", 0) for entry in entries)
    unshared = sum("share" not in entry for entry in entries)
    if left < (0.01 if unshared else -0.02):
        raise Invalid("The shares of the colours add up to more than the whole picture.")
    shares = [entry["share"] if "share" in entry else left / unshared for entry in entries]
    return Palette([colours.colour_of(entry["colour"]) for entry in entries], shares)
