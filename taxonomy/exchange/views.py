from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe

from cbvir.accounts.models import Role
from cbvir.api import Strict, sentence_of
from cbvir.errors import Conflict, Invalid
from cbvir.library.models import Source
from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest
from feedback.exchange import importing as feedback_importing
from taxonomy.exchange import downloads, exporting, importing, live, options, readers, releases

ROWS_PREVIEWED = 200

FORMATS = {
    "turtle": (gettext_lazy("SKOS, as Turtle"), gettext_lazy("The vocabulary, to publish or for a catalogue.")),
    "jsonld": (gettext_lazy("SKOS, as JSON-LD"), gettext_lazy("The same, for web applications.")),
    "graphml": (gettext_lazy("GraphML"), gettext_lazy("The hierarchy, for Gephi, yEd or NetworkX.")),
    "json": (gettext_lazy("JSON"), gettext_lazy("Categories with their parents and their members' paths.")),
    "memberships": (gettext_lazy("Memberships"), gettext_lazy("CSV: confirmed, predicted, no or unsure, by picture.")),
    "votes": (gettext_lazy("Raw votes"), gettext_lazy("CSV for crowd-kit, without names or private marks.")),
    "dataset": (gettext_lazy("Data set"), gettext_lazy("ZIP of originals, a folder for each class, 80% sure or more.")),
    "xmp": (gettext_lazy("XMP sidecars"), gettext_lazy("ZIP for Lightroom or digiKam. Approved and confirmed only.")),
}


@require_safe
def import_page(request: PageRequest) -> HttpResponse:
    request.user.require(Role.CURATOR)
    visible = scope_for(request.user).images().filter(location__source=OuterRef("pk"))
    context = {
        "sources": Source.objects.filter(Exists(visible)).order_by("name"),
        "suffixes": ",".join(suffix for own in readers.SUFFIXES.values() for suffix in own),
    }
    return render(request, "exchange/import.html", context)


@require_POST
def import_vocabulary(request: PageRequest) -> HttpResponse:
    def act(**form: Any) -> importing.Outcome:
        return importing.import_file(request.user, name=form["file"].name, **form)

    return _attempt(request, options.VocabularyFile, act, "exchange/categories_outcome.html")


@require_POST
def promote(request: PageRequest) -> HttpResponse:
    act = partial(importing.promote, request.user)
    return _attempt(request, options.Promotion, act, "exchange/categories_outcome.html")


@require_POST
def import_feedback(request: PageRequest) -> HttpResponse:
    act = partial(feedback_importing.import_file, request.user)
    return _attempt(request, options.FeedbackFile, act, "exchange/feedback_outcome.html")


def _attempt(request: PageRequest, shape: type[Strict], act: Callable[..., Any], template: str) -> HttpResponse:
    """The answer goes below the form, which keeps its file, so that a preview can be followed by the import."""
    request.user.require(Role.CURATOR)
    data = request.POST.copy()
    data.update(request.FILES)  # type: ignore[arg-type]
    try:
        form = _checked(shape, data, "csrfmiddlewaretoken")
        outcome = act(**form)
    except (Invalid, Conflict) as refusal:
        return render(request, "exchange/refused.html", {"reason": str(refusal)}, status=200 if request.htmx else 400)
    return render(request, template, {"outcome": outcome, "dry_run": form["dry_run"], "most": ROWS_PREVIEWED})


def _checked(shape: type[Strict], data: QueryDict, other_field: str) -> dict[str, Any]:
    data = data.copy()
    data.pop(other_field, None)
    if not (form := shape(data=data)).is_valid():
        raise Invalid(sentence_of(form.errors))
    return form.validated_data


@require_safe
def export_page(request: PageRequest) -> HttpResponse:
    context = {
        "releases": releases.listed(request.user),
        "formats": FORMATS,
        "categories": sorted(live.snapshot(request.user).concepts.values(), key=lambda c: c.name.casefold()),
    }
    return render(request, "exchange/export.html", context)


@require_safe
def download(request: PageRequest) -> HttpResponseBase:
    request.user.require(Role.CURATOR)
    chosen = _checked(options.Exporting, request.GET, "format")
    return downloads.response_for(exporting.prepare(request.user, request.GET.get("format", ""), **chosen))


@require_POST
def release(request: PageRequest) -> HttpResponse:
    made = releases.create(request.user, request.POST.get("name", ""), request.POST.get("note", ""))
    messages.success(request, _("“%(name)s” is released. Choose it under Version to export it.") % {"name": made.name})
    return redirect("exchange:export")


@require_POST
def delete_release(request: PageRequest) -> HttpResponse:
    releases.delete(request.user, request.POST.get("name", ""))
    messages.success(request, _("The release is deleted."))
    return redirect("exchange:export")
