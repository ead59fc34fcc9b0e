from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, Strict, call
from cbvir.library.scope import scope_for
from cbvir.openapi.shapes import IMAGE_PATH, Paged, Shape
from search import browsing


class InFolder(Strict):
    path = serializers.CharField(allow_blank=True, default="", trim_whitespace=False)


class Folders(Endpoint):
    @call(Role.VIEWER, Paged(Shape("Folder", path=str, size=int, cover=int)), query=InFolder)
    def get(self, request: Request) -> Response:
        """The folders in a folder, or at the top."""
        piles = browsing.subfolders(scope_for(self.actor), self.query()["path"].strip("/"))
        return self.paged(piles, lambda pile: {"path": pile.key, "size": pile.size, "cover": pile.cover})


class FolderImages(Endpoint):
    @call(Role.VIEWER, Paged(IMAGE_PATH), query=InFolder)
    def get(self, request: Request) -> Response:
        """The images directly in a folder."""
        scope = scope_for(self.actor)
        ids = browsing.directly_in(scope, self.query()["path"].strip("/"))
        return self.paged_together(ids, lambda page: [{"id": i.pk, "path": i.path} for i in scope.in_order(page)])


class Clusters(Endpoint):
    @call(Role.VIEWER, Paged(Shape("Cluster", medoid=int, size=int)))
    def get(self, request: Request, descriptor: str) -> Response:
        """The clusters by one descriptor, each named by its most typical image."""
        piles = browsing.clusters(scope_for(self.actor), descriptor)
        return self.paged(piles, lambda pile: {"medoid": pile.key, "size": pile.size})


class ClusterMembers(Endpoint):
    @call(Role.VIEWER, Paged(Shape("ClusterMember", id=int)))
    def get(self, request: Request, descriptor: str, medoid: int) -> Response:
        """A cluster's images, the most typical first."""
        members = browsing.cluster_members(scope_for(self.actor), descriptor, medoid)
        return self.paged(members, lambda image: {"id": image})
