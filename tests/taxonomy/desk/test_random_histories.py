"""Random votes, retractions and edits: never a cycle, never a broken decision, and undo restores the earlier state."""

import contextlib
import random

import networkx as nx
import pytest
from django.db import transaction

from cbvir.errors import Conflict, Invalid
from feedback import standing
from taxonomy import decisions, votes
from taxonomy.models import Category, Decision, Dismissal, Link, Pin, Placement, Ruling, SetAside
from taxonomy.pipeline import run, settling
from taxonomy.review import answering, proposals
from tests.support.desk import fresh, mark, members_of, parents_of, state

STEPS = 60
TOPICS = [(0,), (1,), (2,), (0, 1), (0, 1, 2), (1, 2)]
READ = {
    "name": lambda category: category.name,
    "status": lambda category: category.status,
    "parents": parents_of,
    "only confirmed": lambda category: all(row.state == "confirmed" for row in category.memberships.all()),
}


class History:
    """Keeps its own record of what each decision promised: {(category, aspect): value}, where None promises nothing."""

    def __init__(self, seed, subjects, crowd, curator):
        self.random, self.subjects, self.crowd, self.curator = random.Random(seed), subjects, crowd, curator
        self.sessions, self.promises, self.names = [], {}, (f"Name {number}" for number in range(1000))

    def some(self):
        return self.random.choice(list(Category.objects.shown().order_by("pk")))

    def images(self, count):
        return self.random.sample([image for own in self.subjects[:3] for image in own[::3]], count)

    # What the crowd does.

    def search(self, topic=None):
        topic = topic or self.random.choice(TOPICS)
        label = self.random.choice(["", f"Topic {topic}"])
        for user in self.crowd:
            yes = [image for subject in topic for image in self.random.sample(self.subjects[subject], 8)]
            no = [
                image for n, own in enumerate(self.subjects) if n not in topic for image in self.random.sample(own, 3)
            ]
            self.sessions.append(mark(user, yes, no, label=label))

    def retract(self):
        for session in self.random.sample(self.sessions, 3):
            with transaction.atomic():
                standing.retract(session.user, session, **self.random.choice([{}, {"value": "no"}]))

    def vote(self):
        for image in self.images(4):
            votes.vote(self.random.choice(self.crowd), self.some().pk, image, self.random.choice(["yes", "no", None]))

    def rebuild(self):
        run.rebuild(self.curator)

    # What the curator does. Each returns its promises.

    def create(self):
        name, parents, images = next(self.names), {self.some().pk}, self.images(3)
        pk = decisions.create(self.curator, name, parents=parents, images=images).pk
        return {(pk, "name"): name, (pk, "parents"): parents} | {(pk, image): True for image in images}

    def approve(self):
        category = self.some()
        promises = {"name": category.name, "status": "approved", "parents": parents_of(category)}
        decisions.edit(self.curator, category.pk, status="approved")
        return {(category.pk, aspect): value for aspect, value in promises.items()}

    def rename(self):
        decisions.edit(self.curator, pk := self.some().pk, name=(name := next(self.names)))
        return {(pk, "name"): name}

    def move(self):
        parents = {self.some().pk for _ in range(self.random.randrange(3))}
        decisions.edit(self.curator, pk := self.some().pk, parents=parents)
        return {(pk, "parents"): parents}

    def rule(self):
        images = self.images(6)
        decisions.rule(self.curator, pk := self.some().pk, add=images[:3], remove=images[3:])
        return {(pk, image): image in images[:3] for image in images}

    def lock(self):
        category = self.some()
        before = members_of(category)
        decisions.edit(self.curator, category.pk, locked=not category.is_locked)
        assert category.is_locked or members_of(category) == before
        return {}

    def predict(self):
        category = self.some()
        decisions.edit(self.curator, category.pk, predicts=not category.predicts)
        return {(category.pk, "only confirmed"): category.predicts or None}

    def delete(self):
        decisions.edit(self.curator, (category := self.some()).pk, status="deleted")
        return self._gone(category)

    def merge(self):
        merged, heir = self.some(), self.some()
        added = [key[1] for key, value in self.promised().items() if key[0] == merged.pk and value is True]
        decisions.merge(self.curator, merged.pk, heir.pk)
        return self._gone(merged) | {(heir.pk, image): True for image in added if image not in READ}

    def split(self):
        source = self.some()
        moved = sorted(members_of(source))[:5]
        part = decisions.split(self.curator, source.pk, moved, next(self.names))
        return {(one.pk, image): one == part for one in (source, part) for image in moved}

    def refuse(self):
        if queue := [one for one in proposals.queue(self.curator) if one.kind != "members"]:
            answering.answer(self.curator, (proposal := self.random.choice(queue)).key, False)
            return (self._gone(proposal.category) if proposal.kind == "new" else {}) | {(0, proposal.key): True}
        return {}

    def set_aside(self):
        user = self.random.choice(self.crowd)
        decisions.set_aside(self.curator, user.pk, not SetAside.objects.filter(user=user).exists())
        return {}

    def _gone(self, category):
        """Its children get other parents, which then hold."""
        children = [key[0] for key, value in self.promised().items() if key[1] == "parents" and category.pk in value]
        promises = {(category.pk, "status"): fresh(category).status, (category.pk, "parents"): set()}
        assert not fresh(category).is_shown
        return promises | {(child, "parents"): parents_of(child) for child in children}

    def promised(self):
        latest = {key: value for own in self.promises.values() for key, value in own.items()}
        return {key: value for key, value in latest.items() if value is not None}

    def undo(self, decision):
        decisions.undo(self.curator, decision)
        del self.promises[decision]

    def step(self):
        crowd = [self.search, self.search, self.retract, self.vote, self.rebuild]
        curator = [self.create, self.approve, self.rename, self.move, self.move, self.rule, self.lock, self.predict]
        curator += [self.delete, self.merge, self.merge, self.split, self.refuse, self.set_aside]
        if not Category.objects.shown().exists():
            self.promises[decisions.create(self.curator, next(self.names)).decisions.get().pk] = {}
        if (chance := self.random.random()) < 0.3:
            locked = {category: members_of(category) for category in Category.objects.shown() if category.is_locked}
            self.random.choice(crowd)()
            run.finish()
            assert locked == {category: members_of(category) for category in locked}
        elif chance < 0.4 and self.promises:
            with contextlib.suppress(Conflict):
                self.undo(self.random.choice(list(self.promises)))
        else:
            self.decide(self.random.choice(curator))

    def decide(self, act):
        before, count = state(), Decision.objects.count()
        try:
            promises = act()
        except (Conflict, Invalid):
            promises = {}
        if Decision.objects.count() == count:
            assert state() == before
            return
        self.promises[decision := Decision.objects.latest("pk").pk] = promises
        if self.random.random() < 0.35:
            self.check()
            self.undo(decision)
            assert state() == before

    def check(self):
        shown, graph = Category.objects.shown().in_bulk(), nx.DiGraph(list(Link.objects.values_list("parent", "child")))
        assert nx.is_directed_acyclic_graph(graph)
        assert set(graph) <= set(shown)
        categories, keys = Category.objects.in_bulk(), {one.key for one in proposals.queue(self.curator)}
        members = {pk: members_of(pk) for pk in categories}
        for (pk, aspect), value in self.promised().items():
            if not pk:
                assert aspect not in keys
            else:
                assert (READ[aspect](categories[pk]) if aspect in READ else aspect in members[pk]) == value, (
                    pk,
                    aspect,
                )

    def check_against_recomputing(self):
        before = state()
        with transaction.atomic():
            settling.settle(settling.relink(dict.fromkeys(before["categories"])))
        assert state() == before


@pytest.mark.parametrize("seed", range(4))
def test_a_random_history(subjects, crowd, cat, seed):
    history = History(seed, subjects, crowd, cat)
    for topic in TOPICS[:4]:
        history.search(topic)
    run.finish()
    for step in range(STEPS):
        history.step()
        history.check()
        if step % 10 == 9:
            history.check_against_recomputing()
    assert len(history.promises) > 5
    for decision in reversed(list(history.promises)):
        history.undo(decision)
    history.check_against_recomputing()
    assert not any(table.objects.exists() for table in (Placement, Ruling, Pin, Dismissal, SetAside))
    assert not Category.objects.shown().exclude(verdict="", given_name="", lock=None, predicts=True).exists()
