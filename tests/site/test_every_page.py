"""Every page that the URLs hold."""

from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.db.models import Value
from django.db.models.functions import Concat
from django.urls import get_resolver, reverse

from cbvir.accounts import invitations
from cbvir.accounts.models import Collection, Role, User
from cbvir.library.models import Image, Location, Source
from feedback.models import Session
from feedback.sessions import actions
from feedback.shortlists import keeping, saved, sharing
from feedback.shortlists.models import Link, SavedSearch, Shortlist
from taxonomy.campaigns import running
from taxonomy.campaigns.models import Campaign
from taxonomy.campaigns.subjects import About
from taxonomy.models import Category
from tests.support.desk import all_mark
from tests.support.rows import add_images, add_subjects, subject_vectors

VIEWS = {"desktop": ({"width": 1280, "height": 800}, "light"), "phone": ({"width": 360, "height": 740}, "dark")}
GUESTS = ("accounts:login", "accounts:join", "shortlists:shared")
DIALOGS = {"library:grid": ("?", "f"), "library:image": ("?",)}  # opened by these keys


def routes(patterns, namespace="", parameters=()):
    for pattern in patterns:
        names = (*parameters, *pattern.pattern.regex.groupindex)
        if hasattr(pattern, "url_patterns"):
            if not str(pattern.pattern).startswith("api/"):
                yield from routes(pattern.url_patterns, pattern.namespace or namespace, names)
        elif pattern.name and not str(pattern.pattern).startswith("api/"):
            yield f"{namespace}:{pattern.name}".lstrip(":"), names


@pytest.fixture
def admin(person):
    return person("Ada", "admin")


@pytest.fixture
def pages(admin, person, visit):
    """The address of each page by its name, in a library with something on every one."""
    subjects = add_subjects(3, 24)
    image, client = subjects[0][0], visit(admin)
    Image.objects.filter(pk=image).update(caption="A harbour", taken="2020-05-01T10:00:00", keywords=["Sea|Boats"])
    crowd = [admin, person("Bea"), person("Cy")]
    all_mark(crowd, subjects, 1)
    category = all_mark(crowd, subjects, 0, label="Boats")
    search = actions.start(admin, {"examples": [image], "page_size": 9}).session
    kept, shortlist = saved.save(admin, search.pk, "Boats"), keeping.keep(admin, "Brief", subjects[0][:5])[0]
    add_images(subject_vectors(0, 2, seed=1))
    draft = client.post("/corrections/", {"action": "set", "field": "credit", "new": "Ada", "images": image}).url
    arguments = {
        **dict.fromkeys(("pk", "image_id"), image),
        "user_id": crowd[1].pk,
        "session_id": search.pk,
        "saved_id": kept.pk,
        "shortlist_id": shortlist.pk,
        "secret": sharing.share(admin, shortlist.pk, label="The printer")[1].split("/")[-2],
        "category_id": category.pk,
        "campaign_id": running.start(admin, ["boat", "bird"], About()).pk,
    }
    found = {}
    for name, parameters in routes(get_resolver().url_patterns):
        if set(parameters) <= set(arguments):
            address = reverse(name, kwargs={parameter: arguments[parameter] for parameter in parameters})
            response = client.get(address)
            if response.status_code == 200 and response.getvalue().lstrip().startswith(b"<!doctype"):
                found[name] = address
    return found | {
        "library:correction": draft,
        "accounts:join": urlsplit(invitations.invite(admin, Role.MEMBER)).path,
        "accounts:login": reverse("accounts:login"),
        "not found": "/nowhere/",
    }


def faults_of(page):
    """Wide and light, then narrow and dark."""
    found = []
    for view, (size, scheme) in VIEWS.items():
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        for violation in Axe().run(page).response["violations"]:
            if violation["impact"] in ("serious", "critical"):
                found.append((view, violation["id"], [node["target"] for node in violation["nodes"][:3]]))
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            found.append((view, "it scrolls sideways"))
    return found


def test_no_page_takes_a_name_or_a_caption_for_markup(pages, admin, visit):
    texts = {
        Image: ("caption", "title", "creator", "credit", "rights", "reference", "place"),
        Location: ("path",),
        Source: ("name",),
        Collection: ("name",),
        User: ("name",),
        Session: ("text", "label"),
        Shortlist: ("name",),
        SavedSearch: ("name",),
        Link: ("label",),
        Category: ("given_name", "description"),
        Campaign: ("title", "instructions"),
    }
    for model, fields in texts.items():
        model.objects.update(**{field: Concat(Value("<u>"), field) for field in fields})
    Image.objects.update(keywords=["<u>Sea"])
    parts = ["/facets/", "/tiles/", f"{pages['library:image']}similar/"]
    client = visit(admin)
    shown = {address: client.get(address).text for address in (*pages.values(), *parts)}
    assert [address for address, text in shown.items() if "<u>" in text] == []
    assert [address for address in (*parts, pages["shortlists:shared"]) if "&lt;u&gt;" not in shown[address]] == []


@pytest.mark.browser
def test_no_page_has_an_error_a_serious_finding_or_a_sideways_scroll(pages, admin, page_of, new_page, live_server):
    assert len(pages) > 45
    inside, outside, faults = page_of(admin), new_page(base_url=live_server.url), []
    for page in (inside, outside):
        page.on("response", lambda r: r.status >= 400 and "/nowhere/" not in r.url and faults.append((r.url, r.status)))
    for name, address in pages.items():
        page = outside if name.startswith(GUESTS) else inside
        page.goto(address)
        page.locator("[hx-trigger^=load] > *:not(p.muted), body:not(:has([hx-trigger^=load]))").first.wait_for()
        faults += [(name, *fault) for fault in faults_of(page)]
        for key in DIALOGS.get(name, ()):
            page.keyboard.press(key)
            page.locator("dialog[open], :popover-open").wait_for()
            faults += [(name, key, *fault) for fault in faults_of(page)]
            page.keyboard.press("Escape")
    assert faults == []
