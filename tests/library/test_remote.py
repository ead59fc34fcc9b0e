"""Lists of URLs and IIIF. Only servers that a test has started are ever called."""

import json
import time
from datetime import timedelta
from ipaddress import ip_address

import pytest
from django.core.management import call_command
from django.utils import timezone
from django.utils.http import http_date

from cbvir import preferences
from cbvir.accounts.models import OPERATOR
from cbvir.children import Children
from cbvir.errors import Invalid
from cbvir.library import problems, sources, terminal, thumbnails
from cbvir.library.ingest import fetching
from cbvir.library.models import Host, Image, Location, Remote, Source
from cbvir.library.remote import adding, downloads, iiif, spool, web
from cbvir.library.scope import scope_for
from tests.library.servers import collection, manifest, serving
from tests.library.shelves import ids, image_at, indexed, photo
from tests.support.searching import SESSIONS, ids_of, start
from tests.support.site import eventually


@pytest.fixture
def server(library, monkeypatch):
    preferences.change(OPERATOR, {"remote_requests_per_second": 1000})
    monkeypatch.setattr(fetching, "RETRY_SECONDS", (0,))
    with serving() as server:
        server.pages |= {f"/{number}.jpg": photo(number) for number in range(4)}
        yield server


def add_urls(server, *paths):
    pictures = adding.pictures_in_lines(server.url + path for path in paths)
    return indexed(lambda: adding.add_urls(OPERATOR, "list", pictures, allowed_hosts=[server.host]))


def add_iiif(server, path="/top"):
    return indexed(lambda: adding.add_iiif(OPERATOR, server.url + path, allowed_hosts=[server.host]))


def download(server, path, children=downloads.IN_TIME, **options):
    return downloads.download(server.url + path, [server.host], children, **options)


def test_each_picture_is_fetched_once_and_search_outlives_its_server(server, person, api, monkeypatch):
    monkeypatch.setattr(spool, "MOST_FILES", 2)
    server.pages |= {"/moved?key=secret": (302, {"Location": "/2.jpg"}), "/page": b"<html>", "/broken": (500, {})}
    report = add_urls(server, "/0.jpg", "/1.jpg", "/1.jpg", "/moved?key=secret", "/page", "/lost", "/broken")
    reasons = {problem["path"].partition("/")[2]: problem["reason"] for problem in report["problems"]}
    assert set(ids()) == {"127.0.0.1/0.jpg", "127.0.0.1/1.jpg", "127.0.0.1/moved"}
    assert ("not a picture" in reasons["page"], "404" in reasons["lost"], "500" in reasons["broken"]) == (1, 1, 1)
    assert [server.asked.count(path) for path in ("/0.jpg", "/1.jpg", "/lost", "/broken")] == [1, 1, 1, 2]
    assert spool.held() == set()

    ann, first = api(person("ann")), ids()["127.0.0.1/0.jpg"]
    assert ann.get(f"/api/v1/images/{first}/original/").getvalue() == photo(0)
    thumbnails.discard(image_at("127.0.0.1/1.jpg"))
    terminal.finish_indexing()
    assert image_at("127.0.0.1/1.jpg").picture
    server.pages["/0.jpg"] = (503, {})
    answers = [ann.get(f"/api/v1/images/{first}/{name}/").status_code for name in ("thumbnail", "preview", "original")]
    assert answers == [200, 200, 503]
    assert len(ids_of(start(ann, examples=[first]))) == 2

    server.pages["/lost"] = photo(3)
    problems.retry(OPERATOR, Source.objects.get())
    assert add_urls(server, "/1.jpg")["added"] == 1


@pytest.mark.parametrize("link", ["preview", "original"])
def test_a_change_at_a_url_is_taken_up_once_somebody_meets_it(server, person, api, link):
    add_urls(server, "/0.jpg", "/1.jpg")
    before, ann = ids(), api(person("ann"))
    server.pages |= {"/0.jpg": photo(0, quality=95), "/1.jpg": photo(2)}
    for image in before.values():
        ann.get(f"/api/v1/images/{image}/{link}/")
    terminal.finish_indexing()
    now, resaved, replaced = ids(), "127.0.0.1/0.jpg", "127.0.0.1/1.jpg"
    assert (now[resaved], ids("missing")) == (before[resaved], {replaced: before[replaced]})
    for path, image in now.items():
        assert ann.get(f"/api/v1/images/{image}/original/").getvalue() == server.pages[path.removeprefix("127.0.0.1")]


def test_a_table_of_urls_brings_its_captions_into_a_private_collection(server, vault, person, tmp_path):
    (file := tmp_path / "urls.csv").write_text(f"URL;Caption;Date\n{server.url}/0.jpg;<Fish> & chips;4 May 1923\n")
    call_command("sources", "add-urls", "Loans", str(file), "--collection", "Vault", "--allow-host", server.host)
    assert Image.objects.values_list("caption", "taken").get() == ("<Fish> & chips", "1923-05-04T00:00:00")
    assert not scope_for(person("cat", "curator")).images().exists()


DETAILS = {
    2: {
        "description": [
            {"@language": "fr", "@value": "Cartes"},
            {"@language": "en", "@value": "<p>Old &amp; rare</p>"},
        ],
        "attribution": "City Archive",
        "license": "CC0",
        "metadata": [{"label": "Shelfmark", "value": "MS 7"}],
    },
    3: {
        "summary": {"fr": ["Cartes"], "en-GB": ["<p>Old &amp; rare</p>"]},
        "requiredStatement": {"label": {"en": ["Credit"]}, "value": {"en": ["City Archive"]}},
        "rights": "CC0",
        "metadata": [{"label": {"en": ["Shelfmark"]}, "value": {"none": ["MS 7"]}}],
    },
}


@pytest.mark.parametrize("version", [2, 3])
def test_nested_collections_go_in_with_their_details(server, version):
    url = server.url
    server.pages |= {
        "/top": collection(version, "Archive", [f"{url}/atlas", f"{url}/inner"]),
        "/inner": collection(version, "Inner", [f"{url}/top", f"{url}/letter"]),
        "/atlas": manifest(version, "Atlas 1/2", {"1r": f"{url}/0.jpg", "1v": f"{url}/1.jpg"}, **DETAILS[version]),
        "/letter": manifest(version, "Letter", {"front": f"{url}/2.jpg"}),
    }
    assert add_iiif(server) == {"added": 3}
    assert set(ids()) == {"Atlas 1-2/1r.jpg", "Atlas 1-2/1v.jpg", "Letter/front.jpg"}
    image = image_at("Atlas 1-2/1v.jpg")
    details = (image.location.source.name, image.title, image.caption, image.credit, image.rights, image.reference)
    assert details == ("Archive", "Atlas 1/2, 1v", "Old & rare", "City Archive", "CC0", "MS 7")


def test_a_rescan_follows_the_manifest_but_not_an_outage(server):
    pages = {"a": f"{server.url}/0.jpg", "b": f"{server.url}/1.jpg"}
    server.pages["/top"] = manifest(3, "Atlas", pages)
    add_iiif(server)
    before = ids()
    for trouble in [(503, {}), b"<html>", manifest(3, "Atlas", {})]:
        server.pages["/top"] = trouble
        assert (set(add_iiif(server)), ids()) == ({"problems"}, before)

    server.pages |= {"/top": manifest(3, "Maps", pages), "/0.jpg": (503, {})}
    assert (add_iiif(server)["updated"], ids()) == (1, before)
    server.pages |= {"/top": manifest(3, "Maps", {"a": pages["a"]}), "/0.jpg": photo(0)}
    problems.retry(OPERATOR, Source.objects.get())
    assert add_iiif(server) == {"updated": 1, "missing": 1}
    assert (ids(), image_at("a.jpg").title) == ({"a.jpg": before["a.jpg"]}, "Maps")

    for hours, is_due in [(2, False), (25, True)]:
        Remote.objects.update(listed=timezone.now() - timedelta(hours=hours))
        sources.rescan_overdue()
        assert Remote.objects.get().is_due == is_due


@pytest.mark.parametrize(
    ("service", "expected"),
    [
        ({"@id": "s/", "profile": ["http://iiif.io/api/image/2/level2.json", {}]}, "s/full/1024,/0/default.jpg"),
        ([{"id": "s", "type": "ImageService3", "profile": "level1"}], "s/full/1024,/0/default.jpg"),
        ([{"id": "s", "profile": "level1", "width": 900, "height": 700}], "whole"),
        ([{"id": "s", "profile": "level0"}], "whole"),
        ([{"id": "s", "profile": "level2", "maxWidth": 1000}], "s/full/500,/0/default.jpg"),
        ([{"id": "s", "profile": "level2", "maxWidth": 600, "maxHeight": 3000}], "s/full/600,/0/default.jpg"),
        ({"@id": "s", "profile": ["level1", {"maxArea": 80_000}]}, "s/full/200,/0/default.jpg"),
    ],
)
def test_a_large_picture_is_asked_for_at_the_size_of_a_preview(service, expected):
    choice = {"type": "Choice", "items": [{"id": "whole", "type": "Image", "service": service}, {"id": "x-ray"}]}
    bodies = [{"body": choice}, {"body": {"id": "film", "type": "Video"}}]
    document = {"type": "Manifest", "items": [{"width": 4000, "height": 8000, "items": [{"items": bodies}]}, None, 7]}
    assert [picture.url for picture in iiif.read(json.dumps(document).encode()).pictures] == [expected]


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ({"de": ["Brief"], "none": ["MS 7"]}, "MS 7"),
        ([{"@language": "de", "@value": "Brief"}, "MS 7"], "MS 7"),
        ({"none": ["MS 7"], "EN": ["Letter"]}, "Letter"),
        ({"de": ["Brief"], "fr": ["Lettre"]}, "Brief"),
        ("Letter to <unknown>", "Letter to <unknown>"),
        ("Letter<br>of <em>May</em>", "Letter of May"),
    ],
)
def test_a_text_is_chosen_by_its_language_and_loses_only_its_markup(label, expected):
    assert iiif.read(json.dumps({"type": "Manifest", "label": label}).encode()).label == expected


def test_a_choice_may_start_with_nothing_and_a_picture_may_have_rights_of_its_own():
    choice = {"@type": "oa:Choice", "default": "rdf:nil", "item": [{"@id": "flap", "license": "Reserved"}]}
    canvases = [{"images": [{"resource": choice}]}]
    document = {"@type": "sc:Manifest", "license": "CC0", "sequences": [{"canvases": canvases}]}
    assert iiif.read(json.dumps(document).encode()).pictures == [iiif.Picture("flap", "1", {"rights": "Reserved"})]


PRIVATE = (
    "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.9 192.168.1.1 169.254.0.7 100.64.0.1 224.0.0.1 255.255.255.255 :: ::1 "
    "fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:10.1.2.3 ::10.1.2.3 2002:a01:203:: 64:ff9b::10.1.2.3"
)


def test_which_addresses_are_public():
    """Arithmetic only: nothing is looked up or called."""
    public = ["93.184.215.14", "2606:2800::1", "64:ff9b::93.184.215.14"]
    assert [text for text in [*PRIVATE.split(), *public] if web.is_public(ip_address(text))] == public
    url, mixed = web.parsed("https://Images.example/a"), ["93.184.215.14", "10.1.2.3"]
    for allowed in ([], ["images.example:8182"], ["example"]):
        with pytest.raises(web.Failed, match="private or local"):
            web.check_addresses(url, mixed, allowed)
    for allowed in (["images.example"], ["images.example:443"]):
        web.check_addresses(url, mixed, allowed)


def test_a_local_server_is_not_called_unless_it_is_allowed(server):
    with serving() as other:
        server.pages["/away"] = (302, {"Location": f"{other.url}/0.jpg"})
        server.pages["/top"] = manifest(2, "Atlas", {"a": f"{other.url}/0.jpg"})
        for host in ("127.0.0.1", "localhost", "2130706433"):
            with pytest.raises(Invalid, match="private or local"):
                adding.add_iiif(OPERATOR, f"http://{host}:{other.server_port}/top")
        assert "private or local" in add_urls(server, "/away")["problems"][0]["reason"]
        assert "private or local" in add_iiif(server)["problems"][0]["reason"]
        assert other.connections == 0

        other.pages["/0.jpg"] = photo(0)
        call_command("sources", "allow-hosts", "list", server.host, other.host)
        call_command("sources", "retry", "list")
        assert set(ids()) == {"127.0.0.1/away"}


def test_a_name_reaches_its_server_as_the_host(server):
    server.pages["/host"] = lambda request: request.headers["Host"].encode()
    host = f"localhost:{server.server_port}"
    assert downloads.download(f"http://{host}/host", [host], downloads.IN_TIME) == host.encode()


@pytest.mark.parametrize("text", ["file:///a.jpg", "a.jpg", "http://", "http://a:b@c.example/", "http://c.example:x/"])
def test_a_line_that_is_no_web_address_is_refused_with_its_number(text):
    with pytest.raises(Invalid, match="Line 3: "):
        adding.pictures_in_lines(["# mine", "", text])


def test_size_time_and_redirects_are_limited(server):
    def endless(request, pause):
        request.begin(200, {})
        while True:
            request.wfile.write(b"x" * 100)
            time.sleep(pause)

    server.pages |= {
        "/stated": (200, {"Content-Length": 10**12}),
        "/endless": lambda request: endless(request, 0),
        "/dripping": lambda request: endless(request, 0.1),
        "/loop": (302, {"Location": "/loop"}),
    }
    for path, reason in [("/stated", "larger than"), ("/endless", "larger than"), ("/loop", "more than 5 times")]:
        with pytest.raises(web.Failed, match=reason):
            download(server, path, most_bytes=100_000)
    with pytest.raises(web.Down, match="too long"):
        download(server, "/dripping", Children(1, seconds=1, gigabytes=1))


def test_requests_keep_to_the_rate(server):
    preferences.change(OPERATOR, {"remote_requests_per_second": 5})
    began = timezone.now()
    for _ in range(3):
        download(server, "/0.jpg")
    assert Host.objects.get().free_at - began >= timedelta(seconds=0.6)
    assert timezone.now() - began >= timedelta(seconds=0.4)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured_for_the_whole_server(server, as_date, capsys):
    server.pages["/0.jpg"] = (429, {"Retry-After": http_date(time.time() + 3600) if as_date else 3600})
    assert add_urls(server, "/0.jpg", "/1.jpg") == {}
    assert server.asked == ["/0.jpg"]
    assert "asked for a rest" in capsys.readouterr().err
    assert abs(Host.objects.get().free_at - timezone.now() - timedelta(hours=1)) < timedelta(minutes=5)

    server.pages["/0.jpg"] = photo(0)
    Host.objects.update(free_at=timezone.now())
    Location.objects.update(fetch_at=timezone.now())
    terminal.finish_indexing()
    assert len(ids()) == 2


def test_only_an_admin_adds_one_and_a_wrong_address_adds_nothing(server, person, api, log_in):
    server.pages |= {"/top": manifest(3, "&lt;b&gt;Atlas", {"a": f"{server.url}/0.jpg"}), "/viewer": b"<html>"}
    body, admin = {"iiif": f"{server.url}/top", "allowed_hosts": [server.host]}, person("ada", "admin")
    assert api(person("cat", "curator")).post("/api/v1/sources/", body).status_code == 403
    assert server.connections == 0
    assert api(admin).post("/api/v1/sources/", body | {"iiif": f"{server.url}/viewer"}).status_code == 400
    assert not Source.objects.exists()
    assert api(admin).post("/api/v1/sources/", body).json()["name"] == "<b>Atlas"
    form = {"name": "Loans", "urls": f"{server.url}/1.jpg\r\n{server.url}/2.jpg", "allowed_hosts": server.host}
    assert "<b>" not in log_in(admin).post("/sources/", form, follow=True).text
    terminal.finish_indexing()
    assert len(ids()) == 3


@pytest.mark.server
def test_the_worker_indexes_a_remote_source_and_an_upload(site):
    admin = site.client("ada", "admin")
    with serving() as remote, site.serving():
        remote.pages |= {"/top": manifest(3, "Atlas", {"a": f"{remote.url}/0.jpg"}), "/0.jpg": photo(0)}
        admin.post("/api/v1/sources/", {"iiif": f"{remote.url}/top", "allowed_hosts": [remote.host]}).raise_for_status()
        upload = admin.post("/api/v1/uploads/", files={"file": ("b.jpg", photo(1))}).json()["results"][0]["image"]
        eventually(lambda: len(admin.post(SESSIONS, {}).json().get("page", [])) == 2)
        assert [hit["path"] for hit in start(admin, examples=[upload["id"]])["page"]] == ["a.jpg"]
        eventually(lambda: not any(site.home.glob("files/fetched/*")))
