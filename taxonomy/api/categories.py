"""Reading and editing categories and their members."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir.accounts.models import Role
from cbvir.api import Endpoint, Pages, Strict, id_field
from cbvir.errors import Invalid
from cbvir.library.scope import scope_for
from feedback.sessions import actions, turns
from taxonomy import decisions, queries, votes
from taxonomy.decisions.draft import MOST_IMAGES, MOST_PARENTS
from taxonomy.decisions.texts import MOST_SYNONYMS
from taxonomy.review import provenance, shapes
from taxonomy.review.outline import Outline

STATUSES = (*decisions.STATUSES, "merged", "faded")


def images_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=id_field(), max_length=MOST_IMAGES, **options)


class SaveBody(Strict):
    session = id_field()
    name = serializers.CharField()


class Words(Strict):
    description = serializers.CharField(required=False, allow_blank=True)
    synonyms = serializers.ListField(child=serializers.CharField(), max_length=MOST_SYNONYMS, required=False)
    parents = serializers.ListField(child=id_field(), max_length=MOST_PARENTS, required=False)


class Versioned(Strict):
    version = serializers.IntegerField(min_value=0, required=False)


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
    def get(self, request: Request) -> Response:
        outline, status = Outline(self.actor), request.GET.get("status")
        ids = outline.matching(request.GET.get("q", ""))
        if status and status not in STATUSES:
            raise Invalid(f"The status must be one of: {', '.join(STATUSES)}.")
        if status:
            found = set(ids)
            known = queries.in_order(queries.known(self.actor)).only("verdict", "is_backed", "is_kept")
            ids = [one.pk for one in known if one.status == status and (one.pk in found or not one.is_shown)]
        pages = Pages()
        page: list[int] = pages.paginate_queryset(ids, request) or []
        return pages.get_paginated_response(shapes.categories(page, outline))

    def post(self, request: Request) -> Response:
        """A member proposes a search of theirs, or a curator makes a category."""
        if isinstance(request.data, dict) and "session" in request.data:
            body = self.body(SaveBody)
            actions.save_as(self.actor, turns.own_session(self.actor, body["session"]), body["name"])
            return Response(status=202)
        self.actor.require(Role.CURATOR)
        category = decisions.create(self.actor, **self.body(CreateBody))
        return self.described(category.pk, 201, decision=category.decisions.get().pk)


class OneCategory(CategoryEndpoint):
    def get(self, request: Request, category_id: int) -> Response:
        return self.described(queries.category(self.actor, category_id).pk)

    def patch(self, request: Request, category_id: int) -> Response:
        decision = decisions.edit(self.actor, category_id, **self.body(EditBody))
        return self.described(category_id, decision=decision and decision.pk)

    def delete(self, request: Request, category_id: int) -> Response:
        decision = decisions.edit(self.actor, category_id, status="deleted")
        return self.described(category_id, decision=decision and decision.pk)


class Merge(CategoryEndpoint):
    role = Role.CURATOR

    def post(self, request: Request, category_id: int) -> Response:
        body = self.body(MergeBody)
        return self.described(body["into"], decision=decisions.merge(self.actor, category_id, **body).pk)


class Split(CategoryEndpoint):
    role = Role.CURATOR

    def post(self, request: Request, category_id: int) -> Response:
        part = decisions.split(self.actor, category_id, **self.body(SplitBody))
        return self.described(part.pk, 201, decision=part.decisions.get().pk)


class Members(CategoryEndpoint):
    def get(self, request: Request, category_id: int) -> Response:
        category = queries.category(self.actor, category_id)
        return self.paged(
            queries.members(category, scope_for(self.actor).listed(), request.GET.get("show", "")), shapes.member
        )

    def patch(self, request: Request, category_id: int) -> Response:
        return self.described(category_id, decision=decisions.rule(self.actor, category_id, **self.body(RulingBody)).pk)


class Member(Endpoint):
    def get(self, request: Request, category_id: int, image_id: int) -> Response:
        return Response(provenance.why(self.actor, queries.category(self.actor, category_id), image_id))


class Vote(Endpoint):
    role = Role.MEMBER

    def put(self, request: Request, category_id: int, image_id: int) -> Response:
        return self._vote(category_id, image_id, self.body(VoteBody)["mark"])

    def delete(self, request: Request, category_id: int, image_id: int) -> Response:
        return self._vote(category_id, image_id, None)

    def _vote(self, category_id: int, image_id: int, mark: str | None) -> Response:
        category = queries.category(self.actor, category_id)
        votes.vote(self.actor, category.pk, image_id, mark)
        return Response(provenance.why(self.actor, category, image_id))


class Unfiled(Endpoint):
    def get(self, request: Request) -> Response:
        images = queries.unfiled(self.actor).select_related("location").order_by("pk")
        return self.paged(images, lambda image: {"id": image.pk, "path": image.path})
