"""Indexes a folder and evaluates on it. These run in a library that holds nothing else: see `own_library`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from cbvir.accounts.models import OPERATOR
from cbvir.commands import say
from cbvir.errors import Invalid
from cbvir.library import reports, sources, terminal
from cbvir.library.scope import Scope
from feedback.evaluation import Contender, Plan, Report, descriptors_to_evaluate, evaluate
from feedback.evaluation.searchers import NoTruth
from feedback.learners.memory import context_in_memory
from search import index, recipes, stored_descriptors
from search.space import Ids


def index_folder(folder: Path, model: str, descriptors: Iterable[str] = ()) -> None:
    if recipes.active_model().name != model:
        recipes.use_model(OPERATOR, model)
    before = reports.snapshot()
    source = sources.add_folder(OPERATOR, folder)
    stored_descriptors.request(descriptors)
    terminal.finish_indexing()
    for problem in reports.changes(source, before)["problems"]:
        say(f"{terminal.printable(problem['path'])}: {problem['reason']}")


def folders_of(ids: Ids) -> list[str]:
    """The sub-folder of each image, or "" at the top."""
    path_of = dict(Scope().images().values_list("pk", "location__path"))
    return [path_of[image].rpartition("/")[0] for image in ids.tolist()]


def evaluate_folder(folder: Path, model: str, contenders: Sequence[Contender], plan: Plan) -> Report:
    names = descriptors_to_evaluate(contenders)
    index_folder(folder, model, names)
    space = index.embeddings(Scope())
    ids, stored = space.ids, stored_descriptors.ready(names, space)
    described = {name: stored(name, ids) for name in names}
    context = context_in_memory(space.vectors(ids), described, stored_descriptors.keywords(ids), ids)
    title = f"Learners on {terminal.printable(folder.name)}"
    try:
        return evaluate(context, folders_of(ids), contenders, plan, title, lambda name: say(f"Testing {name}."))
    except NoTruth as error:
        raise Invalid(str(error)) from error
