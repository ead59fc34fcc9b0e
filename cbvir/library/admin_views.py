"""The Sources and Problems pages."""

from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from cbvir.accounts import access
from cbvir.accounts.models import Collection, Role
from cbvir.api import LARGEST_ID
from cbvir.errors import Conflict, Invalid
from cbvir.library import problems, progress, reports, rules, sources
from cbvir.library.models import Location, Rule, Source
from cbvir.library.remote import adding
from cbvir.library.views import METER
from cbvir.pages import PageRequest


class ActForm(forms.Form):
    folder = forms.CharField(required=False, max_length=4096)
    treatment = forms.ChoiceField(required=False, choices=Rule.Treatment.choices)
    trust_empty = forms.BooleanField(required=False)
    allowed_hosts = forms.CharField(required=False)
    file = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)


class NewSourceForm(forms.Form):
    folder = forms.CharField(required=False, max_length=4096)
    iiif = forms.CharField(required=False)
    urls = forms.CharField(required=False, strip=False)
    name = forms.CharField(required=False)
    collection = forms.CharField(required=False)
    allowed_hosts = forms.CharField(required=False)


def _cleaned(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise Invalid(" ".join(f"{field}: {errors[0]}" for field, errors in form.errors.items()))
    return form.cleaned_data | {"allowed_hosts": form.cleaned_data["allowed_hosts"].replace(",", " ").split()}


def _add(request: PageRequest) -> Source:
    actor, given = request.user, _cleaned(NewSourceForm(request.POST))
    collection = access.named(Collection, given["collection"]) if given["collection"] else None
    remote = {"name": given["name"], "collection": collection, "allowed_hosts": given["allowed_hosts"]}
    if "iiif" in request.POST:
        return adding.add_iiif(actor, given["iiif"], **remote)
    if "urls" in request.POST:
        return adding.add_urls(actor, pictures=adding.pictures_in_lines(given["urls"].splitlines()), **remote)
    return sources.add_folder(actor, given["folder"], collection)


def source_list(request: PageRequest) -> HttpResponse:
    request.user.require(Role.ADMIN)
    fault = ""
    if request.method == "POST":
        try:
            messages.success(request, _("%s is being scanned.") % _add(request).name)
            return redirect("library:sources")
        except (Invalid, Conflict) as refusal:  # the form keeps what was typed
            fault = str(refusal)
    skipped = defaultdict(list)
    by_type = Location.objects.exclude(skipped="").values_list("source", "skipped").annotate(count=Count("pk"))
    for pk, kind, count in by_type.order_by("skipped"):
        skipped[pk].append(f"{count:,} {kind}")
    context = {
        "sources": [(source, skipped[source.pk]) for source in reports.counted_sources()],
        "collections": Collection.objects.order_by("pk"),
        "treatments": Rule.Treatment.choices,
        "progress": METER.read(),
        "notices": progress.notices(),
        "fault": fault,
        "typed": request.POST.dict(),
    }
    return render(request, "library/sources.html", context, status=400 if fault else 200)


@require_POST
def act(request: PageRequest, pk: int, name: str) -> HttpResponse:
    actor = request.user
    actor.require(Role.ADMIN)
    source = get_object_or_404(Source, pk=pk)
    given = _cleaned(ActForm(request.POST))
    match name:
        case "rescan":
            sources.rescan(actor, source, trust_empty=given["trust_empty"])
            messages.success(request, _("%s is being scanned.") % source.name)
        case "rule":
            rules.treat(
                actor, source, given["folder"], Rule.Treatment(given["treatment"]) if given["treatment"] else None
            )
        case "move":
            sources.relocate(actor, source, given["folder"])
            messages.success(
                request, _("%(name)s is now read from %(root)s.") % {"name": source.name, "root": source.root}
            )
        case "hosts":
            adding.allow_hosts(actor, source, given["allowed_hosts"])
            messages.success(request, _("Saved. Files that were refused can be retried on the Problems page."))
        case "purge":
            messages.success(request, _("Missing pictures forgotten: %d.") % problems.purge(actor, source))
        case "retry":
            messages.success(request, _("Files to be read again: %d.") % problems.retry(actor, source, given["file"]))
            return redirect("library:problems")
    return redirect("library:sources")


def problem_list(request: PageRequest) -> HttpResponse:
    request.user.require(Role.ADMIN)
    files = problems.failed_files()
    context = {
        "page": Paginator(files.select_related("source"), 100).get_page(request.GET.get("page")),
        "troubled": Source.objects.filter(pk__in=files.order_by().values("source")).order_by("name"),
        "away": Source.objects.exclude(notices=[]).order_by("name"),
        "skipped": sorted(problems.skipped_by_type(Location.objects.all()).items()),
    }
    return render(request, "library/problems.html", context)
