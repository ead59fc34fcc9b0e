from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.utils import timezone
from rest_framework.test import APIClient

from cbvir import address
from cbvir.accounts import invitations, tokens
from cbvir.accounts.models import OPERATOR, Invitation, Role, Token, User
from cbvir.errors import Conflict, Forbidden, Invalid

PASSWORD = "a long password"


def join(link, name="Ann", password=PASSWORD, client=None):
    return (client or Client()).post(urlsplit(link).path, {"name": name, "password": password})


def test_the_first_admin_chooses_a_name_and_is_logged_in(library, client):
    link = invitations.first_admin_link()
    assert join(link, client=client).status_code == 302
    assert client.get("/people/").status_code == 200
    assert join(link, "Bea").status_code == 404
    assert invitations.first_admin_link() is None


def test_a_new_start_cancels_the_earlier_first_admin_link(library):
    earlier, _ = invitations.first_admin_link(), invitations.first_admin_link()
    assert join(earlier).status_code == 404


def test_an_invitation_gives_its_role_once_and_expires(library):
    link, late = invitations.invite(OPERATOR, Role.CURATOR), invitations.invite(OPERATOR, Role.ADMIN)
    Invitation.objects.filter(role=Role.ADMIN).update(expires=timezone.now() - timedelta(seconds=1))
    assert [join(link).status_code, join(link, "Bea").status_code, join(late, "Cy").status_code] == [302, 404, 404]
    assert list(User.objects.values_list("name", "role")) == [("Ann", "curator")]


@pytest.mark.parametrize(
    ("name", "password"), [("ANN", PASSWORD), ("Bea", "password"), ("Bea", "short"), (" ", PASSWORD)]
)
def test_a_refused_form_leaves_the_link_working(person, name, password):
    person("ann")
    link = invitations.invite(OPERATOR, Role.MEMBER)
    assert join(link, name, password).status_code == 200
    assert join(link, "Bea").status_code == 302


def test_only_an_admin_invites(person):
    with pytest.raises(Forbidden):
        invitations.invite(person("cat", "curator"), Role.ADMIN)


def test_names_that_differ_in_case_or_spacing_are_one_person(person, client):
    join(invitations.password_link(OPERATOR, person("Ann Lee")))
    with pytest.raises(Conflict):
        person("ann  lee")
    assert client.post("/login/", {"username": "ANN LEE", "password": PASSWORD}).status_code == 302


def test_somebody_added_by_command_has_no_password(person, client):
    person("ann")
    for password in ("", "ann", "password"):
        assert client.post("/login/", {"username": "ann", "password": password}).status_code == 200


def test_repeated_failures_lock_a_name_however_it_is_spelt(person, client):
    join(invitations.password_link(OPERATOR, person("ann")))
    for name in ("ann", "ANN") * 5:
        client.post("/login/", {"username": name, "password": "wrong"})
    assert client.post("/login/", {"username": "Ann", "password": PASSWORD}).status_code == 429


def test_a_token_is_stored_as_a_hash_and_stops_with_its_owner(person):
    secret = tokens.issue(OPERATOR, person("ann"))
    client = APIClient(headers={"Authorization": f"Bearer {secret}"})
    assert secret not in str(Token.objects.values().get())
    assert client.get("/api/v1/images/").status_code == 200
    User.objects.update(is_active=False)
    assert client.get("/api/v1/images/").status_code == 401


def test_anonymous_calls_are_throttled_and_the_health_check_is_not(library, client):
    assert [client.get("/api/v1/images/").status_code for _ in range(121)][-2:] == [401, 429]
    assert client.get("/healthz", headers={"Host": "monitor.example"}).status_code == 200


def test_a_public_url_allows_its_host_and_origin():
    chosen = address.settings_for("HTTPS://Pictures.Example:443/")
    assert "pictures.example" in chosen["ALLOWED_HOSTS"]
    assert (chosen["CSRF_TRUSTED_ORIGINS"], chosen["SESSION_COOKIE_SECURE"]) == (["https://pictures.example"], True)


@pytest.mark.parametrize("url", ["pictures.example", "ftp://x", "http://x/photos", "http://x:port", "http://a@x"])
def test_a_public_url_that_cannot_work_is_refused(url):
    with pytest.raises(Invalid, match="must look like"):
        address.settings_for(url)
