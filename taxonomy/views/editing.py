"""The forms by which a curator changes a category."""

from typing import Any

import numpy as np
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cbvir.accounts.models import Role
from cbvir.errors import Conflict, Invalid, Unavailable
from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest, number_from, numbers_from
from cbvir.text import one_line
from search import index, words
from taxonomy import decisions, queries
from taxonomy.models import Decision
from taxonomy.pipeline import memberships
from taxonomy.review.outline import Outline

CANDIDATES = 120


def done(request: PageRequest, decision: Decision | None, *otherwise: Any) -> HttpResponse:
    """Says what was decided, and goes to the form's `next` or to the view `otherwise`."""
    if decision:
        said = _("Undone: {summary}.") if decision.undone else "{summary}."
        messages.success(request, said.format(summary=decisions.described(decision)["summary"]))
    else:
        messages.info(request, _("Nothing changed."))
    following = request.POST.get("next", "")
    is_ours = following.startswith("/") and url_has_allowed_host_and_scheme(following, None)
    return redirect(following) if is_ours else redirect(*otherwise)


def _version(request: PageRequest) -> int | None:
    return number_from(request.POST, "version") if "version" in request.POST else None


@require_POST
def create(request: PageRequest) -> HttpResponse:
    made = decisions.create(request.user, request.POST.get("name", ""), parents=numbers_from(request.POST, "parents"))
    return done(request, made.decisions.get(), "taxonomy:category", made.pk)


@require_POST
def decide(request: PageRequest, category_id: int) -> HttpResponse:
    form = request.POST
    request.user.require(Role.CURATOR)
    changes: dict[str, Any] = {"status": form.get("status"), "name": form.get("name")}
    changes |= {name: form[name] == "yes" for name in ("locked", "predicts") if name in form}
    if "place" in form:
        changes["parents"] = numbers_from(form, "parents")
        changes["add_parent"] = number_from(form, "add_parent") if form.get("add_parent") else None
    decision = decisions.edit(request.user, category_id, version=_version(request), **changes)
    return done(request, decision, "taxonomy:category", category_id)


@never_cache
def edit(request: PageRequest, category_id: int) -> HttpResponse:
    """A refused form comes back with what was typed, beside what the category says now."""
    request.user.require(Role.CURATOR)
    category, refusal = queries.category(request.user, category_id), None
    typed = {"name": category.name, "description": category.description, "synonyms": "\n".join(category.synonyms)}
    if request.method == "POST":
        typed = {name: request.POST.get(name, value) for name, value in typed.items()}
        try:
            decision = decisions.edit(
                request.user,
                category_id,
                version=_version(request),
                name=typed["name"],
                description=typed["description"],
                synonyms=typed["synonyms"].splitlines(),
            )
            return done(request, decision, "taxonomy:category", category_id)
        except (Conflict, Invalid) as error:
            refusal = error
    outline = Outline(request.user)
    context = {
        "category": category,
        "typed": typed,
        "refusal": refusal,
        "parents": [(pk, outline.name(pk)) for pk in outline.parents(category.pk)],
        "choices": [choice for choice in outline.choices() if choice[0] != category.pk],
    }
    return render(request, "taxonomy/edit.html", context, status=refusal.status if refusal else 200)


@require_POST
def merge(request: PageRequest, category_id: int) -> HttpResponse:
    request.user.require(Role.CURATOR)
    into = number_from(request.POST, "into")
    decision = decisions.merge(request.user, category_id, into, version=_version(request))
    return done(request, decision, "taxonomy:category", into)


@require_POST
def rule(request: PageRequest) -> HttpResponse:
    """Does `action` to the ticked pictures."""
    request.user.require(Role.CURATOR)
    form, action = request.POST, request.POST.get("action", "")
    category, images = number_from(form, "category"), numbers_from(form, "images")
    if action == "split":
        part = decisions.split(request.user, category, images, form.get("name", ""))
        messages.success(request, f"{part.decisions.get().summary}.")
        return redirect("taxonomy:category", part.pk)
    if action not in ("add", "remove", "release"):
        raise Invalid("Choose what to do with the pictures: add, remove, release or split.")
    return done(request, decisions.rule(request.user, category, **{action: images}), "taxonomy:category", category)


def add(request: PageRequest, category_id: int) -> HttpResponse:
    """Pictures that match some words, by default its name, and that it does not hold."""
    request.user.require(Role.CURATOR)
    category, scope = queries.category(request.user, category_id), scope_for(request.user).listed()
    text = one_line(request.GET.get("text", ""), "The query", words.LONGEST_QUERY, required=False) or category.name
    held = memberships.stored(category.pk)["image"]
    found = words.ids_in(scope.narrowed(words.holding_each(text)), CANDIDATES + len(held))
    try:
        if len((space := index.embeddings(scope)).ids):
            found = np.concatenate([found, space.nearest(words.meaning(text)[None], CANDIDATES + len(held))[0]])
    except Unavailable as error:
        messages.warning(request, str(error))
    fresh = list(dict.fromkeys(found[~np.isin(found, held)].tolist()))[:CANDIDATES]
    return render(request, "taxonomy/add.html", {"category": category, "text": text, "images": scope.in_order(fresh)})
