"""What the Sources, Problems and Upload pages do, for scripts."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts import access
from cbvir.accounts.models import Collection, Role
from cbvir.api import Endpoint, Strict, call, id_field
from cbvir.errors import Invalid
from cbvir.library import problems, progress, reports, rules, sources, uploads
from cbvir.library.api import IMAGE
from cbvir.library.models import Location, Rule, Source
from cbvir.library.remote import adding
from cbvir.library.views import METER
from cbvir.openapi.shapes import Keyed, OrNull, Paged, Shape

SOURCE = Shape(
    "Source",
    id=int,
    **dict.fromkeys(("name", "kind", "root", "collection"), str),
    **dict.fromkeys(("present", "missing", "failed"), int),
    scanned=datetime | None,
    notices=[{"path": str, "reason": str, "is_empty": bool}],
    rules=Keyed(tuple(Rule.Treatment.values)),
    allowed_hosts=[str],
)
PROGRESS = Shape("Progress", title=str, left=int, rate=float, bytes_needed=int, bytes_free=int, notices=[str])
UPLOAD = Shape("Upload", name=str, status=("added", "duplicate", "refused"), reason=str, image=OrNull(IMAGE))


def _texts() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False)


class NewSource(Strict):
    folder = serializers.CharField(required=False, max_length=4096)
    iiif = serializers.CharField(required=False)
    urls = _texts()
    name = serializers.CharField(default="")
    collection = serializers.CharField(default="")
    allowed_hosts = _texts()


class SourceChange(Strict):
    folder = serializers.CharField(required=False, max_length=4096)
    allowed_hosts = _texts()


class Rescanning(Strict):
    trust_empty = serializers.BooleanField(default=False)


class Retrying(Strict):
    file = id_field(default=None)


class Treating(Strict):
    folder = serializers.CharField(default="", allow_blank=True, max_length=4096)
    treatment = serializers.ChoiceField(Rule.Treatment.choices, allow_null=True)


class Sending(Strict):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)
    collection = serializers.CharField(default="", allow_blank=True)
    keep_duplicates = serializers.BooleanField(default=False)


def _described(source: Source, status: int = 200) -> Response:
    return Response(reports.source_data(reports.counted_sources().get(pk=source.pk)), status)


class Sources(Endpoint):
    @call(Role.ADMIN, Paged(SOURCE))
    def get(self, request: Request) -> Response:
        """Every source."""
        return self.paged(reports.counted_sources(), reports.source_data)

    @call(Role.ADMIN, SOURCE, 201, body=NewSource)
    def post(self, request: Request) -> Response:
        """Add a folder of the server, a IIIF manifest or collection, or a list of URLs.

        Send one of `folder`, `iiif` and `urls`. It is indexed in the background.
        """
        given = self.body()
        if len(given.keys() & {"folder", "iiif", "urls"}) != 1:
            raise Invalid("Send one of folder, iiif and urls.")
        collection = access.named(Collection, given["collection"]) if given["collection"] else None
        remote = {"name": given["name"], "collection": collection, "allowed_hosts": given.get("allowed_hosts", [])}
        if "folder" in given:
            source = sources.add_folder(self.actor, given["folder"], collection)
        elif "iiif" in given:
            source = adding.add_iiif(self.actor, given["iiif"], **remote)
        else:
            source = adding.add_urls(self.actor, pictures=adding.pictures_in_lines(given["urls"]), **remote)
        return _described(source, 201)


class OneSource(Endpoint):
    @call(Role.ADMIN, SOURCE)
    def get(self, request: Request, pk: int) -> Response:
        """A source, with its counts and rules."""
        return _described(access.numbered(Source, pk))

    @call(Role.ADMIN, SOURCE, body=SourceChange)
    def patch(self, request: Request, pk: int) -> Response:
        """Say where a folder has moved, or which private hosts a remote source may use."""
        source, given = access.numbered(Source, pk), self.body()
        if len(given) != 1:
            raise Invalid("Send either folder or allowed_hosts.")
        if "folder" in given:
            sources.relocate(self.actor, source, given["folder"])
        else:
            adding.allow_hosts(self.actor, source, given["allowed_hosts"])
        return _described(source)


class Rescan(Endpoint):
    @call(Role.ADMIN, SOURCE, 202, body=Rescanning)
    def post(self, request: Request, pk: int) -> Response:
        """Ask for a scan. With `trust_empty`, an empty folder counts as emptied and not as unmounted."""
        sources.rescan(self.actor, source := access.numbered(Source, pk), **self.body())
        return _described(source, 202)


class Rules(Endpoint):
    @call(Role.ADMIN, SOURCE, body=Treating)
    def post(self, request: Request, pk: int) -> Response:
        """Pause, exclude or bring forward a folder. A null treatment lifts its rule."""
        source, given = access.numbered(Source, pk), self.body()
        rules.treat(self.actor, source, given["folder"], given["treatment"] and Rule.Treatment(given["treatment"]))
        return _described(source)


class Retry(Endpoint):
    @call(Role.ADMIN, {"retried": int}, 202, body=Retrying)
    def post(self, request: Request, pk: int) -> Response:
        """Have one failed file, or all of them, read again."""
        count = problems.retry(self.actor, access.numbered(Source, pk), self.body()["file"])
        return Response({"retried": count}, 202)


class Purge(Endpoint):
    @call(Role.ADMIN, {"purged": int}, body=Strict)
    def post(self, request: Request, pk: int) -> Response:
        """Forget the missing images for good. Excluded uploads have their files deleted."""
        self.body()
        return Response({"purged": problems.purge(self.actor, access.numbered(Source, pk))})


class Problems(Endpoint):
    @call(Role.ADMIN, Paged(Shape("Problem", file=int, source=int, path=str, reason=str)))
    def get(self, request: Request) -> Response:
        """The files that could not be indexed."""
        return self.paged(problems.failed_files(), _problem_data)


class Progress(Endpoint):
    @call(Role.ADMIN, PROGRESS)
    def get(self, request: Request) -> Response:
        """How far indexing has come. The title is empty when nothing waits."""
        return Response(asdict(METER.read()) | {"notices": progress.notices()})


class Uploads(Endpoint):
    parser_classes = [MultiPartParser]

    @call(Role.MEMBER, {"results": [UPLOAD]}, 201, also={200: {"results": [UPLOAD]}}, body=Sending)
    def post(self, request: Request) -> Response:
        """Add pictures to the library.

        Each file has its own outcome, so one that is refused does not cost the others.
        """
        given, results = self.body(), []
        collection = uploads.destination(self.actor, given["collection"])
        for file in given["file"]:
            outcome = uploads.upload(self.actor, collection, file, keep_duplicate=given["keep_duplicates"])
            image = outcome.image and reports.linked_image_data(outcome.image)
            results.append({"name": file.name, "status": outcome.status, "reason": outcome.reason, "image": image})
        statuses = {result["status"] for result in results}
        if statuses == {"refused"}:
            raise Invalid(" ".join(f"{result['name']}: {result['reason']}" for result in results))
        return Response({"results": results}, 201 if "added" in statuses else 200)


def _problem_data(file: Location) -> dict[str, Any]:
    return {"file": file.pk, "source": file.source_id, "path": file.path, "reason": file.problem}
