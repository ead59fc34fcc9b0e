"""The pages at which people look after their own account."""

from django import forms
from django.contrib import messages
from django.contrib.auth import login, password_validation, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache

from cbvir.accounts import invitations, tokens
from cbvir.accounts.models import NAME_LENGTH
from cbvir.errors import Conflict, Invalid
from cbvir.pages import PageRequest, number_from


class JoinForm(forms.Form):
    name = forms.CharField(
        max_length=NAME_LENGTH, widget=forms.TextInput({"autocomplete": "username", "autofocus": True})
    )
    password = forms.CharField(
        strip=False,
        help_text=gettext_lazy("At least 8 characters."),
        validators=[password_validation.validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.find(secret)
    form = JoinForm(request.POST or None, initial={"name": invitation.user.name} if invitation.user else {})
    form.fields["name"].disabled = bool(invitation.user)
    if form.is_valid():
        try:
            user = invitations.accept(secret, **form.cleaned_data)
        except (Invalid, Conflict) as refusal:
            form.add_error("name", str(refusal))
        else:
            login(request, user, "django.contrib.auth.backends.ModelBackend")
            return redirect("/")
    return render(request, "accounts/join.html", {"form": form, "invitation": invitation})


@never_cache
def account(request: PageRequest) -> HttpResponse:
    action, secret = request.POST.get("action"), None
    form = PasswordChangeForm(request.user, request.POST if action == "password" else None)
    form.fields["old_password"].widget.attrs.pop("autofocus")
    form.fields["new_password1"].help_text, form.fields["new_password2"].help_text = _("At least 8 characters."), ""
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, _("Your password is changed, and your other browsers are logged out."))
        return redirect("accounts:account")
    if action == "revoke":
        tokens.revoke(request.user, number_from(request.POST, "token"))
        return redirect("accounts:account")
    if action == "token":
        secret = tokens.issue(request.user, request.user, request.POST.get("label", ""))
    context = {"form": form, "secret": secret, "tokens": request.user.tokens.order_by("-pk")}
    return render(request, "accounts/account.html", context)
