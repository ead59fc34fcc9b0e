"""Every export, of today's categories or of a release, as one person may see them."""

import errno
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, BinaryIO, TextIO

from cbvir import file_names
from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid
from cbvir.library.kinds import original_of
from cbvir.library.scope import Scope, scope_for
from taxonomy import backlog
from taxonomy.exchange import live, releases, votes
from taxonomy.exchange.records import File, Picture, Snapshot
from taxonomy.exchange.selection import Selection
from taxonomy.exchange.writers import data_set, listings, sidecars, skos

FOLDER = ".zip"


@dataclass(frozen=True)
class Format:
    stem: str
    suffix: str
    usual: Selection = field(default_factory=Selection)


FORMATS = {
    "json": Format("categories", ".json"),
    "turtle": Format("categories", ".ttl"),
    "jsonld": Format("categories", ".jsonld"),
    "graphml": Format("categories", ".graphml"),
    "memberships": Format("memberships", ".csv"),
    "votes": Format("votes", ".csv"),
    "dataset": Format("dataset", FOLDER, Selection(min_confidence=0.8)),
    # Other programs take a keyword for a fact.
    "xmp": Format("sidecars", FOLDER, Selection(proposed=False, predicted=False)),
}


@dataclass(frozen=True)
class Export:
    """Checked and ready. Use `files` if it `is_folder`, and else `write`."""

    format: str
    snapshot: Snapshot
    scope: Scope

    @property
    def is_folder(self) -> bool:
        return FORMATS[self.format].suffix == FOLDER

    @property
    def file_name(self) -> str:
        format, release = FORMATS[self.format], self.snapshot.release
        return file_names.safe(format.stem + (f"-{release}" if release else "") + format.suffix)

    def write(self, stream: TextIO) -> None:
        writers: dict[str, Callable[[Snapshot, TextIO], None]] = {
            "json": listings.write_json,
            "turtle": skos.write_turtle,
            "jsonld": skos.write_jsonld,
            "graphml": listings.write_graphml,
            "memberships": listings.write_memberships,
            "votes": partial(votes.write, self.scope),
        }
        writers[self.format](self.snapshot, stream)

    def files(self) -> Iterator[File]:
        return sidecars.files(self.snapshot) if self.format == "xmp" else data_set.files(self.snapshot, self._original)

    def _original(self, picture: Picture) -> BinaryIO:
        if not (image := self.scope.images().select_related("location__source").filter(pk=picture.id).first()):
            raise OSError(errno.ENOENT, "The file is missing")
        return original_of(image.location).open()


def prepare(
    actor: User,
    format: str,
    *,
    release: str = "",
    proposed: bool | None = None,
    predicted: bool | None = None,
    min_confidence: float | None = None,
    categories: Sequence[int] = (),
) -> Export:
    """An option that is None takes the format's usual value."""
    actor.require(Role.CURATOR)
    if format not in FORMATS:
        raise Invalid("There is no format {format!a}. There are: {names}.", format=format, names=", ".join(FORMATS))
    if format == "votes" and release:
        raise Invalid("A release holds no votes. Export today's votes, or the release's memberships.")
    given: dict[str, Any] = {"proposed": proposed, "predicted": predicted, "min_confidence": min_confidence}
    chosen = {name: value for name, value in given.items() if value is not None}
    selection = replace(FORMATS[format].usual, categories=categories, **chosen)
    if release:
        whole = releases.snapshot(actor, release)
    else:
        backlog.wait_for_the_worker()
        whole = live.snapshot(actor, with_non_members=format == "memberships", with_details=format == "xmp")
    return Export(format, selection.of(whole), scope_for(actor))


def as_json(actor: User) -> dict[str, Any]:
    return listings.as_json(live.snapshot(actor))
