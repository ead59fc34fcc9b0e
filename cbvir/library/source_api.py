"""What the Sources, Problems and Upload pages do, for scripts."""

from dataclasses import asdict
from typing import Any

from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts import access
from cbvir.accounts.models import Collection, Role
from cbvir.api import Endpoint, Strict, id_field
from cbvir.errors import Invalid
from cbvir.library import problems, progress, reports, rules, sources, uploads
from cbvir.library.models import Location, Rule, Source
from cbvir.library.remote import adding
from cbvir.library.views import METER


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


class ForAdmins(Endpoint):
    role = Role.ADMIN

    def described(self, source: Source, status: int = 200) -> Response:
        return Response(reports.source_data(reports.counted_sources().get(pk=source.pk)), status)


class Sources(ForAdmins):
    def get(self, request: Request) -> Response:
        return self.paged(reports.counted_sources(), reports.source_data)

    def post(self, request: Request) -> Response:
        given = self.body(NewSource)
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
        return self.described(source, 201)


class OneSource(ForAdmins):
    def get(self, request: Request, pk: int) -> Response:
        return self.described(access.numbered(Source, pk))

    def patch(self, request: Request, pk: int) -> Response:
        source, given = access.numbered(Source, pk), self.body(SourceChange)
        if len(given) != 1:
            raise Invalid("Send either folder or allowed_hosts.")
        if "folder" in given:
            sources.relocate(self.actor, source, given["folder"])
        else:
            adding.allow_hosts(self.actor, source, given["allowed_hosts"])
        return self.described(source)


class Rescan(ForAdmins):
    def post(self, request: Request, pk: int) -> Response:
        sources.rescan(self.actor, source := access.numbered(Source, pk), **self.body(Rescanning))
        return self.described(source, 202)


class Rules(ForAdmins):
    def post(self, request: Request, pk: int) -> Response:
        source, given = access.numbered(Source, pk), self.body(Treating)
        rules.treat(self.actor, source, given["folder"], given["treatment"] and Rule.Treatment(given["treatment"]))
        return self.described(source)


class Retry(ForAdmins):
    def post(self, request: Request, pk: int) -> Response:
        count = problems.retry(self.actor, access.numbered(Source, pk), self.body(Retrying)["file"])
        return Response({"retried": count}, 202)


class Purge(ForAdmins):
    def post(self, request: Request, pk: int) -> Response:
        self.body(Strict)
        return Response({"purged": problems.purge(self.actor, access.numbered(Source, pk))})


class Problems(ForAdmins):
    def get(self, request: Request) -> Response:
        return self.paged(problems.failed_files(), _problem_data)


class Progress(ForAdmins):
    def get(self, request: Request) -> Response:
        return Response(asdict(METER.read()) | {"notices": progress.notices()})


class Uploads(Endpoint):
    role = Role.MEMBER
    parser_classes = [MultiPartParser]

    def post(self, request: Request) -> Response:
        """Each file has its own outcome, so one that is refused does not cost the others."""
        given, results = self.body(Sending), []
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
