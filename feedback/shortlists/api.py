from datetime import datetime
from typing import Any

from django.http import HttpResponseBase
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, Strict, call, id_field
from cbvir.library.api import IMAGE
from cbvir.library.reports import linked_image_data
from cbvir.library.scope import scope_for
from cbvir.openapi.shapes import IMAGE_PATH, File, Paged, Shape
from feedback.shortlists import downloads, keeping, saved, sharing
from feedback.shortlists.models import Link, SavedSearch

SHORTLIST = Shape("Shortlist", id=int, name=str, size=int, cover=int | None, used=datetime)
LINK = Shape("SharedLink", id=int, label=str, allows_download=bool, created=datetime, expires=datetime)
NEW_LINK = Shape("NewSharedLink", LINK, url=str)
SAVED_SEARCH = Shape("SavedSearch", id=int, name=str, session=int, looked=datetime)


class ShortlistNameBody(Strict):
    name = serializers.CharField()


class PicksBody(Strict):
    images = serializers.ListField(child=id_field(), max_length=keeping.MOST_IMAGES, default=list)
    session = id_field(required=False, help_text="The search in which they were picked, which they then steer.")


class ShortlistBody(ShortlistNameBody, PicksBody):
    pass


class SharedLinkBody(Strict):
    days = serializers.IntegerField(required=False)
    label = serializers.CharField(required=False, allow_blank=True)  # type: ignore[assignment]
    allows_download = serializers.BooleanField(required=False)


class SavedSearchBody(ShortlistNameBody):
    session = id_field()


class SeenBody(Strict):
    newest = id_field(required=False, help_text="The id of the newest image that was seen. Later ones stay new.")


def _shortlist(shortlist: Any) -> dict[str, Any]:
    return {name: getattr(shortlist, name) for name in SHORTLIST.fields}


def _link(link: Link) -> dict[str, Any]:
    return {name: getattr(link, name) for name in LINK.fields}


def _saved(search: SavedSearch) -> dict[str, Any]:
    return {"id": search.pk, "name": search.name, "session": search.session_id, "looked": search.looked}


class OfShortlists(Endpoint):
    def described(self, shortlist_id: int, status: int = 200) -> Response:
        return Response(_shortlist(keeping.own(self.actor, shortlist_id)), status)


class Shortlists(OfShortlists):
    @call(Role.VIEWER, Paged(SHORTLIST))
    def get(self, request: Request) -> Response:
        """Your shortlists, the one used last first."""
        return self.paged(keeping.of(self.actor), _shortlist)

    @call(Role.VIEWER, SHORTLIST, 201, body=ShortlistBody, also={200: SHORTLIST})
    def post(self, request: Request) -> Response:
        """Add images to the shortlist of this name, which is made if you have none."""
        body = self.body()
        shortlist, is_new = keeping.keep(self.actor, body["name"], body["images"], body.get("session"))
        return self.described(shortlist.pk, 201 if is_new else 200)


class OneShortlist(OfShortlists):
    @call(Role.VIEWER, SHORTLIST)
    def get(self, request: Request, shortlist_id: int) -> Response:
        """One of your shortlists."""
        return self.described(shortlist_id)

    @call(Role.VIEWER, SHORTLIST, body=ShortlistNameBody)
    def patch(self, request: Request, shortlist_id: int) -> Response:
        """Rename a shortlist."""
        keeping.rename(self.actor, shortlist_id, self.body()["name"])
        return self.described(shortlist_id)

    @call(Role.VIEWER)
    def delete(self, request: Request, shortlist_id: int) -> Response:
        """Delete a shortlist and its links."""
        keeping.delete(self.actor, shortlist_id)
        return Response(status=204)


class Entries(OfShortlists):
    @call(Role.VIEWER, Paged(IMAGE))
    def get(self, request: Request, shortlist_id: int) -> Response:
        """A shortlist's images, in the order in which they were added."""
        return self.paged(keeping.images_of(keeping.own(self.actor, shortlist_id)), linked_image_data)

    @call(Role.VIEWER, SHORTLIST, body=PicksBody)
    def post(self, request: Request, shortlist_id: int) -> Response:
        """Add images to a shortlist."""
        body = self.body()
        keeping.add(self.actor, shortlist_id, body["images"], body.get("session"))
        return self.described(shortlist_id)


class OneEntry(OfShortlists):
    @call(Role.VIEWER, SHORTLIST)
    def delete(self, request: Request, shortlist_id: int, image_id: int) -> Response:
        """Take an image off a shortlist, if it is on it."""
        keeping.remove(self.actor, shortlist_id, [image_id])
        return self.described(shortlist_id)


class Download(Endpoint):
    @call(Role.VIEWER, File("application/zip"))
    def get(self, request: Request, shortlist_id: int) -> HttpResponseBase:
        """A shortlist's originals, with a table of their credits."""
        shortlist = keeping.own(self.actor, shortlist_id)
        return downloads.archive(shortlist.name, keeping.images_of(shortlist), downloads.ORIGINALS)


class Links(Endpoint):
    @call(Role.VIEWER, Paged(LINK))
    def get(self, request: Request, shortlist_id: int) -> Response:
        """A shortlist's links that have not expired."""
        return self.paged(sharing.links_of(keeping.own(self.actor, shortlist_id)), _link)

    @call(Role.MEMBER, NEW_LINK, 201, body=SharedLinkBody)
    def post(self, request: Request, shortlist_id: int) -> Response:
        """Share a shortlist by a link, whose address is given only this once."""
        link, url = sharing.share(self.actor, shortlist_id, **self.body())
        return Response(_link(link) | {"url": url}, 201)


class OneLink(Endpoint):
    @call(Role.VIEWER)
    def delete(self, request: Request, shortlist_id: int, link_id: int) -> Response:
        """Revoke a link."""
        sharing.revoke(self.actor, shortlist_id, link_id)
        return Response(status=204)


class SavedSearches(Endpoint):
    @call(Role.VIEWER, Paged(SAVED_SEARCH))
    def get(self, request: Request) -> Response:
        """Your saved searches."""
        return self.paged(saved.of(self.actor), _saved)

    @call(Role.VIEWER, SAVED_SEARCH, 201, body=SavedSearchBody)
    def post(self, request: Request) -> Response:
        """Save a search, or rename it if it is saved."""
        body = self.body()
        return Response(_saved(saved.save(self.actor, body["session"], body["name"])), 201)


class OneSavedSearch(Endpoint):
    @call(Role.VIEWER, SAVED_SEARCH)
    def get(self, request: Request, saved_id: int) -> Response:
        """One of your saved searches."""
        return Response(_saved(saved.own(self.actor, saved_id)))

    @call(Role.VIEWER)
    def delete(self, request: Request, saved_id: int) -> Response:
        """Stop following a search. It stays in your history."""
        saved.forget(self.actor, saved_id)
        return Response(status=204)


class NewImages(Endpoint):
    @call(Role.VIEWER, Paged(IMAGE_PATH))
    def get(self, request: Request, saved_id: int) -> Response:
        """The matches that have arrived since you last looked, the latest first."""
        new, scope = saved.new_images(saved.own(self.actor, saved_id)), scope_for(self.actor)
        return self.paged_together(new, lambda ids: [{"id": i.pk, "path": i.path} for i in scope.in_order(ids)])


class Seen(Endpoint):
    @call(Role.VIEWER, body=SeenBody)
    def post(self, request: Request, saved_id: int) -> Response:
        """Note that you have seen what is new."""
        saved.catch_up(self.actor, saved_id, self.body().get("newest"))
        return Response(status=204)
