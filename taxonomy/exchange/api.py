from dataclasses import asdict

from django.http import HttpResponseBase
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint
from feedback.exchange import importing as feedback_importing
from taxonomy.exchange import downloads, exporting, importing, options, releases


class ForCurators(Endpoint):
    role = Role.CURATOR


class VocabularyImport(ForCurators):
    parser_classes = [MultiPartParser]

    def post(self, request: Request) -> Response:
        body = self.body(options.VocabularyFile)
        return Response(importing.import_file(self.actor, name=body["file"].name, **body).as_data())


class Promotion(ForCurators):
    def post(self, request: Request) -> Response:
        return Response(importing.promote(self.actor, **self.body(options.Promotion)).as_data())


class FeedbackImport(ForCurators):
    parser_classes = [MultiPartParser]

    def post(self, request: Request) -> Response:
        body = self.body(options.FeedbackFile)
        return Response(asdict(feedback_importing.import_file(self.actor, **body)) | {"dry_run": body["dry_run"]})


class Export(ForCurators):
    def get(self, request: Request, kind: str) -> HttpResponseBase:
        query = options.Exporting(data=request.query_params)
        query.is_valid(raise_exception=True)
        return downloads.response_for(exporting.prepare(self.actor, kind, **query.validated_data))


class Releases(ForCurators):
    def get(self, request: Request) -> Response:
        return self.paged(releases.listed(self.actor), releases.described)

    def post(self, request: Request) -> Response:
        return Response(releases.described(releases.create(self.actor, **self.body(options.NewRelease))), status=201)
