from dataclasses import asdict
from datetime import datetime

from django.http import HttpResponseBase
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, call
from cbvir.openapi.shapes import File, Keyed, Paged, Shape
from feedback.exchange import importing as feedback_importing
from taxonomy.exchange import downloads, exporting, importing, options, releases

TERM = {"id": int | None, "name": str, "parents": [str], "synonyms": [str], "members": int, "effect": importing.EFFECTS}
IMPORTED = Shape("Imported", dry_run=bool, decision=int | None, counts=Keyed(int), categories=[TERM], notes=[str])
MARKS_IMPORTED = Shape("MarksImported", dry_run=bool, sessions=int, marks=int, users=int, already_there=int)
EXPORT = File(*downloads.MEDIA_TYPES.values())
RELEASE = Shape("Release", name=str, note=str, created=datetime)


class VocabularyImport(Endpoint):
    parser_classes = [MultiPartParser]

    @call(Role.CURATOR, IMPORTED, body=options.VocabularyFile)
    def post(self, request: Request) -> Response:
        """Make categories from SKOS, a Lightroom keyword list or a table."""
        body = self.body()
        return Response(importing.import_file(self.actor, name=body["file"].name, **body).as_data())


class Promotion(Endpoint):
    @call(Role.CURATOR, IMPORTED, body=options.Promotion)
    def post(self, request: Request) -> Response:
        """Make categories from folder names or embedded keywords."""
        return Response(importing.promote(self.actor, **self.body()).as_data())


class FeedbackImport(Endpoint):
    parser_classes = [MultiPartParser]

    @call(Role.CURATOR, MARKS_IMPORTED, body=options.FeedbackFile)
    def post(self, request: Request) -> Response:
        """Record the marks in a table, all or none. `create_users` needs an admin."""
        body = self.body()
        return Response(asdict(feedback_importing.import_file(self.actor, **body)) | {"dry_run": body["dry_run"]})


class Export(Endpoint):
    @call(Role.CURATOR, EXPORT, query=options.Exporting)
    def get(self, request: Request, kind: str) -> HttpResponseBase:
        """Download today's categories, or those of a release.

        The kind is json, turtle, jsonld, graphml, memberships, votes, dataset or xmp.
        """
        return downloads.response_for(exporting.prepare(self.actor, kind, **self.query()))


class Releases(Endpoint):
    @call(Role.CURATOR, Paged(RELEASE))
    def get(self, request: Request) -> Response:
        """The releases."""
        return self.paged(releases.listed(self.actor), releases.described)

    @call(Role.CURATOR, RELEASE, 201, body=options.NewRelease)
    def post(self, request: Request) -> Response:
        """Freeze the categories and their members under a name."""
        return Response(releases.described(releases.create(self.actor, **self.body())), status=201)


class ReleaseDeletion(Endpoint):
    @call(Role.ADMIN, body=options.ReleaseName)
    def post(self, request: Request) -> Response:
        """Delete a release for good."""
        releases.delete(self.actor, **self.body())
        return Response(status=204)
