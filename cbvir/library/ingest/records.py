"""Writes down what was read from a file. Everything here runs inside the caller's transaction."""

from dataclasses import asdict
from pathlib import PurePosixPath
from typing import Any

from cbvir.library import dates
from cbvir.library.ingest import turns
from cbvir.library.kinds import FOLDER
from cbvir.library.models import Image, Location, Source
from cbvir.library.reading import Failure, Header, Rendering
from cbvir.text import words_of

MOST_FAILURES = 2


def facts_of(header: Header) -> dict[str, Any]:
    """As fields of `Image`."""
    description, metadata = header.description, header.description.metadata
    return asdict(metadata) | {
        "keywords": list(metadata.keywords),
        "taken": dates.stored(metadata.taken),
        "format": description.format,
        "width": description.width,
        "height": description.height,
        "size": header.size,
        "sample": header.sample,
    }


def searchable_words(image: Image, path: str) -> str:
    """In order, with a bar between fields so that no phrase runs across two. Tags say whose word one is."""
    credits = (image.creator, image.credit, image.rights, image.reference)
    texts = [path, image.title, image.caption, *image.keywords, *credits, image.place]
    terms = [term for keyword in image.keywords for term in keyword.split("|")]
    tags = [f"keyword:{'_'.join(words_of(term))}" for term in terms]
    tags += [f"creator:{word}" for word in words_of(image.creator)]
    return f" {' | '.join(' '.join(words) for words in [*map(words_of, texts), tags] if words)} "


def attach(file: Location, header: Header, revision: int, known: Image | None = None, **decoded: str) -> Image:
    """Makes `file` the location of the `known` image, or of a new one."""
    facts = facts_of(header) | decoded
    image = known or Image()
    corrections = image.corrections
    image.overlay({})
    if known:
        Location.objects.filter(image=known).delete()
        image.edition += any(getattr(known, name) != value for name, value in facts.items())
    for name, value in facts.items():
        setattr(image, name, value)
    image.overlay(corrections)
    image.state, image.pace, image.revision, image.lease = Image.State.PRESENT, file.pace, revision, None
    image.words = searchable_words(image, file.path)
    image.save()
    Location.objects.filter(pk=file.pk).update(image=image, step=Location.Step.DONE, failures=0)
    return image


def decoded_fields(rendering: Rendering, picture: str) -> dict[str, str]:
    return {"picture": picture, "checksum": rendering.checksum, "note": rendering.note}


def fail(file: Location, failure: Failure, revision: int) -> None:
    """A crash or a failing disk gets a second try. After that the file is set aside until it changes."""
    from cbvir.library.formats import PICTURE_SUFFIXES

    stored = Location.objects.filter(pk=file.pk, presence=Location.Presence.HERE)
    is_meant_as_picture = (
        file.image_id or file.source.kind != FOLDER or PurePosixPath(file.path).suffix.lower() in PICTURE_SUFFIXES
    )
    if (failure.is_away or failure.is_crash) and file.failures + 1 < MOST_FAILURES:
        stored.update(failures=file.failures + 1)
        if failure.is_away:  # a scan tells whether the file was deleted or the whole share has dropped
            stored.update(presence=Location.Presence.AWAY)
            turns.ask_for_scan(Source.objects.filter(pk=file.source_id))
    elif failure.kind and not is_meant_as_picture:
        stored.update(step=Location.Step.DONE, skipped=failure.kind)
    elif stored.update(step=Location.Step.DONE, problem=failure.reason):
        Image.objects.filter(location=file).update(state=Image.State.UNREADABLE, revision=revision)
