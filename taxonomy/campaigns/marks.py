"""A campaign's answers as marks: one one-of session for each person and label.

Naming a label is a yes in its session. "None of these" is a no in each session, and unsure an unsure in each.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from django.utils import timezone

from cbvir import log
from cbvir.accounts.models import User
from cbvir.errors import Invalid
from feedback import standing
from feedback.models import Goal, Mark, Session
from taxonomy import decisions
from taxonomy.campaigns.models import UNDECIDED, Campaign, Choice
from taxonomy.models import Category, Poll
from taxonomy.rows import MOST_PARAMETERS, batches

MOST_MARKS = 100_000  # in one transaction, for which every other writer on SQLite waits


def in_parts(campaign: Campaign, answers: Mapping[int, int]) -> Iterator[dict[int, int]]:
    """Each makes few enough marks for a short transaction."""
    part, size = dict[int, int](), 0
    for image, answer in answers.items():
        part[image], size = answer, size + _marks_made(campaign, answer)
        if size >= MOST_PARAMETERS:
            yield part
            part, size = {}, 0
    if part:
        yield part


def _marks_made(campaign: Campaign, answer: int) -> int:
    return 1 if 0 <= answer < len(campaign.labels) else len(campaign.labels)


def withdraw(actor: User, campaign: Campaign, voter: User, images: Collection[int]) -> dict[int, int]:
    """Returns the answers that no longer stand, by image."""
    withdrawn, none = dict[int, int](), len(campaign.labels)
    own = Session.objects.filter(question=campaign.question, user=voter)
    for batch in batches(images):
        for session in own.filter(pk__in=Mark.objects.filter(session__in=own, image__in=batch).values("session")):
            meaning = {"yes": campaign.labels.index(session.label), "no": none, "unsure": UNDECIDED}
            marks = standing.retract(actor, session, image__in=batch)
            withdrawn |= {image: meaning[value] for image, value in marks.items()}
    return withdrawn


def give(actor: User, campaign: Campaign, voter: User, answers: Mapping[int, int]) -> dict[int, int]:
    """Returns the voter's earlier answers that these replace."""
    count, now = len(campaign.labels), timezone.now()
    if sum(_marks_made(campaign, answer) for answer in answers.values()) > MOST_MARKS:
        raise Invalid("These answers make more than {most_marks:,} marks. Send them in parts.", most_marks=MOST_MARKS)
    replaced = withdraw(actor, campaign, voter, answers)
    values: dict[int, dict[int, str]] = defaultdict(dict)
    for image, answer in answers.items():
        value = {UNDECIDED: Mark.Value.UNSURE, count: Mark.Value.NO}.get(answer, Mark.Value.YES)
        for label in [answer] if value == Mark.Value.YES else range(count):
            values[label][image] = value

    sessions = {session.label: session for session in Session.objects.filter(question=campaign.question, user=voter)}
    for label, choice in enumerate(campaign.choices.all()):
        if label in values:
            session = sessions.get(choice.name) or _new_session(actor, campaign, voter, choice)
            marks = [Mark(session=session, image_id=i, value=value, time=now) for i, value in values[label].items()]
            standing.give(actor, session, marks)
    return replaced


def _new_session(actor: User, campaign: Campaign, voter: User, choice: Choice) -> Session:
    session = Session.objects.create(user=voter, goal=Goal.ONE_OF, label=choice.name, question=campaign.question)
    log.record(actor, "session.started", session, campaign=campaign.pk, label=choice.name)
    if campaign.is_audit and choice.category.verdict != Category.Verdict.APPROVED:
        Poll.objects.create(session=session, category=choice.category)  # auditing a proposal must not approve it
    else:
        decisions.pin(session, choice.category)
    return session
