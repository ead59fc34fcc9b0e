import csv
import io
import zipfile
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.utils import timezone
from PIL import ExifTags
from PIL import Image as Pillow

from cbvir import preferences
from cbvir.accounts import people
from cbvir.accounts.models import OPERATOR
from cbvir.library.models import Image
from cbvir.models import Event
from feedback.models import Mark
from feedback.shortlists import keeping
from feedback.shortlists.models import Entry, Link, SavedSearch, Shortlist
from tests.library import shelves
from tests.support.rows import add_images, add_subjects, subject_vectors
from tests.support.searching import answer, ids_of, start

LISTS = "/api/v1/shortlists/"


def keep(client, images, name="Brief", **more):
    response = client.post(LISTS, {"name": name, "images": images} | more)
    assert response.status_code in (200, 201), response.json()
    return f"{LISTS}{response.json()['id']}/"


def share(client, url, **options):
    return urlsplit(client.post(f"{url}links/", options).json()["url"]).path


def held(client, url):
    return [image["id"] for image in client.get(f"{url}images/").json()["results"]]


def unzipped(response):
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    files = {name: archive.read(name) for name in archive.namelist()}
    return files, list(csv.DictReader(io.StringIO(files.pop("credits.csv").decode("utf-8-sig"), newline="")))


@pytest.fixture
def ann(person):
    return person("ann")


def test_a_shortlist_keeps_its_order_and_a_repeated_request_changes_nothing(ann, api):
    a, b, c = add_images(subject_vectors(0, 3))
    url = keep(client := api(ann), [c, a, c])
    assert keep(client, [a, b]) == url
    assert held(client, url) == [c, a, b]
    assert [client.delete(f"{url}images/{a}/").json()["size"] for _ in range(2)] == [2, 2]
    assert client.patch(keep(client, [], "Other"), {"name": "Brief"}).status_code == 409
    assert client.delete(url).status_code == 204
    assert [one["name"] for one in client.get(LISTS).json()["results"]] == ["Other"]


def test_a_refused_addition_writes_nothing(ann, api, hide, monkeypatch):
    seen, (secret,) = add_images(subject_vectors(0, 3)), add_images(subject_vectors(1, 1), source="secret")
    hide("secret")
    monkeypatch.setattr(keeping, "MOST_IMAGES", 2)
    for body in ({"images": [seen[0], secret]}, {"images": seen}, {"name": "a\x07"}, {"session": 99}):
        assert api(ann).post(LISTS, {"name": "Brief"} | body).status_code in (400, 404)
    assert not Shortlist.objects.exists()


def test_not_even_an_admin_reaches_another_persons_shortlist(ann, person, api, visit):
    (image,) = add_images(subject_vectors(0, 1))
    share(api(ann), url := keep(api(ann), [image]))
    other = api(admin := person("root", "admin"))
    answers = [other.get(url + part) for part in ("", "images/", "download/", "links/")]
    answers += [other.post(url + part, {}) for part in ("images/", "links/")]
    answers += [other.delete(url + part) for part in ("", f"images/{image}/", f"links/{Link.objects.get().pk}/")]
    answers += [other.patch(url, {"name": "Mine"}), visit(admin).get(url.removeprefix("/api/v1"))]
    assert {response.status_code for response in answers} == {404}
    assert other.get(LISTS).json()["count"] == 0


def test_the_zip_holds_the_originals_and_a_row_of_credits_for_each(ann, api, visit, tmp_path):
    folder = shelves.fill(tmp_path / "photos", "a/x.jpg", "b/X.jpg", "gone.jpg")
    shelves.ingest(folder)
    ids = [shelves.ids()[path] for path in ("a/x.jpg", "b/X.jpg", "gone.jpg")]
    Image.objects.filter(pk=ids[0]).update(credit="=Agency", rights="© Zoë")
    (folder / "gone.jpg").unlink()

    response = api(ann).get(keep(api(ann), ids) + "download/")
    assert response.streaming
    files, rows = unzipped(response)
    assert files == {"x.jpg": (folder / "a/x.jpg").read_bytes(), "X (2).jpg": (folder / "b/X.jpg").read_bytes()}
    assert [(row["file"], row["credit"], row["rights"], bool(row["note"])) for row in rows] == [
        ("x.jpg", "'=Agency", "© Zoë", False),
        ("X (2).jpg", "", "", False),
        ("", "", "", True),
    ]
    assert unzipped(visit(ann).post("/shortlists/selection.zip", {"image": ids})) == (files, rows)


def test_nothing_behind_a_link_holds_a_position_or_a_folder(ann, api, tmp_path):
    exif = Pillow.Exif()
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (51.0, 30.0, 0.0), 3: "E", 4: (7.0, 15.0, 0.0)}
    xmp = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><!-- GPSLatitude --></x:xmpmeta>'
    original = shelves.photo(0, exif=exif, xmp=xmp, comment=b"GPSLatitude")
    shelves.ingest(shelves.put(tmp_path / "photos/hideout/a.jpg", original).parents[1])
    image = Image.objects.get()
    assert (image.latitude, image.longitude) == (51.5, 7.25)

    link, guest = share(api(ann), keep(api(ann), [image.pk])), Client()
    files, rows = unzipped(guest.get(f"{link}download/"))
    for jpeg in (files["a.jpg"], *(guest.get(f"{link}{image.pk}/{size}/").getvalue() for size in ("small", "large"))):
        assert [marker for marker, _ in Pillow.open(io.BytesIO(jpeg)).applist] == ["APP0"]
    text = guest.get(link).text + guest.get(f"{link}{image.pk}/").text + str(rows)
    assert "a.jpg" in text
    assert not any(word in text for word in ("51.5", "7.25", "hideout"))
    assert link.split("/")[2] not in str([*Link.objects.values(), *Event.objects.values()])


def test_a_link_shows_only_what_its_maker_may_still_see(ann, api, hide):
    (shown, elsewhere), (secret,) = add_images(subject_vectors(0, 2)), add_images(subject_vectors(1, 1), source="s")
    link, guest = share(api(ann), url := keep(api(ann), [secret, shown])), Client()
    assert guest.get(f"{link}{secret}/small/").status_code == 200
    hide("s")
    for part in ("", "small/", "large/"):
        assert [guest.get(f"{link}{pk}/{part}").status_code for pk in (secret, elsewhere)] == [404, 404]
    assert [image.pk for image in guest.get(link).context["page"]] == [shown] == held(api(ann), url)
    assert list(unzipped(guest.get(f"{link}download/"))[0]) == [f"{shown}.jpg"]
    assert (api(ann).get(url).json()["size"], api(ann).get(url).json()["cover"]) == (1, shown)


ENDINGS = {
    "revoked": lambda ann, client, url: client.delete(f"{url}links/{Link.objects.get().pk}/"),
    "expired": lambda ann, client, url: Link.objects.update(expires=timezone.now()),
    "shortlist deleted": lambda ann, client, url: client.delete(url),
    "maker deactivated": lambda ann, client, url: people.change(OPERATOR, ann, is_active=False),
    "maker now a viewer": lambda ann, client, url: people.change(OPERATOR, ann, role="viewer"),
    "sharing turned off": lambda ann, client, url: preferences.change(OPERATOR, {"share_days": 0}),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_address_of_a_link_ends_with_it(ann, api, ending):
    (image,) = add_images(subject_vectors(0, 1))
    link = share(client := api(ann), url := keep(client, [image]))
    addresses = [link + part for part in ("", "download/", f"{image}/", f"{image}/small/", f"{image}/large/")]
    assert {Client().get(address).status_code for address in addresses} == {200}
    ENDINGS[ending](ann, client, url)
    assert {Client().get(address).status_code for address in addresses} == {404}


def test_a_links_terms_are_kept(ann, person, api):
    url = keep(client := api(ann), add_images(subject_vectors(0, 1)))
    assert [client.post(f"{url}links/", {"days": days}).status_code for days in (0, 91, 10**30)] == [400] * 3
    assert Client().get(share(client, url, days=3, allows_download=False) + "download/").status_code == 403
    assert abs(Link.objects.get().expires - timezone.now() - timedelta(3)) < timedelta(minutes=5)
    viewer = api(person("vic", "viewer"))
    assert viewer.post(keep(viewer, []) + "links/", {}).status_code == 403


def test_shortlisting_steers_the_search_and_leaves_no_mark(ann, api):
    subjects, client = add_subjects(), api(ann)
    state = start(client, page_size=12)
    wanted = max(subjects, key=lambda subject: len(set(subject) & set(ids_of(state))))
    picked = [image for image in ids_of(state) if image in wanted]
    keep(client, picked, session=state["id"])

    following = answer(client, state, {})
    assert set(ids_of(following)) <= set(wanted) - set(picked)
    assert set(Mark.objects.values_list("image", "value")) == {(i, "seen") for i in ids_of(state) if i not in picked}


def test_an_erased_person_leaves_no_shortlist_link_or_saved_search(ann, api):
    images, client = add_images(subject_vectors(0, 2)), api(ann)
    share(client, keep(client, images))
    client.post("/api/v1/saved-searches/", {"session": start(client)["id"], "name": "Mine"})
    assert SavedSearch.objects.exists()
    people.erase(OPERATOR, ann)
    assert [model.objects.count() for model in (Shortlist, Entry, Link, SavedSearch)] == [0, 0, 0, 0]
    assert not any(Event.objects.filter(action__startswith="shortlist").values_list("data", flat=True))
