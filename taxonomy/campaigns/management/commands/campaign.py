from pathlib import Path
from typing import Annotated, Literal

import typer
from django_typer.management import command

from cbvir.accounts import people
from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, emit, emit_json, say, standard_output
from cbvir.errors import Invalid
from cbvir.library.scope import scope_for
from cbvir.tables import write_table
from feedback.signals import import_finished
from taxonomy.campaigns import access, answering, audits, reports, running, subjects, tables
from taxonomy.management.arguments import category_id

Id = Annotated[int, typer.Argument(metavar="CAMPAIGN", help="Its id, as `campaign list` shows it.")]
Person = Annotated[str, typer.Option("--as", metavar="NAME", help="The member who answers.")]
Table = Annotated[Path, typer.Argument(help="CSV or .xlsx: image, and answer or label.")]
Title = Annotated[str | None, typer.Option(help="The question as members see it.")]
Instructions = Annotated[str | None, typer.Option(help="Shown above every grid.")]
Target = Annotated[float | None, typer.Option(help="The share of right labels to stop at; 0.95 at first.")]
Budget = Annotated[int | None, typer.Option(help="The most answers to ask for; 0 for no limit.")]


class Command(ProductCommand):
    help = "Label many images with few answers, and audit the labels."

    @command()
    def start(
        self,
        labels: Annotated[list[str], typer.Argument(help="One asks yes or no; several ask which one.")],
        folder: Annotated[str, typer.Option(help="Only this folder, relative to its source.")] = "",
        category: Annotated[str, typer.Option(help="Only this category's members, by its id or name.")] = "",
        search: Annotated[str, typer.Option(help="Only the best matches of these words.")] = "",
        matches: Annotated[int, typer.Option(min=1, help="How many best matches.")] = subjects.USUAL_MATCHES,
        example: Annotated[list[str] | None, typer.Option(metavar="LABEL=IMAGE", help="A path or id; repeat.")] = None,
        title: Title = None,
        instructions: Instructions = None,
        target: Target = None,
        budget: Budget = None,
    ) -> None:
        """Start a campaign, and print its id."""
        about = subjects.About(
            folder=folder, category=category_id(category) if category else None, text=search, matches=matches
        )
        settings = {"title": title, "instructions": instructions, "target": target, "budget": budget}
        examples = running.read_examples(OPERATOR, example or [], labels)
        emit(str(running.start(OPERATOR, labels, about, examples=examples, **settings).pk))

    @command()
    def audit(
        self,
        category: Annotated[str, typer.Option(help="The category to audit, by its id or name.")] = "",
        campaign: Annotated[int | None, typer.Option(help="The id of the campaign whose labels to audit.")] = None,
        size: Annotated[int, typer.Option(help="How many images to draw.")] = audits.USUAL_SIZE,
        votes: Annotated[int, typer.Option(help="How many people judge each.")] = 1,
    ) -> None:
        """Start a random audit, and print its id. It is answered like a campaign."""
        audited = category_id(category) if category else None
        emit(str(audits.start(OPERATOR, category=audited, campaign=campaign, size=size, votes=votes).pk))

    @command(name="list")
    def list_(self) -> None:
        """Print every campaign and audit as JSON."""
        emit_json([reports.brief(campaign) for campaign in access.campaigns(OPERATOR)])

    @command()
    def status(self, campaign_id: Id) -> None:
        """Print its progress, counts and estimates as JSON."""
        emit_json(reports.for_curator(OPERATOR, access.campaign(OPERATOR, campaign_id)))

    @command()
    def change(
        self,
        campaign_id: Id,
        title: Title = None,
        instructions: Instructions = None,
        target: Target = None,
        budget: Budget = None,
        closed: Annotated[bool | None, typer.Option("--close/--reopen", help="Closing keeps every answer.")] = None,
    ) -> None:
        """Change its wording, target or budget, or close it."""
        settings = {"title": title, "instructions": instructions, "target": target, "budget": budget, "closed": closed}
        running.change(OPERATOR, access.campaign(OPERATOR, campaign_id), **settings)

    @command(name="next")
    def next_(self, campaign_id: Id, person: Person, size: int = 50) -> None:
        """Print the images to answer next, as a table to fill in. It has no rows when nothing is left to ask."""
        actor = people.named(person)
        campaign = access.campaign(actor, campaign_id)
        grid = answering.next_grid(actor, campaign, size)
        images = scope_for(actor).images().filter(pk__in=grid.images if grid else [])
        write_table(
            standard_output(),
            ("image", "source", "answer", "note"),
            ((*row, "", "") for row in images.values_list("location__path", "location__source__name")),
        )
        if not grid:
            status = reports.for_member(actor, campaign)["status"]
            say(f"There is nothing to ask {actor.name}. The campaign's status is: {status}.")

    @command()
    def answer(self, campaign_id: Id, file: Table, person: Person) -> None:
        """Record a table's answers, and return when the categories reflect them. A note flags its image."""
        actor = people.named(person)
        say(f"Recorded {tables.answer(actor, access.campaign(actor, campaign_id), file):,} answers.")
        import_finished.send(Command)

    @command()
    def undo(self, campaign_id: Id, person: Person) -> None:
        """Withdraw this person's last grid or table."""
        actor = people.named(person)
        campaign = access.campaign(actor, campaign_id)
        if not (grid := answering.last_answered(actor, campaign)):
            raise Invalid(f"{actor.name} has no answers to undo.")
        answering.undo(actor, campaign, grid.pk)
        say(f"Withdrew {len(grid.answers):,} answers.")
        import_finished.send(Command)

    @command()
    def predictions(self, campaign_id: Id, file: Table, model: Annotated[str, typer.Option(help="Its name.")]) -> None:
        """Record a model's predictions as one more voter."""
        campaign = access.campaign(OPERATOR, campaign_id)
        words, _ = tables.read(OPERATOR, campaign, file)
        recorded = tables.predict(OPERATOR, campaign, model, words)
        say(f"Recorded {recorded:,} predictions. {len(words) - recorded:,} were about images outside the campaign.")
        import_finished.send(Command)

    @command()
    def export(self, campaign_id: Id, format: Literal["csv", "json"] = "csv") -> None:
        """Print every image's label, with its state and confidence."""
        labels = reports.Labels(OPERATOR, access.campaign(OPERATOR, campaign_id))
        if format == "json":
            emit_json(list(labels))
        else:
            write_table(standard_output(), reports.LABEL_COLUMNS, labels)

    @command()
    def flags(self, campaign_id: Id) -> None:
        """Print the flagged images with their notes."""
        flags = reports.flags(OPERATOR, access.campaign(OPERATOR, campaign_id))
        write_table(standard_output(), ("id", "image", "user", "note", "time"), map(reports.flag_row, flags))
