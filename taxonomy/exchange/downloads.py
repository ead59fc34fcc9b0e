"""An export as an HTTP answer. A caller never names a path on the server."""

import io
import tempfile

from django.http import FileResponse, StreamingHttpResponse
from django.utils.cache import add_never_cache_headers
from django.utils.http import content_disposition_header

from cbvir import archives
from taxonomy.exchange.exporting import Export

MEDIA_TYPES = {
    "json": "application/json",
    "ttl": "text/turtle; charset=utf-8",
    "jsonld": "application/ld+json",
    "graphml": "application/graphml+xml",
    "csv": "text/csv; charset=utf-8",
    "zip": "application/zip",
}


def response_for(export: Export) -> StreamingHttpResponse:
    if export.is_folder:
        response = StreamingHttpResponse(archives.zipped(export.files()))
    else:
        text = io.TextIOWrapper(tempfile.TemporaryFile(), "utf-8", newline="")  # noqa: SIM115 (the response closes it)
        export.write(text)
        text.seek(0)
        response = FileResponse(text.detach())
    response["Content-Type"] = MEDIA_TYPES[export.file_name.rpartition(".")[2]]
    response["Content-Disposition"] = content_disposition_header(True, export.file_name) or ""
    add_never_cache_headers(response)
    return response
