"""A library with one of everything, and beside each thing a hidden one. Every hidden text starts with "hush"."""

from dataclasses import dataclass

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management.color import no_style
from django.db import connection

from cbvir.accounts import access, invitations, people, tokens
from cbvir.accounts.models import OPERATOR, Collection, Group, Role, first_collection
from cbvir.library.corrections import history, planning
from cbvir.library.models import Image, Source
from cbvir.library.scope import scope_for
from feedback.models import Mark
from feedback.sessions import actions, uploads
from feedback.shortlists import keeping, saved, sharing
from search import browsing
from search.copies import ruling
from taxonomy import decisions
from taxonomy.campaigns import answering, running
from taxonomy.campaigns.models import Campaign
from taxonomy.campaigns.subjects import About
from taxonomy.exchange import releases
from taxonomy.pipeline import run
from tests.library.shelves import ids, ingest, photo, put
from tests.support.desk import all_mark, mark
from tests.support.rows import add_images, subject_vectors

FIRST_HIDDEN_ID = 765_400  # so that a hidden image's id is recognised in any answer


@dataclass
class World:
    """`names` fill the braces of the rules, for each role. `hidden` has the same names, for what insiders have."""

    users: dict
    names: dict
    hidden: dict
    hidden_images: set


def build(folder):
    users = {role: people.add(OPERATOR, f"a {role}", role) for role in Role}
    insiders = [people.add(OPERATOR, f"insider {number}", Role.MEMBER) for number in range(3)]
    first_collection()
    group = access.save_group(OPERATOR, Group(), name="hushgroup", members=[user.pk for user in insiders])
    vault = access.save_collection(OPERATOR, Collection(), name="hushcollection", groups=[group.pk])

    seen = _source(folder / "photos", "trips", 0, None)
    subjects = [add_images(subject_vectors(subject, count)) for subject, count in ((0, 30), (1, 30), (2, 15))]
    _skip_image_ids()
    unseen = _source(folder / "hushsource", "hushpath", 10, vault)
    Source.objects.create(name="hushrows", root="/nowhere/hushrows", collection=vault)
    subjects[2] += add_images(subject_vectors(2, 15, 1), [f"hushpath/a{n}.jpg" for n in range(15)], "hushrows")
    subjects.append(add_images(subject_vectors(3, 30), [f"hushpath/b{n}.jpg" for n in range(30)], "hushrows"))
    closed = Image.objects.filter(location__source__collection=vault)
    closed.update(keywords=["hushkeyword"], creator="hushcreator", words=" hushkeyword hushpath hushcreator ")

    seen["mixed"] = all_mark(insiders, subjects, 2).pk  # half of its members are hidden
    mark(insiders[0], subjects[2][10:22], text="hushsearch")  # words that several people use would be its name
    seen |= _work(insiders, subjects, 0, seen, "boats")
    unseen |= _work(insiders, subjects, 3, unseen, "hushname")
    everywhere = running.start(OPERATOR, ["round", "square"], About(images=subjects[2]))
    answering.answer(insiders[0], everywhere, dict.fromkeys(subjects[2][10:20], "round"))
    answering.flag(insiders[0], everywhere, subjects[2][-1], "hushflag")
    run.finish()
    releases.create(OPERATOR, "first")

    seen |= {
        "campaign": everywhere.pk,
        "asked": subjects[2][0],
        "word": "trips",
        "user": insiders[0].pk,
        "group": group.pk,
        "collection": access.save_collection(OPERATOR, Collection(), name="Empty").pk,
        "collection_name": "Library",
        "invitation": invitations.invite(OPERATOR, Role.VIEWER).split("/")[-2],
    }
    shared, _ = keeping.keep(insiders[1], "For a client", [seen["image"]])
    seen["share"] = sharing.share(insiders[1], shared.pk)[1].split("/")[-2]
    unseen |= {"asked": subjects[2][-1], "word": "hushkeyword", "collection_name": vault.name}
    unseen |= _belongings(insiders[0], unseen, everywhere, "hushown")
    names = {role: unseen | seen | _belongings(user, seen, everywhere, "mine") for role, user in users.items()}
    run.finish()
    return World(users, names, unseen, set(closed.values_list("pk", flat=True)))


def grow(world, folder, step):
    """One more of everything that a page lists."""
    name, curator, own = f"more{step}", world.users["curator"], world.names["curator"]
    crowd = [people.add(OPERATOR, f"{name} {number}", Role.MEMBER) for number in range(3)]
    group = access.save_group(OPERATOR, Group(), name=name, members=[user.pk for user in crowd])
    collection = access.save_collection(OPERATOR, Collection(), name=name, groups=[group.pk], is_open=True)
    subjects = [add_images(subject_vectors(subject, 30)) for subject in (4 + 2 * step, 5 + 2 * step)]
    around = _source(folder / name, "trips", 20 + 10 * step, collection)
    around |= _work(crowd, subjects, 0, around, name)
    _belongings(curator, around, Campaign.objects.get(pk=around["campaign"]), name)
    keeping.add(curator, own["shortlist"], [around["image"]])
    decisions.edit(OPERATOR, around["other_category"], parents=[own["category"]])
    run.finish()
    releases.create(OPERATOR, name)


def _source(root, folder, seed, collection):
    """Real files: two pairs of copies, and one picture that the other source has too."""
    seeds = {"image": seed + 1, "twin": seed + 2, "other_twin": seed + 2, "a": seed + 3, "b": seed + 3, "both": 1}
    for name, own in seeds.items():
        put(root / folder / f"{name}.jpg", photo(own))
    put(root / folder / "broken.jpg", b"\xff\xd8 no picture")
    ingest(root, collection)
    found = {name: ids()[f"{folder}/{name}.jpg"] for name in seeds}
    return {name: found[name] for name in ("image", "twin", "other_twin")} | {
        "ruling": ruling.dismiss(OPERATOR, [found["a"], found["b"]]).pk,
        "source": Source.objects.get(name=root.name).pk,
        "source_name": root.name,
        "root": str(root),
        "folder": folder,
        "path": f"{folder}/image.jpg",
    }


def _skip_image_ids():
    Image.objects.create(pk=FIRST_HIDDEN_ID, state=Image.State.PURGED, width=0, height=0)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [Image]):
            cursor.execute(statement)


def _work(crowd, subjects, subject, source, name):
    """What the crowd and a curator have made of one subject."""
    images, category = subjects[subject], all_mark(crowd, subjects, subject, label=name)
    other = decisions.create(OPERATOR, f"{name}other", images=[source["image"]])
    plan = planning.of_values(OPERATOR, planning.Selection([source["image"]]), {"caption": f"{name}caption"})
    return {
        "category": category.pk,
        "category_name": name,
        "member": images[0],
        "proposal": f"new-{category.pk}",
        "other_category": other.pk,
        "decision": other.decisions.get().pk,
        "correction": history.correct(OPERATOR, plan).pk,
        "campaign": running.start(OPERATOR, [f"{name}asked"], About(images=images)).pk,
    }


def _belongings(user, around, campaign, text):
    """What is one person's alone."""
    first = actions.start(user, {"text": text, "examples": [around["member"]], "page_size": 4})
    shown = actions.answer(user, first.session, 1, dict.fromkeys(first.image_ids, Mark.Value.YES), None)
    tokens.issue(user, user, text)
    shortlist, _ = keeping.keep(user, text, [around["image"]])
    role, user.role = user.role, Role.MEMBER  # a viewer may have links from before a change of role
    link, _ = sharing.share(user, shortlist.pk, label=text)
    user.role = role
    own = {
        "shortlist": shortlist.pk,
        "link": link.pk,
        "saved": saved.save(user, shown.session_id, text).pk,
        "session": shown.session_id,
        "marked": first.image_ids[0],
        "hit": shown.image_ids[0],
        "token": user.tokens.get(label=text).pk,
        "upload": uploads.add(user, SimpleUploadedFile("example.jpg", photo(50))).pk,
        "medoid": browsing.clusters(scope_for(user), "embedding")[0].key,
    }
    if user.has(Role.MEMBER):
        grid = answering.next_grid(user, campaign, 4)
        own |= {"grid": grid.pk, "gridded": grid.images[0]}
    if text.startswith("hush"):
        own |= dict.fromkeys(("marked", "hit", "medoid", "gridded"), around["asked"])
    return own
