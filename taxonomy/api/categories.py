"""Reading and editing categories and their members."""

from datetime import datetime
from functools import partial
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, Strict, call, id_field
from cbvir.library.scope import scope_for
from cbvir.openapi.shapes import IMAGE_PATH, OrNull, Paged, Shape, Sometimes
from feedback.sessions import actions, turns
from taxonomy import decisions, queries, votes
from taxonomy.decisions.draft import MOST_IMAGES, MOST_PARENTS
from taxonomy.decisions.texts import MOST_SYNONYMS
from taxonomy.review import provenance, shapes
from taxonomy.review.outline import Outline

STATUSES = (*decisions.STATUSES, "merged", "faded")

DECISION = Shape(
    "Decision", id=int, time=datetime, by=str, action=str, summary=str, undone=datetime | None, undone_by=str | None
)
BACKING = Shape("Backing", id=int, name=str, people=int, searches=int, agreement=float)
CATEGORY = Shape(
    "Category",
    BACKING,
    status=STATUSES,
    description=str,
    synonyms=[str],
    identifier=str,
    size=int,
    predicts=bool,
    locked=bool,
    version=int,
    merged_into=int | None,
    parents=[int],
    cover=int | None,
)
DECIDED = Shape("DecidedCategory", CATEGORY, decision=int | None)
MEMBER = Shape("Member", IMAGE_PATH, state=str, origin=str, confidence=float, inherited=bool)
WHY = Shape(
    "Provenance",
    category=int,
    image=int,
    **dict.fromkeys(("state", "origin", "own_vote"), str | None),
    confidence=float | None,
    inherited=bool,
    through=[{"id": int, "name": str}],
    votes=dict.fromkeys(votes.ANSWERS, int),
    voters=Sometimes([{"person": str, "mark": str, "time": datetime}]),
    decision=Sometimes(OrNull(DECISION)),
)


def images_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=id_field(), max_length=MOST_IMAGES, **options)


class ListQuery(Strict):
    q = serializers.CharField(default="", allow_blank=True, help_text="Part of a name or a synonym.")
    status = serializers.ChoiceField(STATUSES, default="", allow_blank=True)


class MemberQuery(Strict):
    show = serializers.ChoiceField(list(queries.SELECTIONS), default="", allow_blank=True)


class SaveBody(Strict):
    session = id_field()
    name = serializers.CharField()


class Words(Strict):
    description = serializers.CharField(required=False, allow_blank=True)
    synonyms = serializers.ListField(child=serializers.CharField(), max_length=MOST_SYNONYMS, required=False)
    parents = serializers.ListField(child=id_field(), max_length=MOST_PARENTS, required=False)


class Versioned(Strict):
    version = serializers.IntegerField(min_value=0, required=False, help_text="As last read. A stale one gets 409.")


class CreateBody(Words):
    name = serializers.CharField()
    images = images_field(required=False)


class EditBody(Words, Versioned):
    name = serializers.CharField(required=False)
    status = serializers.ChoiceField(decisions.STATUSES, required=False)
    add_parent = id_field(required=False)
    locked = serializers.BooleanField(required=False)
    predicts = serializers.BooleanField(required=False)


class MergeBody(Versioned):
    into = id_field()


class SplitBody(Versioned):
    name = serializers.CharField()
    images = images_field()


class RulingBody(Strict):
    add = images_field(required=False)
    remove = images_field(required=False)
    release = images_field(required=False)


class VoteBody(Strict):
    mark = serializers.ChoiceField(votes.ANSWERS)


class CategoryEndpoint(Endpoint):
    def described(self, category_id: int, status: int = 200, **more: Any) -> Response:
        return Response(shapes.categories([category_id], Outline(self.actor))[0] | more, status=status)


class Categories(CategoryEndpoint):
    @call(Role.VIEWER, Paged(CATEGORY), query=ListQuery)
    def get(self, request: Request) -> Response:
        """The proposed and approved categories. A curator may ask for those of any status."""
        query = self.query()
        categories = queries.known(self.actor) if query["status"] else queries.visible(self.actor)
        ids = [one.pk for one in queries.matching(categories, query["q"]) if query["status"] in ("", one.status)]
        return self.paged_together(ids, partial(shapes.categories, outline=Outline(self.actor)))

    @call(Role.MEMBER, DECIDED, 201, body=(SaveBody, CreateBody), also={202: None})
    def post(self, request: Request) -> Response:
        """Propose one's search as a category or, as a curator, make one.

        A saved search is answered with 202, and is among the categories once the worker has filed it.
        """
        if isinstance(request.data, dict) and "session" in request.data:
            body = self.body(SaveBody)
            actions.save_as(self.actor, turns.own_session(self.actor, body["session"]), body["name"])
            return Response(status=202)
        self.actor.require(Role.CURATOR)
        category = decisions.create(self.actor, **self.body(CreateBody))
        return self.described(category.pk, 201, decision=category.decisions.get().pk)


class OneCategory(CategoryEndpoint):
    @call(Role.VIEWER, CATEGORY)
    def get(self, request: Request, category_id: int) -> Response:
        """A category."""
        return self.described(queries.category(self.actor, category_id).pk)

    @call(Role.CURATOR, DECIDED, body=EditBody)
    def patch(self, request: Request, category_id: int) -> Response:
        """Rename, describe, move, lock, approve or reject a category."""
        decision = decisions.edit(self.actor, category_id, **self.body())
        return self.described(category_id, decision=decision and decision.pk)

    @call(Role.CURATOR, DECIDED)
    def delete(self, request: Request, category_id: int) -> Response:
        """Delete a category. The decision can be undone."""
        decision = decisions.edit(self.actor, category_id, status="deleted")
        return self.described(category_id, decision=decision and decision.pk)


class Merge(CategoryEndpoint):
    @call(Role.CURATOR, DECIDED, body=MergeBody)
    def post(self, request: Request, category_id: int) -> Response:
        """Merge this category into another, which is the answer."""
        body = self.body()
        return self.described(body["into"], decision=decisions.merge(self.actor, category_id, **body).pk)


class Split(CategoryEndpoint):
    @call(Role.CURATOR, DECIDED, 201, body=SplitBody)
    def post(self, request: Request, category_id: int) -> Response:
        """Move some of its members to a new category, which is the answer."""
        part = decisions.split(self.actor, category_id, **self.body())
        return self.described(part.pk, 201, decision=part.decisions.get().pk)


class Members(CategoryEndpoint):
    @call(Role.VIEWER, Paged(MEMBER), query=MemberQuery)
    def get(self, request: Request, category_id: int) -> Response:
        """A category's images, surest first."""
        category = queries.category(self.actor, category_id)
        return self.paged(
            queries.members(category, scope_for(self.actor).listed(), self.query()["show"]), shapes.member
        )

    @call(Role.CURATOR, DECIDED, body=RulingBody)
    def patch(self, request: Request, category_id: int) -> Response:
        """Add or remove members, or release them to the crowd again."""
        return self.described(category_id, decision=decisions.rule(self.actor, category_id, **self.body()).pk)


class Member(Endpoint):
    @call(Role.VIEWER, WHY)
    def get(self, request: Request, category_id: int, image_id: int) -> Response:
        """Why an image is in a category, or is not. Curators also see who voted and decided."""
        return Response(provenance.why(self.actor, queries.category(self.actor, category_id), image_id))


class Vote(Endpoint):
    @call(Role.MEMBER, WHY, body=VoteBody)
    def put(self, request: Request, category_id: int, image_id: int) -> Response:
        """Confirm or dispute that an image belongs."""
        return self._vote(category_id, image_id, self.body()["mark"])

    @call(Role.MEMBER, WHY)
    def delete(self, request: Request, category_id: int, image_id: int) -> Response:
        """Withdraw one's vote."""
        return self._vote(category_id, image_id, None)

    def _vote(self, category_id: int, image_id: int, mark: str | None) -> Response:
        category = queries.category(self.actor, category_id)
        votes.vote(self.actor, category.pk, image_id, mark)
        return Response(provenance.why(self.actor, category, image_id))


class Unfiled(Endpoint):
    @call(Role.VIEWER, Paged(IMAGE_PATH))
    def get(self, request: Request) -> Response:
        """The images that are in no category."""
        images = queries.unfiled(self.actor).select_related("location").order_by("pk")
        return self.paged(images, lambda image: {"id": image.pk, "path": image.path})
