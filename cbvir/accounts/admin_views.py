"""The pages at which admins manage people, groups and collections."""

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cbvir.accounts import access, invitations, people
from cbvir.accounts.models import Collection, Group, Role
from cbvir.errors import Invalid
from cbvir.library.models import Source
from cbvir.pages import PageRequest, number_from, numbers_from


@never_cache
def everybody(request: PageRequest) -> HttpResponse:
    request.user.require(Role.ADMIN)
    link = invitations.invite(request.user, _role(request)) if request.POST else None
    page = Paginator(people.everybody(), 100).get_page(request.GET.get("page"))
    context = {"roles": Role.choices, "link": link, "page": page, "only_here": not settings.PUBLIC_URL}
    return render(request, "accounts/people.html", context)


@never_cache
def person(request: PageRequest, user_id: int) -> HttpResponse:
    request.user.require(Role.ADMIN)
    user, link = people.numbered(user_id), None
    match request.POST.get("action"):
        case "role":
            user = people.change(request.user, user, role=_role(request))
            messages.success(request, _("The role is changed."))
        case "activate" | "deactivate" as action:
            user = people.change(request.user, user, is_active=action == "activate")
        case "link":
            link = invitations.password_link(request.user, user)
        case "erase":
            people.erase(request.user, user)
            messages.success(request, _("The person is erased. The categories that they helped make stay."))
            return redirect("accounts:people")
    context = {"person": user, "roles": Role.choices, "link": link, "only_here": not settings.PUBLIC_URL}
    return render(request, "accounts/person.html", context)


def collections(request: PageRequest) -> HttpResponse:
    request.user.require(Role.ADMIN)
    context = {
        "collections": [*Collection.objects.prefetch_related("groups", "sources").order_by("pk"), None],
        "groups": [*Group.objects.prefetch_related("members").order_by("name"), None],
        "sources": Source.objects.order_by("name"),
        "people": people.everybody(),
    }
    return render(request, "accounts/collections.html", context)


@require_POST
def save_collection(request: PageRequest) -> HttpResponse:
    request.user.require(Role.ADMIN)
    form, pk = request.POST, number_from(request.POST, "id", 0)
    collection = access.numbered(Collection, pk) if pk else Collection()
    if "remove" in form and pk:
        access.remove(request.user, collection)
    else:
        groups, sources = numbers_from(form, "group"), numbers_from(form, "source")
        is_open = form.get("who") == "everybody"
        if is_open and groups:
            raise Invalid(
                _("You chose both everybody and some groups. Choose “Only admins and these groups”, or no group.")
            )
        name = form.get("name", "")
        access.save_collection(request.user, collection, name=name, is_open=is_open, groups=groups, sources=sources)
    return redirect("accounts:collections")


@require_POST
def save_group(request: PageRequest) -> HttpResponse:
    request.user.require(Role.ADMIN)
    form, pk = request.POST, number_from(request.POST, "id", 0)
    group = access.numbered(Group, pk) if pk else Group()
    if "remove" in form and pk:
        access.remove(request.user, group)
    else:
        access.save_group(request.user, group, name=form.get("name", ""), members=numbers_from(form, "member"))
    return redirect("accounts:collections")


def _role(request: PageRequest) -> Role:
    if request.POST.get("role") not in Role.values:
        raise Invalid("The role must be one of: {names}.", names=", ".join(Role.values))
    return Role(str(request.POST["role"]))
