"""Answers and predictions that come as a table."""

from pathlib import Path
from typing import IO

import numpy as np
from django.db import transaction

from cbvir import log
from cbvir.accounts.models import NAME_LENGTH, Role, User, name_key
from cbvir.errors import Conflict, Invalid
from cbvir.library.finding import ImageFinder
from cbvir.library.scope import scope_for
from cbvir.tables import read_table
from cbvir.text import one_line
from feedback.models import Session
from taxonomy.campaigns import answering, marks
from taxonomy.campaigns.models import Campaign, ModelVoter
from taxonomy.rows import in_turns

MODEL_SUFFIX = " (model)"
MOST_MODELS = 10


def read(actor: User, campaign: Campaign, file: Path | IO[bytes]) -> tuple[dict[int, str], dict[int, str]]:
    """The answers and the notes, by image. A row with neither is skipped."""
    table = read_table(file, ("image", "source", "answer", "label", "note"), ("image",))
    if not (column := next((name for name in ("answer", "label") if name in table.columns), None)):
        raise Invalid("The table needs an answer column or a label column.")
    finder, answers, notes = ImageFinder(scope_for(actor)), dict[int, str](), dict[int, str]()
    for row in table.rows:
        try:
            if not (row.cells[column] or row.cells.get("note")):
                continue
            image = finder.find(row.cells["image"], row.cells.get("source", ""))
            if row.cells[column]:
                word = campaign.words[campaign.number_of(row.cells[column])]
                if answers.setdefault(image, word) != word:
                    raise Invalid(
                        'It says "{word}", and an earlier row on this image says "{answers}".',
                        word=word,
                        answers=answers[image],
                    )
            if row.cells.get("note"):
                notes[image] = row.cells["note"]
        except Invalid as error:
            raise Invalid("Row {number}: {error} Nothing was recorded.", number=row.number, error=error) from error
    return answers, notes


def answer(actor: User, campaign: Campaign, file: Path | IO[bytes]) -> int:
    """Each note becomes a flag. Returns the number of answers."""
    answers, notes = read(actor, campaign, file)
    with transaction.atomic():
        if answers or not notes:
            answering.answer(actor, campaign, answers)
        for image, note in notes.items():
            answering.flag(actor, campaign, image, note)
    return len(answers)


def predict(actor: User, campaign: Campaign, model: str, words: dict[int, str]) -> int:
    """Records a model's predictions as one more voter's. Returns how many were about the campaign's images.

    All are checked first. Each stands by itself, so they are written a part at a time.
    """
    actor.require(Role.CURATOR)
    if campaign.is_audit:
        raise Invalid("An audit takes people's answers only.")
    ids = np.fromiter(words, np.int64)
    answers = {i: campaign.number_of(words[i]) for i in ids[np.isin(ids, campaign.subject.array("ids"))].tolist()}
    if not answers:
        raise Invalid("None of the predictions is about one of this campaign's images.")
    answering.require_asked_about(actor, campaign, answers)
    for part in in_turns(marks.in_parts(campaign, answers)):
        with transaction.atomic():
            voter = _voter(actor, model)
            marks.give(actor, campaign, voter, part)
            models = Session.objects.filter(question=campaign.question, user__in=ModelVoter.ids())
            if models.values("user").distinct().count() > MOST_MODELS:
                raise Invalid("A campaign can have {most_models} models at most.", most_models=MOST_MODELS)
            log.record(actor, "campaign.predicted", campaign, voter=voter.pk, predictions=len(part))
    return len(answers)


def _voter(actor: User, model: str) -> User:
    """It is inactive and has no password, so nobody can act as it."""
    name = one_line(model, "The model's name", NAME_LENGTH - len(MODEL_SUFFIX)) + MODEL_SUFFIX
    if user := User.objects.filter(key=name_key(name)).first():
        if user.pk not in ModelVoter.ids():
            raise Conflict("A person is called {name!r}. Give the model another name.", name=name)
        return user
    user = User(name=name, key=name_key(name), role=Role.MEMBER, is_active=False)
    user.set_unusable_password()
    user.save()
    log.record(actor, "model_voter.added", ModelVoter.objects.create(user=user))
    return user
