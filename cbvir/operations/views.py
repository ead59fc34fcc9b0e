from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe

from cbvir.accounts.models import Role
from cbvir.operations import routine, status
from cbvir.pages import PageRequest


def status_page(request: PageRequest) -> HttpResponse:
    request.user.require(Role.ADMIN)
    return render(
        request, "operations/status.html", {"status": status.current(), "backups": routine.made(routine.DAILY)}
    )


@login_not_required
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    given = request.headers.get("Authorization", "")
    if not settings.METRICS_TOKEN or not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        refusal = "Set CBVIR_METRICS_TOKEN, and send it as 'Authorization: Bearer TOKEN'.\n"
        return HttpResponse(refusal, "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    from cbvir.operations.metrics import exposition

    return HttpResponse(exposition(), "text/plain; version=0.0.4; charset=utf-8")
