"""The Corrections page, one correction with its preview, and the form for one picture."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from cbvir.accounts.models import Role
from cbvir.errors import Conflict, Invalid
from cbvir.library.corrections import fields, history, planning, table
from cbvir.library.corrections.forms import BulkForm, PictureForm
from cbvir.library.scope import scope_for
from cbvir.pages import PageRequest


def overview(request: PageRequest) -> HttpResponse:
    """A link may choose the pictures: `?images=1,2,3`, `?folder=` or `?words=`."""
    actor, is_bulk = request.user, "action" in request.POST
    actor.require(Role.CURATOR)
    form, fault = BulkForm(actor, request.POST if is_bulk else None, initial=request.GET.dict()), ""
    try:
        if plan := _plan(request, form):
            if plan.changes:
                return redirect("library:correction", history.draft(actor, plan).pk)
            messages.info(request, _("That would change nothing."))
    except Invalid as refusal:
        fault = str(refusal)
    page = Paginator(history.listed(actor), 20).get_page(request.GET.get("page"))
    context = {
        "form": form,
        "chosen": len(ids.split(",")) if (ids := form["images"].value()) else 0,
        "fault": fault,
        "page": page,
        "corrections": history.described(actor, list(page)),
    }
    return render(request, "library/corrections.html", context, status=400 if fault or form.errors else 200)


def _plan(request: PageRequest, form: BulkForm) -> planning.Plan | None:
    if form.is_bound or request.method != "POST":
        return form.plan() if form.is_valid() else None
    if not (file := request.FILES.get("file")):
        raise Invalid("Choose a table.")
    return planning.of_table(request.user, file, file.name or "")


def present_values(request: PageRequest) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="captions.csv"'}
    response = HttpResponse("\ufeff", "text/csv; charset=utf-8", headers=headers)  # the mark tells Excel
    table.export(request.user, response)
    return response


def correction(request: PageRequest, pk: int) -> HttpResponse:
    actor = request.user
    if request.method == "POST":
        (history.undo if "undo" in request.POST else history.publish)(actor, pk)
        return redirect("library:correction", pk)
    found = history.one(actor, pk)
    page = Paginator(history.of_correction(actor, found), 100).get_page(request.GET.get("page"))
    context = {
        "correction": history.described(actor, [found])[0],
        "page": page,
        "changes": [(change, fields.LABELS[change.field]) for change in page],
    }
    return render(request, "library/correction.html", context)


def picture(request: PageRequest, pk: int) -> HttpResponse:
    actor = request.user
    actor.require(Role.CURATOR)
    image = scope_for(actor).image(pk)
    form = PictureForm(image, request.POST or None)
    if form.is_valid():
        try:
            if plan := form.plan(actor, request.POST.get("restore", "")):
                history.correct(actor, plan)
            return redirect("library:correct" if "restore" in request.POST else "library:image", pk)
        except Invalid as refusal:
            form.add_error(None, str(refusal))
        except Conflict as refusal:
            form.add_error(None, f"{refusal} {_('Save again to replace it with yours.')}")
            form.accept_present_values()
    context = {
        "image": image,
        "form": form,
        "rows": [(field, image.in_its_file(field.name)) for field in form],
        "changes": [(change, fields.LABELS[change.field]) for change in history.of_image(actor, pk)[:100]],
    }
    return render(request, "library/correct.html", context, status=400 if form.errors else 200)
