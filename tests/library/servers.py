"""A web server on loopback that answers as a test tells it to, and IIIF documents for it to serve."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server(ThreadingHTTPServer):
    """`pages` maps a path to bytes, to JSON, to (status, headers), or to a function of the request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url, self.pages, self.asked, self.connections = f"http://{self.host}", {}, [], 0

    def verify_request(self, request, client_address):
        self.connections += 1
        return True


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        page = self.server.pages.get(self.path, (404, {}))
        with suppress(ConnectionError):
            page = page(self) if callable(page) else page
            if isinstance(page, tuple):
                self.begin(*page)
            elif page is not None:
                body = page if isinstance(page, bytes) else json.dumps(page).encode()
                self.begin(200, {"Content-Length": len(body)})
                self.wfile.write(body)

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def manifest(version, label, pages, **more):
    """`pages` maps each canvas's label to its picture's URL."""
    if version == 2:
        canvases = [
            {"label": name, "images": [{"resource": {"@id": url, "@type": "dctypes:Image"}}]}
            for name, url in pages.items()
        ]
        return {"@type": "sc:Manifest", "label": label, "sequences": [{"canvases": canvases}]} | more
    canvases = [
        {"label": {"none": [name]}, "items": [{"items": [{"body": {"id": url, "type": "Image"}}]}]}
        for name, url in pages.items()
    ]
    return {"type": "Manifest", "label": {"en": [label]}, "items": canvases} | more


def collection(version, label, urls):
    if version == 2:
        return {"@type": "sc:Collection", "label": label, "manifests": [{"@id": url} for url in urls]}
    return {"type": "Collection", "label": {"en": [label]}, "items": [{"id": url} for url in urls]}
