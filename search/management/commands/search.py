from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, emit, emit_json
from cbvir.errors import Invalid
from cbvir.library import reading, thumbnails
from cbvir.library.kinds.folder import File
from cbvir.library.scope import scope_for
from cbvir.library.terminal import printable
from cbvir.text import one_line
from search import index, recipes, words
from search.space import Vectors, unit


class Command(ProductCommand):
    help = "Search by words, by an example picture, or by both."

    def handle(
        self,
        text: Annotated[str, typer.Argument()] = "",
        image: Annotated[Path | None, typer.Option(help="An example. It is not added to the library.")] = None,
        limit: Annotated[int, typer.Option(min=1)] = 25,
        json: Annotated[bool, typer.Option("--json")] = False,
    ) -> None:
        if not (text := one_line(text, "The query", words.LONGEST_QUERY, required=False)) and not image:
            raise Invalid("Give some words, an example with --image, or both.")
        scope = scope_for(OPERATOR)
        encoder = recipes.encoder_of(recipes.active_model(), download=True)
        parts = [*([encoder.text(text)] if text else []), *([_example(image)] if image else [])]
        space, query = index.embeddings(scope), unit(np.sum(parts, axis=0))
        ids = space.nearest(query[None], limit)[0] if len(space.ids) else space.ids
        scores = space.vectors(ids) @ query if len(ids) else np.empty(0)
        hits = [
            {"id": i.pk, "path": i.path, "score": round(float(s), 4)}
            for i, s in zip(scope.in_order(ids.tolist()), scores, strict=False)
        ]
        if json:
            emit_json(hits)
        else:
            for hit in hits:
                emit(f"{hit['score']:.3f}\t{printable(str(hit['path']))}")


def _example(path: Path) -> Vectors:
    file = path.resolve()
    result = reading.outcome(
        reading.PREVIEWS.submit(reading.rendering, File(file.parent, file.name), thumbnails.LONGEST_SIDE)
    )
    if isinstance(result, reading.Failure):
        raise Invalid(f"{path}: {result.reason}")
    return recipes.encoder_of(recipes.active_model()).pictures([thumbnails.opened(result.jpeg)])[0]
