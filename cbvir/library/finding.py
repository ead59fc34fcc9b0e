"""Finds the image that a table's cell names: by path, absolute path or id."""

import posixpath
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from django.db.models import QuerySet

from cbvir.errors import Invalid
from cbvir.library.models import Image, Source
from cbvir.library.scope import Scope


@dataclass(frozen=True, slots=True)
class Candidate:
    image: int
    source: int
    path: str
    is_present: bool


def _key(path: str) -> str:
    return unicodedata.normalize("NFC", posixpath.normpath(path.replace("\\", "/"))).casefold()


def known_in(scope: Scope) -> QuerySet[Image]:
    """The scope's images, and those that would be in it if they were not missing."""
    return Image.objects.filter(*scope.filters, location__isnull=False)


class ImageFinder:
    """Knows neither images nor sources outside the scope."""

    def __init__(self, scope: Scope) -> None:
        self._by_path: dict[str, list[Candidate]] = defaultdict(list)
        self._by_id: dict[str, Candidate] = {}
        rows = known_in(scope).values_list("pk", "location__source", "location__path", "state")
        for image, source, path, state in rows.iterator():
            self._by_id[str(image)] = candidate = Candidate(image, source, path, state == Image.State.PRESENT)
            self._by_path[_key(path)].append(candidate)
        sources = Source.objects.filter(pk__in={candidate.source for candidate in self._by_id.values()})
        self._names = {source.pk: source.name for source in sources}
        self._roots = {source.pk: _key(source.root).rstrip("/") + "/" for source in sources}

    def find(self, cell: str, source: str = "") -> int:
        """Letter case and the kind of slash matter only where they tell two files apart."""
        found = self._by_path.get(_key(cell)) or self._under_a_root(cell) or self._through_links(cell)
        # Another library may know the same folder by another name, so an unknown source narrows nothing.
        if named := {pk for pk, name in self._names.items() if name.casefold() == source.casefold()}:
            found = [candidate for candidate in found if candidate.source in named]
        found = [c for c in found if cell.replace("\\", "/").endswith(c.path)] or found
        found = [candidate for candidate in found if candidate.is_present] or found
        found = list({*found, *([self._by_id[cell]] if cell in self._by_id else [])})
        if not found:
            if named:
                raise Invalid('The library has no image "{cell}" in the source "{source}".', cell=cell, source=source)
            raise Invalid('The library has no image "{cell}".', cell=cell)
        if len(found) > 1:
            choices = " or ".join(sorted(f"{c.path} in {self._names[c.source]} (id {c.image})" for c in found[:4]))
            raise Invalid(
                '"{cell}" could be {choices}. Add a source column, or give an absolute path.',
                cell=cell,
                choices=choices,
            )
        return found[0].image

    def _under_a_root(self, path: str) -> list[Candidate]:
        key = _key(path)
        return [
            candidate
            for source, root in self._roots.items()
            if key.startswith(root)
            for candidate in self._by_path.get(key.removeprefix(root), [])
            if candidate.source == source
        ]

    def _through_links(self, path: str) -> list[Candidate]:
        """A source's root is stored with its links resolved."""
        if "\0" in path or not Path(path).is_absolute():
            return []
        return self._under_a_root(str(Path(path).parent.resolve() / Path(path).name))
