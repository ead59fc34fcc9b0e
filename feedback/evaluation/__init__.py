"""Compares learners and descriptors on a library whose sub-folders are the truth. Every searcher is simulated."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from feedback.evaluation.report import Report, Row
from feedback.evaluation.searchers import COLOUR, PROFILES, Searcher, Truth
from feedback.evaluation.trials import Plan, category_test, chance_pages, target_test
from feedback.learners.base import Context
from feedback.learners.registry import METHODS, make_learner, needed_descriptors
from feedback.learners.target.likeness import AT_A_GLANCE
from search.descriptors.features import Choice

__all__ = ["EVERY_METHOD", "Contender", "Plan", "Report", "contenders_of", "descriptors_to_evaluate", "evaluate"]

DEFAULT = "default"


@dataclass(frozen=True)
class Contender:
    method: str | None  # None is the default for each goal
    choices: tuple[Choice, ...] = ()

    @property
    def label(self) -> str:
        parts = [
            choice.name
            + (f":{choice.weight:g}" if choice.weight != 1 or choice.distance else "")
            + (f":{choice.distance}" if choice.distance else "")
            for choice in self.choices
        ]
        return (self.method or DEFAULT) + (f" ({', '.join(parts)})" if parts else "")


# Without a crowd, "organise" is random browsing over again.
EVERY_METHOD = tuple(Contender(method) for method in (None, *METHODS) if method != "organise")


def contenders_of(methods: Sequence[str], descriptor_sets: Sequence[str]) -> list[Contender]:
    """Each method with each set, written "NAME[:WEIGHT[:DISTANCE]],...". A method that takes none is listed once."""
    known = {one.label: one.method for one in EVERY_METHOD}
    if unknown := [name for name in methods if name not in known]:
        raise ValueError(f"There is no method {unknown[0]!r}. Choose from: {', '.join(known)}.")
    sets = [tuple(map(_choice, written.split(","))) for written in descriptor_sets]
    chosen = [known[name] for name in methods or known]
    taking = [method for method in known.values() if method and METHODS[method].descriptors]
    if sets and not set(chosen) & set(taking):
        raise ValueError(f"Descriptors can be chosen only for these methods: {', '.join(taking)}.")
    each = (
        Contender(method, choices) for method in chosen for choices in (sets if sets and method in taking else [()])
    )
    return list(dict.fromkeys(each))


def _choice(written: str) -> Choice:
    name, _, rest = written.strip().partition(":")
    weight, _, distance = rest.partition(":")
    try:
        number = float(weight or 1)
    except ValueError:
        raise ValueError(f"The weight of {name} must be a number above 0.") from None
    return Choice(name, number, distance or None)


def descriptors_to_evaluate(contenders: Iterable[Contender] = EVERY_METHOD) -> set[str]:
    """The stored descriptors that `evaluate` reads from its context."""
    each = (needed_descriptors(one.method, "target", one.choices) if one.method else AT_A_GLANCE for one in contenders)
    return {COLOUR}.union(*each)


def evaluate(
    context: Context,
    folders: Sequence[str],
    contenders: Sequence[Contender] = EVERY_METHOD,
    plan: Plan | None = None,
    title: str = "Evaluation",
    progress: Callable[[str], object] = lambda label: None,
) -> Report:
    """Runs the target test under each profile, and the category test, for each contender.

    `folders` gives the sub-folder of each of `context.space.ids`, such as "animals/horses", or "" at the top.
    All contenders get the same targets and examples. Raises `NoTruth` if the folders hold no category.
    """
    plan, truth = plan or Plan(), Truth(context.space.ids, folders)
    searchers = [Searcher(profile, truth, context) for profile in PROFILES]
    rows = []
    for contender in contenders:
        progress(contender.label)
        for_target = make_learner(contender.method, "target", contender.choices)
        for_category = make_learner(contender.method, "category", contender.choices)
        targets = {searcher.profile: target_test(for_target, context, searcher, plan) for searcher in searchers}
        rows.append(Row(contender.label, targets, category_test(for_category, context, truth, plan)))
    return Report(title, plan, len(folders), len(truth.categories), chance_pages(len(folders), plan), rows)
