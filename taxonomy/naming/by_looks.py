"""Suggests names through the text model, for categories that nothing else names."""

import hashlib
from importlib.resources import files

import numpy as np
from django.conf import settings
from django.db.models import QuerySet
from filelock import FileLock

from cbvir.errors import Unavailable
from cbvir.library.scope import common_scope
from cbvir.text import fold_name
from search import index, recipes
from search.descriptors.features import spread_over
from search.models import Recipe
from search.space import Vectors
from taxonomy.models import Category

SAMPLE = 300
# How much of a word's fit to the whole library is taken off, so that a word which fits everything names nothing.
COMMONPLACE = 0.3


def unnamed() -> QuerySet[Category]:
    return Category.objects.shown().filter(given_name="", name_source="")


def name_the_unnamed() -> None:
    """No two categories get the same name. Without the model, they wait."""
    if not (waiting := list(unnamed())):
        return
    try:
        names, vectors = _vocabulary(recipes.active_model())
    except Unavailable:
        return
    space, fits, sizes = index.embeddings(common_scope()), {}, {}
    for category in waiting:
        members = np.array(category.memberships.values_list("image", flat=True), np.int64)
        members = members[space.holds(members)]
        if len(sample := spread_over(members, SAMPLE)):
            fits[category.pk] = vectors @ (space.vectors(sample).mean(axis=0) - COMMONPLACE * space.mean)
            sizes[category.pk] = len(members)
    for category in waiting:
        if category.pk not in fits:  # it keeps its number until it has members that everybody may see
            unnamed().filter(pk=category.pk).update(
                suggested_name="", name_source=Category.NameSource.MODEL, named_at_size=0
            )
    taken = {fold_name(category.name) for category in Category.objects.shown().exclude(pk__in=fits)}
    for pk in sorted(fits, key=lambda pk: -fits[pk].max()):
        ranked = [names[word] for word in np.argsort(-fits[pk])[:5]]
        # Past the few best words a fresh one would be a wrong one, so the best is numbered instead.
        name = next((word for word in ranked if fold_name(word) not in taken), f"{ranked[0]} {pk}")
        taken.add(fold_name(name))
        unnamed().filter(pk=pk).update(
            suggested_name=name, name_source=Category.NameSource.MODEL, named_at_size=sizes[pk]
        )


def _vocabulary(model: Recipe) -> tuple[list[str], Vectors]:
    """Encoding it takes about a minute, once for each model on a machine."""
    text = (files("taxonomy.naming") / "vocabulary.txt").read_text(encoding="utf-8")
    words = [word.strip() for line in text.splitlines() for word in line.split(",") if word.strip()]
    digest = hashlib.sha256(text.encode()).hexdigest()[:12]
    path = settings.CACHE_FOLDER / "models" / model.version / f"vocabulary-{digest}.npy"
    if not path.exists():
        encoder = recipes.encoder_of(model)
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                np.save(partial := path.with_suffix(".partial.npy"), np.stack([encoder.text(word) for word in words]))
                partial.replace(path)
    return [word[0].upper() + word[1:] for word in words], np.load(path)
