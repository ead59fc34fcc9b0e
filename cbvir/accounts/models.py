from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from cbvir.errors import Forbidden
from cbvir.text import tidy

NAME_LENGTH = 150


class Role(models.TextChoices):
    """Each may do all that the ones before it may."""

    VIEWER = "viewer", _("Viewer")
    MEMBER = "member", _("Member")
    CURATOR = "curator", _("Curator")
    ADMIN = "admin", _("Admin")


def name_key(name: str) -> str:
    """Names that differ only in case or spacing are one person."""
    return tidy(name).casefold()


class Users(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(key=name_key(username or ""))


class User(AbstractBaseUser):
    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    key = models.CharField(max_length=3 * NAME_LENGTH, unique=True, editable=False)
    role = models.CharField(max_length=10, choices=Role)
    is_active = models.BooleanField(default=True)
    is_erased = models.BooleanField(default=False)  # only a number is left, which their marks still hang on
    joined = models.DateTimeField(default=timezone.now)

    USERNAME_FIELD = "name"
    objects: ClassVar[Users] = Users()

    def has(self, role: Role) -> bool:
        return self.is_active and Role.values.index(self.role) >= Role.values.index(role)

    def require(self, role: Role) -> None:
        if not self.has(role):
            raise Forbidden("This needs the {role} role, and yours is {own}.", role=role.value, own=self.role)

    @property
    def may(self) -> dict[str, bool]:
        """For templates: `user.may.curator`."""
        return {role.value: self.has(role) for role in Role}


# Whoever runs a command on the host can read the database anyway, so acts as an admin. Never saved.
OPERATOR = User(name="the command line", role=Role.ADMIN)


class Token(models.Model):
    """An API token. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    label = models.CharField(max_length=NAME_LENGTH, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"a token of {self.user}"


class Invitation(models.Model):
    """A one-time link. It sets the password of `user` or, without one, makes a new person with `role`."""

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    made_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    role = models.CharField(max_length=10, choices=Role)
    is_first_admin = models.BooleanField(default=False)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"an invitation as {self.role}"


class Group(models.Model):
    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    members = models.ManyToManyField(User, related_name="groups")

    def __str__(self) -> str:
        return self.name


class Collection(models.Model):
    """Sources that the same people may see. Admins see every collection."""

    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    is_open = models.BooleanField(default=True)  # to everybody who can log in; otherwise only to `groups`
    groups = models.ManyToManyField(Group, related_name="collections")

    def __str__(self) -> str:
        return self.name


def first_collection() -> int:
    """Where a source goes unless another collection is named."""
    return (Collection.objects.order_by("pk").first() or Collection.objects.get_or_create(name="Library")[0]).pk
