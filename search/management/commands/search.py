import re
from pathlib import Path
from typing import Annotated, Any

import typer

from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, emit, emit_json, say
from cbvir.errors import Invalid, Unavailable
from cbvir.library.scope import scope_for
from cbvir.library.terminal import printable
from cbvir.text import one_line
from search import facets as faceting
from search import index, recipes, words
from search.asking import files
from search.asking.body import QuestionBody, checked, question_from
from search.asking.inquiry import MOST_MATCHES, Inquiry
from search.asking.matches import Matches
from search.asking.question import Use
from search.copies import groups

Files = list[Path] | None
Amount = float | None


class Command(ProductCommand):
    help = "Search by words and fields, examples, a region or colours, alone or together."

    def handle(
        self,
        text: Annotated[str, typer.Argument(help='Such as: horse -beach date:2020.. keyword:"motor sports"')] = "",
        image: Annotated[Files, typer.Option(help="An example. It is not added to the library. Repeatable.")] = None,
        like: Annotated[list[int] | None, typer.Option(help="The id of an example in the library.")] = None,
        unlike: Annotated[Files, typer.Option(help="An example of what is not wanted.")] = None,
        sketch: Annotated[Files, typer.Option(help="A line drawing.")] = None,
        painting: Annotated[Files, typer.Option(help="Colours where they should lie.")] = None,
        region: Annotated[bool, typer.Option("--region", help="Find the example inside images, even small.")] = False,
        box: Annotated[str, typer.Option(help="Crop each --image: LEFT,TOP,RIGHT,BOTTOM from 0 to 1.")] = "",
        rotate: Annotated[Amount, typer.Option(help="Turn each --image clockwise, in degrees.")] = None,
        brightness: Annotated[Amount, typer.Option(help="1 leaves each --image as it is.")] = None,
        saturation: Annotated[Amount, typer.Option(help="0 is grey, and 1 leaves it as it is.")] = None,
        hue: Annotated[Amount, typer.Option(help="Turn its colours by so many degrees.")] = None,
        blur: Annotated[Amount, typer.Option(help="From 0 to 10.")] = None,
        sharpen: Annotated[Amount, typer.Option(help="From 0 to 10.")] = None,
        colour: Annotated[list[str] | None, typer.Option(help="A name or #rrggbb, or blue=60 for 60%.")] = None,
        layout: Annotated[str, typer.Option(help="Rows of colours: blue/green, or any,red,any/white.")] = "",
        ignore: Annotated[list[str] | None, typer.Option(help="turns (and mirroring), colour (and light).")] = None,
        order: Annotated[str, typer.Option(help="best, or the likely matches by date: newest, oldest.")] = "best",
        likely: Annotated[bool, typer.Option("--likely", help="Stop where the likely matches end.")] = False,
        facets: Annotated[bool, typer.Option("--facets", help="Count the likely matches instead.")] = False,
        limit: Annotated[int, typer.Option(min=1)] = 25,
        json: Annotated[bool, typer.Option("--json")] = False,
    ) -> None:
        edits = {"rotate": rotate, "brightness": brightness, "saturation": saturation, "hue": hue, "blur": blur}
        edits = _given(edits | {"sharpen": sharpen, "box": box.split(",") if box else None})
        if (edits or region) and not image:
            raise Invalid("--region and the edits apply to an --image. Give one.")
        uses = {Use.REGION if region else Use.LIKE: image, Use.UNLIKE: unlike, Use.SKETCH: sketch}
        given = [(use, path) for use, paths in (uses | {Use.PAINTING: painting}).items() for path in paths or []]
        body = {
            "text": one_line(text, "The query", words.LONGEST_QUERY, required=False),
            "examples": like or [],
            "pictures": [
                {"upload": number, "use": use.value} | (edits if use in (Use.LIKE, Use.REGION) else {})
                for number, (use, _) in enumerate(given, 1)
            ],
            "palette": [_share(one) for one in colour or []],
            "layout": [[None if c == "any" else c for c in row.split(",")] for row in layout.split("/") if layout],
        }
        if not any(body.values()):
            raise Invalid("Give some words, an example with --image, or colours. Add --help to see every way to ask.")
        inquiry = _inquiry(checked(QuestionBody, body | {"ignore": ignore or [], "order": order}), given)
        matches = Matches(inquiry)
        _say_how_it_stands(inquiry, matches)
        if facets:
            _print_facets(matches, as_json=json)
        else:
            _print_hits(_hits(inquiry, matches, order, min(limit, MOST_MATCHES), only_likely=likely), as_json=json)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _share(text: str) -> dict[str, Any]:
    if not (parts := re.fullmatch(r"([^=]*)(?:=(\d{1,3})%?)?", text)):
        raise Invalid(f"{text!r} is not a colour with its share. Write it like blue=60.")
    return _given({"colour": parts[1], "share": parts[2] and int(parts[2]) / 100})


def _inquiry(body: dict[str, Any], given: list[tuple[Use, Path]]) -> Inquiry:
    scope, jpegs = scope_for(OPERATOR), [files.rendered(path, str(path)) for _, path in given]
    for example in body["examples"]:
        scope.image(example)
    inquiry = Inquiry(question_from(body, scope, lambda number: jpegs[number - 1]), scope)
    if len(inquiry.library.ids) and (inquiry.typed.subject or given or body["ignore"]):
        try:
            recipes.encoder_of(recipes.active_model(), download=True)
        except Unavailable as trouble:
            say(str(trouble))
    return inquiry


def _say_how_it_stands(inquiry: Inquiry, matches: Matches) -> None:
    indexed, images = index.coverage()
    rest = " The rest are found by name, caption, keywords and colours only." if indexed < images else ""
    found = f"{matches.count:,}{' or more' if matches.is_capped else ''}" if matches.count else "none"
    say(f"{indexed:,} of {images:,} images are indexed.{rest} Likely matches: {found}.")
    if inquiry.notice:
        say(inquiry.notice)


def _hits(inquiry: Inquiry, matches: Matches, order: str, limit: int, *, only_likely: bool) -> list[dict[str, Any]]:
    ranking = inquiry.ranking
    ids = list(matches.in_order(order)[:limit]) if only_likely or order != "best" else ranking.ids[:limit].tolist()
    scores = dict(zip(ranking.ids.tolist(), ranking.margins.tolist(), strict=True))
    boxes, copies = inquiry.boxes(ids), groups.copies_of(ids, inquiry.everything)
    return [
        {
            "id": image.pk,
            "path": image.path,
            "score": round(scores.get(image.pk, 0), 4),
            "likely": scores.get(image.pk, 0) >= 0,
            "box": boxes.get(image.pk),
            "copies": [{"id": copy.pk, "path": copy.path} for copy in copies.get(image.pk, [])],
        }
        for image in inquiry.everything.in_order(ids)
    ]


def _print_hits(hits: list[dict[str, Any]], *, as_json: bool) -> None:
    if as_json:
        emit_json(hits)
    else:
        for hit in hits:
            emit(f"{hit['score']:.3f}\t{printable(hit['path'])}")


def _print_facets(matches: Matches, *, as_json: bool) -> None:
    if as_json:
        emit_json(matches.as_json())
    else:
        for name, values in faceting.of(matches.images, OPERATOR).items():
            for value in values:
                emit(f"{name}\t{printable(value.label)}\t{value.count}")
