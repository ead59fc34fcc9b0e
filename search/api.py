from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.api import Endpoint
from cbvir.library.scope import scope_for
from search import browsing


class Folders(Endpoint):
    def get(self, request: Request) -> Response:
        piles = browsing.subfolders(scope_for(self.actor), request.GET.get("path", "").strip("/"))
        return self.paged(piles, lambda pile: {"path": pile.key, "size": pile.size, "cover": pile.cover})


class FolderImages(Endpoint):
    def get(self, request: Request) -> Response:
        images = browsing.directly_in(scope_for(self.actor), request.GET.get("path", "").strip("/"))
        return self.paged(images, lambda image: {"id": image.pk, "path": image.path})


class Clusters(Endpoint):
    def get(self, request: Request, descriptor: str) -> Response:
        piles = browsing.clusters(scope_for(self.actor), descriptor)
        return self.paged(piles, lambda pile: {"medoid": pile.key, "size": pile.size})


class ClusterMembers(Endpoint):
    def get(self, request: Request, descriptor: str, medoid: int) -> Response:
        members = browsing.cluster_members(scope_for(self.actor), descriptor, medoid)
        return self.paged(members, lambda image: {"id": image})
