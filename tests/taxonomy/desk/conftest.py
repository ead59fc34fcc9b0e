import numpy as np
import pytest

from search import words
from taxonomy.naming import by_looks
from tests.support.rows import add_subjects, subject_vectors
from tests.support.tiny_model import WIDTH

MEANINGS = {"ships": 0, "boats": 1, "trees": 2}


@pytest.fixture(autouse=True)
def known_words(monkeypatch):
    """The tiny model's words mean nothing. These stand for subjects, and any other word for none."""

    def meaning(text):
        subject = MEANINGS.get(text.lower())
        return -np.eye(WIDTH, dtype=np.float32)[-1] if subject is None else subject_vectors(subject, 1, seed=9)[0]

    monkeypatch.setattr(words, "meaning", meaning)
    names = [f"Looks {subject}" for subject in range(WIDTH - 1)]
    monkeypatch.setattr(by_looks, "_vocabulary", lambda model: (names, np.eye(WIDTH, dtype=np.float32)[:-1]))


@pytest.fixture
def subjects(library):
    return add_subjects()


@pytest.fixture
def crowd(person):
    return [person(name) for name in ("ann", "bea", "cy")]


@pytest.fixture
def cat(person):
    return person("cat", "curator")
