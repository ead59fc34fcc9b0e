"""What curators do to campaigns."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from django.db import transaction

from cbvir import log
from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid, Unavailable
from cbvir.library.finding import ImageFinder
from cbvir.library.scope import common_scope, scope_for
from cbvir.text import fold_name, one_line
from feedback.models import LONGEST_LABEL
from search import index, words
from search.space import Ids, Space
from taxonomy import decisions
from taxonomy.campaigns import access
from taxonomy.campaigns.models import NO_WORDS, NONE_WORDS, UNSURE_WORD, YES_WORDS, Campaign, Choice, Subject
from taxonomy.campaigns.subjects import About, space_about
from taxonomy.decisions import texts

MOST_LABELS = 200
MOST_EXAMPLES = 12
MOST_ANSWERS = 10_000_000
LOWEST_TARGET, HIGHEST_TARGET = 0.5, 0.999


def start(
    actor: User,
    labels: Sequence[str],
    about: About,
    *,
    examples: Mapping[str, Sequence[int]] | None = None,
    **settings: Any,
) -> Campaign:
    """One label asks "is this an X?", and several "which one?". Each is an approved category from now on."""
    actor.require(Role.CURATOR)
    names, space = _names(labels), space_about(actor, about)
    shown = _examples(actor, names, examples or {})
    campaign = Campaign(title=f"Is this “{names[0]}”?" if len(names) == 1 else "Which one of these?")
    apply_settings(campaign, **settings)
    data = Subject.pack(ids=space.ids, leads=_leads(actor, space, names, shown))
    most_open = int(space.ids[np.isin(space.ids, access.ids_in(common_scope())).argmax()])
    with transaction.atomic():
        categories = [decisions.named(actor, name, most_open) for name in names]
        choices = [Choice(name=n, category=c, examples=e) for n, c, e in zip(names, categories, shown, strict=True)]
        newest = int(index.embeddings(scope_for(actor)).ids[-1])
        return record_start(actor, campaign, choices, Subject(data=data, facts={"newest": newest}))


def read_examples(actor: User, lines: Sequence[str], labels: Sequence[str]) -> dict[str, list[int]]:
    """Each line is LABEL=IMAGE, where either side may hold an equals sign of its own."""
    examples: dict[str, list[int]] = {}
    finder, known = ImageFinder(scope_for(actor)), {fold_name(label) for label in labels}
    for line in lines:
        cuts = [place for place, sign in enumerate(line) if sign == "=" and fold_name(line[:place]) in known]
        if not cuts:
            raise Invalid('An example is one of the labels, then = and an image. "{line}" is not.', line=line[:50])
        examples.setdefault(fold_name(line[: cuts[-1]]), []).append(finder.find(line[cuts[-1] + 1 :].strip()))
    return examples


def record_start(actor: User, campaign: Campaign, choices: list[Choice], subject: Subject) -> Campaign:
    campaign.save()
    subject.campaign = campaign
    subject.save()
    for choice in choices:
        choice.campaign = campaign
    Choice.objects.bulk_create(choices)
    log.record(actor, "campaign.started", campaign, kind=campaign.kind, labels=campaign.labels)
    return campaign


@transaction.atomic
def change(actor: User, campaign: Campaign, **settings: Any) -> None:
    """Takes what `apply_settings` takes. Closing keeps every answer."""
    actor.require(Role.CURATOR)
    campaign.refresh_from_db(from_queryset=Campaign.objects.select_for_update())
    apply_settings(campaign, **settings)
    campaign.save()
    log.record(actor, "campaign.changed", campaign, **settings)


def apply_settings(
    campaign: Campaign,
    *,
    title: str | None = None,
    instructions: str | None = None,
    target: float | None = None,
    budget: int | None = None,
    closed: bool | None = None,
) -> None:
    """None keeps a value, and a budget of 0 is no limit."""
    if title:
        campaign.title = one_line(title, "The question", 2 * LONGEST_LABEL)
    if instructions is not None:
        campaign.instructions = texts.description(instructions)
    if target is not None:
        if not LOWEST_TARGET <= target <= HIGHEST_TARGET:
            raise Invalid(
                "The target is a share of right labels, from {lowest_target} to {highest_target}.",
                lowest_target=LOWEST_TARGET,
                highest_target=HIGHEST_TARGET,
            )
        campaign.target = target
    if budget is not None:
        if not 0 <= budget <= MOST_ANSWERS:
            raise Invalid(
                "The budget is a number of answers up to {most_answers:,}, or 0 for no limit.",
                most_answers=MOST_ANSWERS,
            )
        campaign.budget = budget or None
    if closed is not None:
        campaign.is_closed = closed


def _names(labels: Sequence[str]) -> list[str]:
    if not 1 <= len(labels) <= MOST_LABELS:
        raise Invalid("A campaign needs from 1 to {most_labels} labels.", most_labels=MOST_LABELS)
    names = [one_line(label, "A label", LONGEST_LABEL) for label in labels]
    taken = {UNSURE_WORD, *NONE_WORDS, *((*YES_WORDS, *NO_WORDS) if len(names) == 1 else ())}
    for name in names:
        if fold_name(name) in taken:
            raise Invalid('"{name}" is already one of the answers. "None" and "unsure" are always offered.', name=name)
        taken.add(fold_name(name))
    return names


def _examples(actor: User, names: list[str], examples: Mapping[str, Sequence[int]]) -> list[list[int]]:
    shown: dict[str, list[int]] = {fold_name(name): [] for name in names}
    for name, images in examples.items():
        if fold_name(name) not in shown:
            raise Invalid('There are examples for "{name}", which is not one of the labels.', name=name[:50])
        if len(images) > MOST_EXAMPLES:
            raise Invalid("A label can have {most_examples} examples at most.", most_examples=MOST_EXAMPLES)
        shown[fold_name(name)] += [scope_for(actor).image(image).pk for image in images]
    return list(shown.values())


def _leads(actor: User, space: Space, names: list[str], examples: list[list[int]]) -> Ids:
    """A rare label would hardly ever come up at random."""
    from taxonomy.consensus.one_of.asking import leads_for

    whole, ids = index.embeddings(scope_for(actor)), np.array([i for own in examples for i in own], np.int64)
    queries = list(whole.vectors(ids[whole.holds(ids)]))
    with suppress(Unavailable):  # they only speed up the start
        queries += [words.meaning(name) for name in names]
    return leads_for(space, np.array(queries))
