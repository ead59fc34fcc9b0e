from typing import Any

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cbvir.accounts.models import Role
from cbvir.api import sentence_of
from cbvir.errors import Conflict, Invalid
from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest, number_from, numbers_from
from cbvir.tables import write_table
from taxonomy.campaigns import access, answering, audits, forms, reports, running, tables

LISTED, LABELS_SHOWN, FLAGS_SHOWN = 30, 48, 100


def overview(request: PageRequest) -> HttpResponse:
    page = Paginator(access.campaigns(request.user), LISTED).get_page(request.GET.get("page"))
    return render(request, "campaigns/overview.html", {"page": page})


def new(request: PageRequest) -> HttpResponse:
    return _starting(request, forms.StartForm, "campaigns/new.html")


def new_audit(request: PageRequest) -> HttpResponse:
    return _starting(request, forms.AuditForm, "campaigns/new_audit.html")


def _starting(request: PageRequest, shape: type[forms.StartForm | forms.AuditForm], template: str) -> HttpResponse:
    """A refused form keeps what was typed."""
    request.user.require(Role.CURATOR)
    form = shape(request.user, request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        try:
            return redirect("campaigns:results", form.start())
        except (Invalid, Conflict) as refusal:
            form.add_error(None, str(refusal))
    return render(request, template, {"form": form}, status=400 if form.is_bound else 200)


@never_cache  # so that Back shows the open grid, not one that was answered since
def grid(request: PageRequest, campaign_id: int) -> HttpResponse:
    actor, campaign = request.user, access.campaign(request.user, campaign_id)
    shown = answering.next_grid(actor, campaign)
    images: list[Any] = scope_for(actor).in_order(shown.images) if shown else []
    draft = shown.draft if shown else {}
    for image in images:
        image.draft = draft.get(image.pk)
    context = {
        "campaign": campaign,
        "state": (state := reports.for_member(actor, campaign)),
        "examples": [(label, own) for label, own in state["examples"].items() if own],
        "grid": shown,
        "images": images,
        "options": _options(campaign.words),
        "last": None if campaign.is_closed else answering.last_answered(actor, campaign),
    }
    return render(request, "campaigns/grid.html", context)


def _options(words: list[str]) -> list[tuple[str, str, str]]:
    """Each answer's word, caption and key."""
    if len(words) == 3:
        return [("yes", _("Yes"), "y"), ("no", _("No"), "n"), ("unsure", _("Unsure"), "u")]
    labels = [(word, word, str(number) if number < 10 else "") for number, word in enumerate(words[:-2], 1)]
    return [*labels, (words[-2], _("None of these"), "0"), (words[-1], _("Unsure"), "u")]


@require_POST
def answer(request: PageRequest, campaign_id: int) -> HttpResponse:
    given = {image: request.POST.get(f"answer-{image}", "") for image in numbers_from(request.POST, "image")}
    words = {image: word for image, word in given.items() if word}
    answering.answer(request.user, access.campaign(request.user, campaign_id), words, number_from(request.POST, "grid"))
    return redirect("campaigns:grid", campaign_id)


@require_POST
def undo(request: PageRequest, campaign_id: int) -> HttpResponse:
    answering.undo(request.user, access.campaign(request.user, campaign_id), number_from(request.POST, "grid"))
    return redirect("campaigns:grid", campaign_id)


def results(request: PageRequest, campaign_id: int) -> HttpResponse:
    actor, campaign = request.user, access.campaign(request.user, campaign_id)
    report = reports.for_curator(actor, campaign)
    labels: Any = reports.Labels(actor, campaign, label=request.GET.get("label", ""), doubtful_first=True)
    page = Paginator(labels, LABELS_SHOWN).get_page(request.GET.get("page"))
    images, audit = scope_for(actor).images().in_bulk([row["id"] for row in page]), report["audit"] or {}
    figures = (("precision", _("Precision")), ("recall", _("Recall")), ("accuracy", _("Right, of all pictures")))
    context = {
        "campaign": campaign,
        "report": report,
        "figures": [(title, audit[name]) for name, title in figures if audit.get(name)],
        "page": page,
        "tiles": [(images[row["id"]], row) for row in page if row["id"] in images],
        "flags": reports.flags(actor, campaign)[:FLAGS_SHOWN],
        "form": forms.SettingsForm(initial={name: getattr(campaign, name) for name in forms.SettingsForm.base_fields}),
    }
    return render(request, "campaigns/results.html", context)


def download(request: PageRequest, campaign_id: int) -> HttpResponse:
    labels = reports.Labels(request.user, access.campaign(request.user, campaign_id))
    disposition = f'attachment; filename="campaign-{campaign_id}.csv"'
    response = HttpResponse(content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition})
    write_table(response, reports.LABEL_COLUMNS, labels)
    return response


@require_POST
def change(request: PageRequest, campaign_id: int) -> HttpResponse:
    request.user.require(Role.CURATOR)
    campaign, form = access.campaign(request.user, campaign_id), forms.SettingsForm(request.POST)
    if "closed" in request.POST:
        running.change(request.user, campaign, closed=request.POST["closed"] == "yes")
    elif form.is_valid():
        running.change(request.user, campaign, **form.settings())
    else:
        raise Invalid(sentence_of({name: list(errors) for name, errors in form.errors.items()}))
    return redirect("campaigns:results", campaign_id)


@require_POST
def audit(request: PageRequest, campaign_id: int) -> HttpResponse:
    size, votes = number_from(request.POST, "size", audits.USUAL_SIZE), number_from(request.POST, "votes", 1)
    return redirect("campaigns:results", audits.start(request.user, campaign=campaign_id, size=size, votes=votes).pk)


@require_POST
def predictions(request: PageRequest, campaign_id: int) -> HttpResponse:
    request.user.require(Role.CURATOR)
    campaign, upload = access.campaign(request.user, campaign_id), request.FILES.get("file")
    if not (isinstance(upload, UploadedFile) and upload.file):
        raise Invalid("Choose a table of predictions.")
    words = tables.read(request.user, campaign, upload.file)[0]
    count = tables.predict(request.user, campaign, request.POST.get("model", ""), words)
    messages.success(request, _("Predictions recorded: %(count)s.") % {"count": f"{count:,}"})
    return redirect("campaigns:results", campaign_id)
