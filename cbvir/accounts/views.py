from django import forms
from django.conf import settings
from django.contrib.auth import login, password_validation
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from cbvir.accounts import invitations
from cbvir.accounts.models import NAME_LENGTH, Role, User
from cbvir.errors import Conflict, Invalid
from cbvir.pages import PageRequest


class JoinForm(forms.Form):
    name = forms.CharField(
        max_length=NAME_LENGTH, widget=forms.TextInput({"autocomplete": "username", "autofocus": True})
    )
    password = forms.CharField(
        strip=False,
        help_text="At least 8 characters.",
        validators=[password_validation.validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class InviteForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, initial=Role.MEMBER)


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


def people(request: PageRequest) -> HttpResponse:
    request.user.require(Role.ADMIN)
    form = InviteForm(request.POST or None)
    link = invitations.invite(request.user, Role(form.cleaned_data["role"])) if form.is_valid() else None
    page = Paginator(User.objects.order_by("key"), 100).get_page(request.GET.get("page"))
    return render(
        request,
        "accounts/people.html",
        {"form": form, "link": link, "page": page, "only_here": not settings.PUBLIC_URL},
    )
