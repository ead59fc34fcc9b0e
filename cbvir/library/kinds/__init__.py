"""Kinds of source. `Source.kind` is a key of KINDS, whose values name objects that fit `base.Kind`."""

from typing import TYPE_CHECKING

from django.utils.module_loading import import_string

from cbvir.library.kinds.base import Kind, Original

if TYPE_CHECKING:
    from cbvir.library.models import Location, Source

FOLDER, UPLOADS, REMOTE = "folder", "uploads", "remote"
KINDS = {
    FOLDER: "cbvir.library.kinds.folder.FOLDERS",
    UPLOADS: "cbvir.library.kinds.listed.UPLOADED",
    REMOTE: "cbvir.library.kinds.listed.REMOTES",
}


def kind_of(source: "Source") -> Kind:
    return import_string(KINDS[source.kind])


def original_of(location: "Location") -> Original:
    return kind_of(location.source).original(location)
