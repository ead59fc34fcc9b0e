from urllib.parse import urlsplit

import pytest
from django.core.management import call_command
from rest_framework.test import APIClient

from cbvir.accounts.models import User
from cbvir.library.models import Source
from tests.support.rows import add_images, subject_vectors
from tests.support.searching import SESSIONS, ids_of, start


@pytest.fixture
def admin(person, api):
    return api(person("ada", "admin"))


def visible(client):
    return {image["id"] for image in client.get("/api/v1/images/").json()["results"]}


def test_a_role_change_and_a_deactivation_bind_at_once(admin, person, api):
    ann = person("ann")
    own, url = api(ann), f"/api/v1/users/{ann.pk}/"
    admin.patch(url, {"role": "curator"})
    assert own.get("/api/v1/me/").json()["role"] == "curator"
    admin.patch(url, {"is_active": False})
    assert own.get("/api/v1/me/").status_code == 401
    admin.patch(url, {"is_active": True})
    assert own.get("/api/v1/me/").status_code == 200


def test_the_only_admin_stays_one(admin):
    url = f"/api/v1/users/{User.objects.get().pk}/"
    refusals = [admin.patch(url, {"role": "member"}), admin.patch(url, {"is_active": False}), admin.delete(url)]
    assert [response.status_code for response in refusals] == [409] * 3


def test_a_demoted_admins_invitations_stop_working(admin, person, api, client):
    bea = person("bea", "admin")
    link = api(bea).post("/api/v1/invitations/", {"role": "admin"}).json()["link"]
    admin.patch(f"/api/v1/users/{bea.pk}/", {"role": "member"})
    assert client.get(urlsplit(link).path).status_code == 404


def test_a_password_link_sets_a_new_password(admin, person, client):
    link = admin.post(f"/api/v1/users/{person('ann').pk}/password-link/").json()["link"]
    client.post(urlsplit(link).path, {"password": "another password"})
    assert User.objects.get(name="ann").check_password("another password")


def test_people_make_and_revoke_their_own_tokens_only(admin, person, api):
    ann = api(person("ann"))
    secret = ann.post("/api/v1/tokens/", {"label": "export"}).json()["token"]
    script = APIClient(headers={"Authorization": f"Bearer {secret}"})
    token = script.get("/api/v1/tokens/").json()["results"][-1]
    assert (token["label"], secret in str(token)) == ("export", False)
    assert admin.delete(f"/api/v1/tokens/{token['id']}/").status_code == 404
    assert ann.delete(f"/api/v1/tokens/{token['id']}/").status_code == 204
    assert script.get("/api/v1/me/").status_code == 401


def test_a_closed_collection_is_seen_by_its_groups_and_admins_alone(admin, person, api):
    public, secret = add_images(subject_vectors(0, 3)), add_images(subject_vectors(0, 3, 1), source="vault")
    insider = person("ann")
    inside, outside = api(insider), api(person("cat", "curator"))
    earlier = start(outside)
    group = admin.post("/api/v1/groups/", {"name": "Staff", "members": [insider.pk]}).json()
    vault = {"name": "Vault", "groups": [group["id"]], "sources": [Source.objects.get(name="vault").pk]}
    assert admin.post("/api/v1/collections/", vault).json()["is_open"] is False

    assert visible(admin) == visible(inside) == {*public, *secret}
    assert visible(outside) == set(ids_of(start(outside))) == set(public)
    assert set(ids_of(outside.get(f"{SESSIONS}{earlier['id']}/").json())) == set(public)
    assert outside.get(f"/api/v1/images/{secret[0]}/thumbnail/").status_code == 404
    assert outside.post(SESSIONS, {"examples": secret}).status_code == 400

    admin.delete(f"/api/v1/groups/{group['id']}/")
    assert visible(inside) == set(public)


def test_the_command_line_closes_and_opens_a_collection(person, api):
    secret = add_images(subject_vectors(0, 3), source="vault")
    ann, bea = api(person("ann")), api(person("bea"))
    call_command("collection", "group", "Staff", "ANN")
    call_command("collection", "set", "Vault", "--group", "staff", "--source", "vault")
    assert (visible(ann), visible(bea)) == (set(secret), set())
    call_command("collection", "set", "vault", "--open")
    assert visible(bea) == set(secret)


def test_the_pages_close_a_collection_and_manage_a_person(person, api, client):
    add_images(subject_vectors(0, 3), source="vault")
    ann = person("<b>ann</b>")
    client.force_login(person("ada", "admin"), "django.contrib.auth.backends.ModelBackend")
    client.post("/groups/save/", {"name": "<b>Staff</b>"})
    client.post("/collections/save/", {"name": "Vault", "who": "groups", "source": Source.objects.get().pk})
    assert visible(api(ann)) == set()
    assert b"/join/" in client.post(f"/people/{ann.pk}/", {"action": "link"}).content
    for url in ("/collections/", "/people/", f"/people/{ann.pk}/", "/account/"):
        assert b"<b>" not in client.get(url).content
    client.post(f"/people/{ann.pk}/", {"action": "erase"})
    assert not User.objects.filter(name__contains="ann").exists()


def test_settings_are_checked_and_changed_together(admin):
    assert admin.patch("/api/v1/settings/", {"quorum": 2, "fade_days": 0}).status_code == 400
    assert admin.get("/api/v1/settings/").json()["quorum"] == 3
    assert admin.patch("/api/v1/settings/", {"quorum": 2}).json()["quorum"] == 2
