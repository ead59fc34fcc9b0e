from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts import access
from cbvir.accounts.models import Collection, Role
from cbvir.api import Endpoint, Strict, call
from cbvir.openapi.shapes import Paged, Shape
from search.regions import building


class SwitchBody(Strict):
    on = serializers.BooleanField()


class Indexes(Endpoint):
    @call(Role.ADMIN, Paged(Shape("RegionIndex", id=int, name=str, on=bool, images=int, indexed=int)))
    def get(self, request: Request) -> Response:
        """For each collection, whether it has an index of regions, and how far that has come."""
        return self.paged(building.states(self.actor), dict)


class OneIndex(Endpoint):
    @call(Role.ADMIN, body=SwitchBody)
    def put(self, request: Request, collection: int) -> Response:
        """Turn a collection's index of regions on or off."""
        building.turn(self.actor, access.numbered(Collection, collection), on=self.body()["on"])
        return Response(status=204)
