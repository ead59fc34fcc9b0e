"""Examples and sketches that are sent from a person's own computer."""

import tempfile
import uuid
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet

from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid, NotFound
from feedback.models import Upload
from search.asking import files

LARGEST_MEGABYTES = 60
MOST_UNUSED = 50  # for each person. Beyond that, the oldest that no search has used are deleted.


def add(actor: User, file: "UploadedFile[bytes]") -> Upload:
    actor.require(Role.VIEWER)
    if (file.size or 0) > LARGEST_MEGABYTES * 2**20:
        raise Invalid(
            "An example can have {largest_megabytes} MB at most. Send a smaller version.",
            largest_megabytes=LARGEST_MEGABYTES,
        )
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "example")).open("wb") as copy:
            copy.writelines(file.chunks())
        jpeg = files.rendered(path, file.name or "The file")
    with transaction.atomic():
        unused = Upload.objects.filter(user=actor, is_used=False)
        delete(unused.filter(pk__in=list(unused.order_by("-pk").values_list("pk", flat=True)[MOST_UNUSED - 1 :])))
        return Upload.objects.create(user=actor, file=ContentFile(jpeg, f"{uuid.uuid4().hex}.jpg"))


def read(actor: User, number: int) -> bytes:
    if not (upload := Upload.objects.filter(user=actor, pk=number).first()):
        raise NotFound("There is no upload {number} of yours.", number=number)
    with upload.file.open() as file:
        return file.read()


def keep(pictures: Iterable[Mapping[str, Any]]) -> None:
    Upload.objects.filter(pk__in=[spec["upload"] for spec in pictures if "upload" in spec]).update(is_used=True)


def delete(uploads: QuerySet[Upload]) -> None:
    for name in uploads.values_list("file", flat=True):
        transaction.on_commit(partial(default_storage.delete, name), robust=True)
    uploads.delete()
