from datetime import datetime
from typing import Any

from django import forms
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cbvir import preferences
from cbvir.accounts import access, invitations, people, tokens
from cbvir.accounts.models import Collection, Group, Role, User
from cbvir.api import Endpoint, Strict, call, id_field
from cbvir.openapi.shapes import Keyed, Paged, Shape

MOST_IDS = 10_000

PERSON = Shape("Person", id=int, name=str, role=tuple(Role.values), is_active=bool)
GROUP = Shape("Group", id=int, name=str, members=[int])
COLLECTION = Shape("Collection", id=int, name=str, is_open=bool, groups=[int], sources=[int])


def _ids() -> serializers.ListField:
    return serializers.ListField(child=id_field(), max_length=MOST_IDS, required=False)


class TokenBody(Strict):
    label = serializers.CharField(default="", allow_blank=True)  # type: ignore[assignment]


class InvitationBody(Strict):
    role = serializers.ChoiceField(Role.values)


class NewPersonBody(InvitationBody):
    name = serializers.CharField()


class PersonBody(Strict):
    role = serializers.ChoiceField(Role.values, required=False)
    is_active = serializers.BooleanField(required=False)


class GroupBody(Strict):
    name = serializers.CharField(required=False)
    members = _ids()


class CollectionBody(Strict):
    name = serializers.CharField(required=False)
    is_open = serializers.BooleanField(required=False)
    groups = _ids()
    sources = _ids()


class SettingsBody(Strict):
    """Only the kinds of value. Each setting checks its own range."""

    KINDS = {
        forms.IntegerField: serializers.IntegerField,
        forms.FloatField: serializers.FloatField,
        forms.ChoiceField: serializers.CharField,
    }

    def get_fields(self) -> dict[str, Any]:
        settings = preferences.FIELDS.items()
        return {name: self.KINDS[type(one)](required=False, help_text=one.help_text) for name, one in settings}


def _person(user: User) -> dict[str, Any]:
    return {"id": user.pk, "name": user.name, "role": user.role, "is_active": user.is_active}


def _group(group: Group) -> dict[str, Any]:
    return {"id": group.pk, "name": group.name, "members": [member.pk for member in group.members.all()]}


def _collection(collection: Collection) -> dict[str, Any]:
    held = {name: [row.pk for row in getattr(collection, name).all()] for name in ("groups", "sources")}
    return {"id": collection.pk, "name": collection.name, "is_open": collection.is_open, **held}


class Me(Endpoint):
    @call(Role.VIEWER, PERSON)
    def get(self, request: Request) -> Response:
        """Who the caller is."""
        return Response(_person(self.actor))


class Tokens(Endpoint):
    @call(Role.VIEWER, Paged(Shape("Token", id=int, label=str, created=datetime)))
    def get(self, request: Request) -> Response:
        """The caller's tokens, without their secrets."""
        return self.paged(self.actor.tokens.order_by("pk").values("id", "label", "created"), dict)

    @call(Role.VIEWER, {"token": str}, 201, body=TokenBody)
    def post(self, request: Request) -> Response:
        """Make a token. It is shown this once."""
        return Response({"token": tokens.issue(self.actor, self.actor, self.body()["label"])}, 201)


class OneToken(Endpoint):
    @call(Role.VIEWER)
    def delete(self, request: Request, token_id: int) -> Response:
        """Revoke one of the caller's tokens."""
        tokens.revoke(self.actor, token_id)
        return Response(status=204)


class Invitations(Endpoint):
    @call(Role.ADMIN, {"link": str}, 201, body=InvitationBody)
    def post(self, request: Request) -> Response:
        """Make a one-time link at which somebody new chooses a name and a password."""
        return Response({"link": invitations.invite(self.actor, Role(self.body()["role"]))}, 201)


class People(Endpoint):
    @call(Role.ADMIN, Paged(PERSON))
    def get(self, request: Request) -> Response:
        """Everybody."""
        return self.paged(people.everybody(), _person)

    @call(Role.ADMIN, PERSON, 201, body=NewPersonBody)
    def post(self, request: Request) -> Response:
        """Add a person, who has no password yet."""
        return Response(_person(people.add(self.actor, **self.body())), 201)


class Person(Endpoint):
    @call(Role.ADMIN, PERSON, body=PersonBody)
    def patch(self, request: Request, user_id: int) -> Response:
        """Change a role, deactivate or reactivate."""
        return Response(_person(people.change(self.actor, people.numbered(user_id), **self.body())))

    @call(Role.ADMIN)
    def delete(self, request: Request, user_id: int) -> Response:
        """Erase a person. What their marks taught the library stays."""
        people.erase(self.actor, people.numbered(user_id))
        return Response(status=204)


class PasswordLink(Endpoint):
    @call(Role.ADMIN, {"link": str}, 201)
    def post(self, request: Request, user_id: int) -> Response:
        """Make a one-time link at which a person chooses a new password."""
        return Response({"link": invitations.password_link(self.actor, people.numbered(user_id))}, 201)


class Groups(Endpoint):
    @call(Role.ADMIN, Paged(GROUP))
    def get(self, request: Request) -> Response:
        """Every group."""
        return self.paged(Group.objects.prefetch_related("members").order_by("pk"), _group)

    @call(Role.ADMIN, GROUP, 201, body=GroupBody)
    def post(self, request: Request) -> Response:
        """Make a group."""
        return Response(_group(access.save_group(self.actor, Group(), **self.body())), 201)


class OneGroup(Endpoint):
    @call(Role.ADMIN, GROUP, body=GroupBody)
    def patch(self, request: Request, group_id: int) -> Response:
        """Rename a group, or replace its members."""
        return Response(_group(access.save_group(self.actor, access.numbered(Group, group_id), **self.body())))

    @call(Role.ADMIN)
    def delete(self, request: Request, group_id: int) -> Response:
        """Remove a group."""
        access.remove(self.actor, access.numbered(Group, group_id))
        return Response(status=204)


class Collections(Endpoint):
    @call(Role.ADMIN, Paged(COLLECTION))
    def get(self, request: Request) -> Response:
        """Every collection."""
        return self.paged(Collection.objects.prefetch_related("groups", "sources").order_by("pk"), _collection)

    @call(Role.ADMIN, COLLECTION, 201, body=CollectionBody)
    def post(self, request: Request) -> Response:
        """Make a collection. Naming groups closes it to everybody else."""
        return Response(_collection(access.save_collection(self.actor, Collection(), **self.body())), 201)


class OneCollection(Endpoint):
    @call(Role.ADMIN, COLLECTION, body=CollectionBody)
    def patch(self, request: Request, collection_id: int) -> Response:
        """Rename, open or close a collection, replace its groups, or move sources into it."""
        collection = access.numbered(Collection, collection_id)
        return Response(_collection(access.save_collection(self.actor, collection, **self.body())))

    @call(Role.ADMIN)
    def delete(self, request: Request, collection_id: int) -> Response:
        """Remove an empty collection."""
        access.remove(self.actor, access.numbered(Collection, collection_id))
        return Response(status=204)


class Settings(Endpoint):
    @call(Role.ADMIN, Keyed(float | str))
    def get(self, request: Request) -> Response:
        """The library's settings."""
        return Response(preferences.current())

    @call(Role.ADMIN, Keyed(float | str), body=SettingsBody)
    def patch(self, request: Request) -> Response:
        """Change some of the settings."""
        preferences.change(self.actor, self.body())
        return self.get(request)
