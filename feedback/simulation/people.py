"""The simulated people. They call what the pages call, and never name what they have in mind."""

from collections.abc import Iterator, Sequence

import numpy as np

from cbvir.accounts import people
from cbvir.accounts.models import OPERATOR, Role, User
from feedback.models import Mark
from feedback.sessions import actions
from feedback.sessions.query import Query
from search.space import Ids

PEOPLE = 12
# The chances of a yes on a match, and on anything else. The first person is careless.
CAREFUL, CARELESS = (0.9, 0.01), (0.2, 0.2)
ROUNDS, PAGE, SAMPLE_PAGE = 2, 25, 100


def play(subjects: Sequence[Ids], each: int, seed: int) -> Iterator[int]:
    """Searches for every subject `each` times, and yields the count after every search.

    Searches from an example take turns with random samples, which show how far a broad subject reaches.
    """
    rng = np.random.default_rng(seed)
    crowd = [people.add(OPERATOR, f"simulated-{number + 1}", Role.MEMBER) for number in range(PEOPLE)]
    for turn in range(each):
        for done, at in enumerate(rng.permutation(len(subjects)), turn * len(subjects) + 1):
            query = Query(method="random", page_size=SAMPLE_PAGE)
            if turn % 2 == 0:
                query = Query(examples=[int(rng.choice(subjects[at]))], page_size=PAGE)
            who = (at + turn) % PEOPLE
            _search(crowd[who], CAREFUL if who else CARELESS, query, subjects[at], rng)
            yield done


def _search(person: User, chances: tuple[float, float], query: Query, wanted: Ids, rng: np.random.Generator) -> None:
    shown = actions.start(person, query)
    for _ in range(ROUNDS):
        if not (page := shown.image_ids):
            break
        liked = rng.random(len(page)) < np.where(np.isin(page, wanted), *chances)
        marks = {
            image: (Mark.Value.YES if yes else Mark.Value.NO).value for image, yes in zip(page, liked, strict=True)
        }
        shown = actions.answer(person, shown.session, shown.number, marks)
