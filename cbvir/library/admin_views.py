"""The Sources and Problems pages."""

from collections import defaultdict

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cbvir.accounts.models import Role
from cbvir.api import LARGEST_ID
from cbvir.errors import Invalid
from cbvir.library import problems, rules, sources
from cbvir.library.models import Image, Location, Rule, Source
from cbvir.library.views import METER
from cbvir.pages import PageRequest


class ActForm(forms.Form):
    folder = forms.CharField(required=False, max_length=4096)
    treatment = forms.ChoiceField(required=False, choices=Rule.Treatment.choices)
    trust_empty = forms.BooleanField(required=False)
    file = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)


def source_list(request: PageRequest) -> HttpResponse:
    request.user.require(Role.ADMIN)
    if request.method == "POST":
        source = sources.add_folder(request.user, request.POST.get("folder", "").strip())
        messages.success(request, f"{source.root} is being scanned.")
        return redirect("library:sources")
    skipped = defaultdict(list)
    by_type = Location.objects.exclude(skipped="").values_list("source", "skipped").annotate(count=Count("pk"))
    for pk, kind, count in by_type.order_by("skipped"):
        skipped[pk].append(f"{count:,} {kind}")
    counted = Source.objects.prefetch_related("rules").annotate(
        present=Count("locations", Q(locations__image__state=Image.State.PRESENT)),
        missing=Count("locations", Q(locations__image__state=Image.State.MISSING)),
        failed=Count("locations", Q(locations__problem__gt="", locations__presence__lt=Location.Presence.GONE)),
    )
    rows = [(source, skipped[source.pk]) for source in counted.order_by("name")]
    context = {"sources": rows, "treatments": Rule.Treatment.choices, "progress": METER.read()}
    return render(request, "library/sources.html", context)


@require_POST
def act(request: PageRequest, pk: int, name: str) -> HttpResponse:
    actor, form = request.user, ActForm(request.POST)
    actor.require(Role.ADMIN)
    source = get_object_or_404(Source, pk=pk)
    if not form.is_valid():
        raise Invalid(" ".join(f"{field}: {errors[0]}" for field, errors in form.errors.items()))
    given = form.cleaned_data
    match name:
        case "rescan":
            sources.rescan(actor, source, trust_empty=given["trust_empty"])
            messages.success(request, f"{source.name} is being scanned.")
        case "rule":
            rules.treat(
                actor, source, given["folder"], Rule.Treatment(given["treatment"]) if given["treatment"] else None
            )
        case "move":
            sources.relocate(actor, source, given["folder"])
            messages.success(request, f"{source.name} is now read from {source.root}.")
        case "purge":
            messages.success(request, f"Missing pictures forgotten: {problems.purge(actor, source):,}.")
        case "retry":
            messages.success(request, f"Files to be read again: {problems.retry(actor, source, given['file']):,}.")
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
