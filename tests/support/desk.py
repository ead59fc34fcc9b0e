"""Marks without pages, and the whole state of the taxonomy as plain values."""

from django.db import transaction
from django.utils import timezone

from feedback import standing
from feedback.models import Mark, Session
from taxonomy.models import Category, Link, Membership
from taxonomy.pipeline import run


@transaction.atomic
def mark(user, yes, no=(), when=None, **fields):
    """One whole search."""
    session, when = Session.objects.create(user=user, **fields), when or timezone.now()
    values = dict.fromkeys(no, "no") | dict.fromkeys(yes, "yes")
    standing.give(user, session, [Mark(session=session, image_id=i, value=v, time=when) for i, v in values.items()])
    return session


def all_mark(crowd, subjects, *wanted, start=0, **fields):
    """Each person marks another part of the wanted subjects, and a few of the others. Returns the category."""
    sessions = []
    for n, user in enumerate(crowd, start):
        yes = [image for subject in wanted for image in subjects[subject][3 * n % 12 :][:12]]
        no = [image for number, own in enumerate(subjects) if number not in wanted for image in own[2 * n % 24 :][:4]]
        sessions.append(mark(user, yes, no, **fields))
    run.finish()
    return Category.objects.filter(backing__session=sessions[0], is_backed=True).first()


def members_of(category):
    return set(Membership.objects.filter(category=category).values_list("image", flat=True))


def parents_of(category):
    return set(Link.objects.filter(child=category).values_list("parent", flat=True))


def fresh(category):
    return Category.objects.get(pk=category.pk)


def state():
    """Everything about the shown categories that a user can see."""
    shown = Category.objects.shown()
    fields = ("name", "status", "description", "synonyms", "is_locked", "predicts", "people", "searches")
    columns = ("category", "image", "origin", "confidence", "is_inherited")
    return {
        "categories": {one.pk: [getattr(one, name) for name in fields] for one in shown},
        "links": set(Link.objects.values_list("parent", "child", "is_decided")),
        "members": set(Membership.objects.filter(category__in=shown).values_list(*columns)),
    }
