from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from cbvir import preferences
from cbvir.accounts.models import Role
from cbvir.pages import PageRequest


def library_settings(request: PageRequest) -> HttpResponse:
    request.user.require(Role.ADMIN)
    form = forms.Form(request.POST or None, initial=preferences.current())
    form.fields.update(preferences.FIELDS)
    if form.is_valid():
        preferences.change(request.user, form.cleaned_data)
        messages.success(request, _("Settings saved."))
        return redirect("settings")
    return render(request, "cbvir/settings.html", {"form": form})
