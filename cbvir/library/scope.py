"""Who may see which images. Every query starts here."""

from collections.abc import Callable
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from cbvir.accounts.models import OPERATOR, Collection, Role, User
from cbvir.errors import NotFound
from cbvir.library.models import Image, Source

# Each gives the images that results and grids leave out, though they stay reachable. Higher rooms add theirs.
HIDDEN: list[Callable[["Scope"], Q]] = []


@dataclass(frozen=True)
class Scope:
    """The images that one person may see, narrowed by filters. With none, every image that is present."""

    filters: tuple[Q, ...] = ()
    reader: User = field(default=OPERATOR, compare=False)  # for filters that name what not everybody may know of

    def narrowed(self, *conditions: Q) -> "Scope":
        return Scope((*self.filters, *conditions), self.reader)

    def listed(self) -> "Scope":
        return self.narrowed(*(~hidden for hide in HIDDEN if (hidden := hide(self))))

    def images(self) -> QuerySet[Image]:
        return Image.objects.filter(*self.filters, state=Image.State.PRESENT)

    def in_order(self, ids: list[int]) -> list[Image]:
        """Leaves out those that it does not hold."""
        found = self.images().filter(pk__among=set(ids)).select_related("location").in_bulk()
        return [found[pk] for pk in ids if pk in found]

    def image(self, image_id: int) -> Image:
        if image := self.images().select_related("location__source").filter(pk=image_id).first():
            return image
        raise NotFound("There is no image {image_id}.", image_id=image_id)


def scope_for(user: User) -> Scope:
    user.require(Role.VIEWER)
    is_restricted = not user.has(Role.ADMIN) and _closed().exists()  # mostly not, which is far quicker to learn
    return Scope(_without(hidden_collections(user)) if is_restricted else (), user)


def collections_for(user: User) -> QuerySet[Collection]:
    return Collection.objects.exclude(pk__in=hidden_collections(user))


def hidden_collections(user: User) -> QuerySet[Collection]:
    user.require(Role.VIEWER)
    if user.has(Role.ADMIN):
        return Collection.objects.none()
    return _closed().exclude(groups__members=user)


def common_scope() -> Scope:
    """What everybody may see. Whatever is shown to all alike, such as a suggested name, draws on this alone."""
    return Scope(_without(_closed()))


def _closed() -> QuerySet[Collection]:
    return Collection.objects.filter(is_open=False)


def _without(collections: QuerySet[Collection]) -> tuple[Q, ...]:
    hidden = sorted(Source.objects.filter(collection__in=collections).values_list("pk", flat=True))
    return (~Q(location__source__in=hidden),) if hidden else ()
