import sys
from typing import Annotated, Any, Literal

import typer
from django.core.serializers.json import DjangoJSONEncoder
from django_typer.management import command

from cbvir.accounts import people
from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, emit, say
from cbvir.library.finding import ImageFinder
from cbvir.library.scope import scope_for
from cbvir.library.terminal import printable
from taxonomy import decisions, queries
from taxonomy.management.arguments import category_id
from taxonomy.models import Decision
from taxonomy.review import answering, dashboard, proposals, provenance, shapes
from taxonomy.review.outline import Outline
from taxonomy.rows import batches

Which = Annotated[str, typer.Argument(metavar="CATEGORY", help="Its id or its name.")]
Images = Annotated[list[str], typer.Argument(help="Paths or ids; - reads them from standard input, one a line.")]
Json = Annotated[bool, typer.Option("--json")]
Parents = Annotated[list[str] | None, typer.Option("--parent", help="May be given several times.")]
Synonyms = Annotated[list[str] | None, typer.Option("--synonym", help="May be given several times.")]


class Command(ProductCommand):
    help = "Review and edit the categories. A change prints the number of its decision, which `undo` takes."

    @command("list")
    def tree(self, json: Json = False) -> None:
        """Print the proposed and approved categories: id, status, size, parents and name."""
        outline = Outline(OPERATOR)
        rows = [row for ids in batches(outline.graph) for row in shapes.categories(ids, outline)]
        _print(rows, json, "id", "status", "size", "parents", "name")

    @command()
    def show(self, category: Which) -> None:
        """Print one category as JSON."""
        _print_json(shapes.categories([category_id(category)], Outline(OPERATOR))[0])

    @command()
    def members(
        self, category: Which, show: Literal["confirmed", "predicted", "doubtful"] | None = None, json: Json = False
    ) -> None:
        """Print its members: id, state, origin, confidence and path."""
        rows = queries.members(queries.category(OPERATOR, category_id(category)), scope_for(OPERATOR), show or "")
        _print([shapes.member(row) for row in rows.iterator()], json, "id", "state", "origin", "confidence", "path")

    @command()
    def why(self, category: Which, image: str) -> None:
        """Print, as JSON, why an image is in a category or is not."""
        _print_json(provenance.why(OPERATOR, queries.category(OPERATOR, category_id(category)), _images([image])[0]))

    @command()
    def create(self, name: str, description: str = "", synonyms: Synonyms = None, parents: Parents = None) -> None:
        """Make an approved category. The text model suggests its first members."""
        above = [category_id(parent) for parent in parents or ()]
        made = decisions.create(OPERATOR, name, description=description, synonyms=synonyms or (), parents=above)
        _done(made.decisions.get())

    @command()
    def edit(
        self,
        category: Which,
        name: str | None = None,
        description: str | None = None,
        synonyms: Annotated[list[str] | None, typer.Option("--synonym", help="These replace the present ones.")] = None,
        add_parent: str | None = None,
        locked: Annotated[bool | None, typer.Option("--lock/--unlock")] = None,
        predicts: Annotated[bool | None, typer.Option("--predict/--no-predict")] = None,
    ) -> None:
        """Rename, describe, give synonyms, add a parent, lock, or turn prediction off."""
        words: dict[str, Any] = {"name": name, "description": description, "synonyms": synonyms or None}
        parent = category_id(add_parent) if add_parent else None
        _done(
            decisions.edit(
                OPERATOR, category_id(category), add_parent=parent, locked=locked, predicts=predicts, **words
            )
        )

    @command()
    def move(self, category: Which, parents: Parents = None) -> None:
        """Give it exactly these parents. With none, it goes to the top."""
        _done(
            decisions.edit(OPERATOR, category_id(category), parents=[category_id(parent) for parent in parents or ()])
        )

    @command()
    def approve(self, category: Which) -> None:
        """Fix its name and place. Members keep flowing in."""
        _done(decisions.edit(OPERATOR, category_id(category), status="approved"))

    @command()
    def reject(self, category: Which) -> None:
        """Refuse a proposed category, for good."""
        _done(decisions.edit(OPERATOR, category_id(category), status="rejected"))

    @command()
    def delete(self, category: Which) -> None:
        """Take it out. Its children move up, and no picture or mark is lost."""
        _done(decisions.edit(OPERATOR, category_id(category), status="deleted"))

    @command()
    def merge(self, category: Which, into: Annotated[str, typer.Option(help="The one that stays.")]) -> None:
        """Give its members, children and names to another category."""
        _done(decisions.merge(OPERATOR, category_id(category), category_id(into)))

    @command()
    def split(self, category: Which, images: Images, name: Annotated[str, typer.Option()]) -> None:
        """Move some members to a new category beside it."""
        _done(decisions.split(OPERATOR, category_id(category), _images(images), name).decisions.get())

    @command()
    def add(self, category: Which, images: Images) -> None:
        """Make images members, whatever the votes."""
        _done(decisions.rule(OPERATOR, category_id(category), add=_images(images)))

    @command()
    def remove(self, category: Which, images: Images) -> None:
        """Keep images out, whatever the votes."""
        _done(decisions.rule(OPERATOR, category_id(category), remove=_images(images)))

    @command()
    def release(self, category: Which, images: Images) -> None:
        """Leave added or removed images to the votes again."""
        _done(decisions.rule(OPERATOR, category_id(category), release=_images(images)))

    @command()
    def queue(self, limit: Annotated[int, typer.Option(min=1)] = 20, json: Json = False) -> None:
        """Print the proposals that await an answer, most valuable first: key and question."""
        scope = scope_for(OPERATOR) if json else None
        _print([shapes.proposal(one, scope) for one in proposals.queue(OPERATOR)[:limit]], json, "key", "question")

    @command()
    def answer(self, key: str, answer: Literal["yes", "no"], name: str | None = None) -> None:
        """Accept or refuse a proposal."""
        _done(answering.answer(OPERATOR, key, answer == "yes", name=name))

    @command()
    def history(
        self,
        category: Annotated[str | None, typer.Argument()] = None,
        limit: Annotated[int, typer.Option(min=1, max=10**9)] = 50,
        json: Json = False,
    ) -> None:
        """Print the latest decisions: number, time, who, who undid it, and what."""
        past = decisions.history(OPERATOR, queries.category(OPERATOR, category_id(category)) if category else None)
        _print([decisions.described(one) for one in past[:limit]], json, "id", "time", "by", "undone_by", "summary")

    @command()
    def undo(self, decision: int) -> None:
        """Take a decision back."""
        undone = decisions.undo(OPERATOR, decision)
        say(f"Undone: {decisions.described(undone)['summary']}.")
        _follow_up(undone)

    @command("set-aside")
    def set_aside(self, person: str, restore: Annotated[bool, typer.Option("--restore")] = False) -> None:
        """Stop counting one person's marks or, with --restore, count them again."""
        _done(decisions.set_aside(OPERATOR, people.named(person).pk, not restore))

    @command("dashboard")
    def figures(self) -> None:
        """Print the dashboard's figures and the contributors as JSON."""
        _print_json(dashboard.figures(OPERATOR) | {"contributors": dashboard.contributors(OPERATOR)})


def _images(names: list[str]) -> list[int]:
    finder = ImageFinder(scope_for(OPERATOR))
    return [finder.find(name) for name in (sys.stdin.read().splitlines() if names == ["-"] else names) if name]


def _done(decision: Decision | None) -> None:
    if not decision:
        say("Nothing changed: it was so already.")
        return
    emit(str(decision.pk))
    say(f"{decisions.described(decision)['summary']}.")
    _follow_up(decision)


def _follow_up(decision: Decision) -> None:
    """Most decisions show at once. These need work that no server may be running to do."""
    if decision.action in ("created", "merged", "split", "set_aside"):
        from taxonomy.pipeline import run  # its mathematics would slow every other command

        run.finish()


def _print(rows: list[dict[str, Any]], as_json: bool, *columns: str) -> None:
    if as_json:
        _print_json(rows)
        return
    for row in rows:
        emit("\t".join(printable("" if row[column] is None else str(row[column])) for column in columns))


def _print_json(data: Any) -> None:
    emit(DjangoJSONEncoder().encode(data))
