"""The vocabulary that a library already holds, in its folder names and in its files' keywords."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from django.db.models import Q, QuerySet

from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid
from cbvir.library.models import Image
from cbvir.library.scope import common_scope, scope_for
from cbvir.text import one_line
from taxonomy.exchange.readers.terms import LONGEST_NAME, MOST_LEVELS, Vocabulary, key_of, levels_of

FOLDERS, KEYWORDS = "folders", "keywords"


def read(
    actor: User, kind: str, *, source: str = "", under: str = "", levels: int = MOST_LEVELS, min_images: int = 1
) -> Vocabulary:
    """A picture whose own level is too deep or too rare becomes a member of the nearest one above it."""
    actor.require(Role.CURATOR)
    vocabulary = Vocabulary()
    start = levels_of(under.replace("\\", "/").replace("/", "|") if kind == FOLDERS else under)

    @cache
    def usable(path: tuple[str, ...]) -> tuple[str, ...]:
        if key_of(path[: len(start)]) != key_of(start):
            return ()
        return _while_names(path[len(start) :][: min(levels, MOST_LEVELS)], vocabulary)

    members: dict[tuple[str, ...], list[int]] = {}
    sizes: Counter[str] = Counter()
    keys_down_to = cache(lambda path: [key_of(path[:depth]) for depth in range(1, len(path) + 1)])
    for image, paths in _paths(_images(actor, source, vocabulary), kind):
        own = [path for path in map(usable, paths) if path]
        sizes.update({key for path in own for key in keys_down_to(path)})
        for path in own:
            members.setdefault(path, []).append(image)
    for path, images in members.items():
        if depth := sum(sizes[key] >= min_images for key in keys_down_to(path)):
            vocabulary.terms[vocabulary.add_path(path[:depth])].images += images
    return vocabulary


def _images(actor: User, source: str, vocabulary: Vocabulary) -> QuerySet[Image]:
    """Everybody sees a category's name, so a closed collection gives names only when its source is asked for."""
    visible, common = scope_for(actor), common_scope()
    if source:
        visible = visible.narrowed(Q(location__source__name=source))
        if not visible.images().exists():
            raise Invalid('There is no source "{source}" with pictures.', source=source)
    has_closed = bool(common.filters) and visible.images().exclude(pk__in=common.images()).exists()
    if has_closed and source:
        vocabulary.notes.append("This source is in a closed collection, but everybody will see the categories' names.")
    elif has_closed:
        vocabulary.notes.append("Closed collections are left out. To promote one of their sources, name it.")
    return (visible if source else common).images().order_by("pk")


def _paths(images: QuerySet[Image], kind: str) -> Iterator[tuple[int, list[tuple[str, ...]]]]:
    if kind == FOLDERS:
        for image, path in images.values_list("pk", "location__path").iterator():
            yield image, [tuple(path.split("/")[:-1])]
    else:
        for image, keywords in images.values_list("pk", "keywords").iterator():
            yield image, [tuple(levels_of(keyword)) for keyword in keywords]


def _while_names(path: tuple[str, ...], vocabulary: Vocabulary) -> tuple[str, ...]:
    for depth, level in enumerate(path):
        try:
            one_line(level, "It", LONGEST_NAME)
        except Invalid as error:
            vocabulary.notes.append(f"{level[:40]!a} is left out. {error}")
            return path[:depth]
    return path
