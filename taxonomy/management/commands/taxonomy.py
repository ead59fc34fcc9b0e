from pathlib import Path
from typing import Annotated, Literal

import typer
from django_typer.management import command

from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, emit, emit_json, say, standard_output
from cbvir.errors import Invalid
from feedback.signals import import_finished
from taxonomy.exchange import delivery, exporting, importing, releases
from taxonomy.exchange.readers.terms import MOST_LEVELS
from taxonomy.exchange.writers.data_set import LEFT_OUT
from taxonomy.management.arguments import category_id
from taxonomy.models import Category
from taxonomy.pipeline.progress import has_new_marks

Formats = Literal["json", "turtle", "jsonld", "graphml", "memberships", "votes", "dataset", "xmp"]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class Command(ProductCommand):
    help = "Import, export, release or rebuild the categories."

    @command(name="import")
    def import_(
        self,
        file: Annotated[Path, typer.Argument(help="SKOS, a Lightroom keyword list or a table.")],
        format: Annotated[
            Literal["turtle", "jsonld", "rdfxml", "lightroom", "table"] | None,
            typer.Option(help="Where the file's suffix does not tell."),
        ] = None,
        language: Annotated[str, typer.Option(help="Of the SKOS labels to take.")] = "en",
        dry_run: DryRun = False,
        as_json: AsJson = False,
    ) -> None:
        """Add a vocabulary's terms as approved categories."""
        try:
            content = file.open("rb")
        except OSError as error:
            raise Invalid(f"{file} cannot be read: {error.strerror}.") from error
        with content:
            done = importing.import_file(
                OPERATOR, content, file.name, format=format or "", language=language, dry_run=dry_run
            )
        _report(done, as_json)

    @command()
    def promote(
        self,
        kind: Annotated[Literal["folders", "keywords"], typer.Argument(help="Folder names, or the files' keywords.")],
        source: Annotated[str, typer.Option(help="Only this source.")] = "",
        under: Annotated[str, typer.Option(help="Only what lies below this folder or keyword.")] = "",
        levels: Annotated[int, typer.Option(min=1, max=MOST_LEVELS, help="How deep to go.")] = MOST_LEVELS,
        min_images: Annotated[int, typer.Option(min=1, help="Leave out those with fewer pictures.")] = 1,
        dry_run: DryRun = False,
        as_json: AsJson = False,
    ) -> None:
        """Make approved categories of folders or keywords, with their pictures as members."""
        done = importing.promote(
            OPERATOR, kind, source=source, under=under, levels=levels, min_images=min_images, dry_run=dry_run
        )
        _report(done, as_json)

    @command()
    def export(
        self,
        format: Formats = "json",
        to: Annotated[Path | None, typer.Option(help="A new or empty folder, for dataset and xmp.")] = None,
        release: Annotated[str, typer.Option(help="A release's name, in place of today's categories.")] = "",
        proposed: Annotated[
            bool | None, typer.Option("--proposed/--approved-only", help="Default: proposed too, except for xmp.")
        ] = None,
        predicted: Annotated[
            bool | None, typer.Option("--predicted/--confirmed-only", help="Default: predicted too, except for xmp.")
        ] = None,
        min_confidence: Annotated[float | None, typer.Option(help="Default: 0, and 0.8 for dataset.")] = None,
        category: Annotated[list[str] | None, typer.Option(help="Only this one, by id or name. Repeatable.")] = None,
    ) -> None:
        """Print the categories, their members or the votes, or write a data set or sidecars to a folder."""
        if not release and has_new_marks():  # no worker may be running
            import_finished.send(Command)
        export = exporting.prepare(
            OPERATOR,
            format,
            release=release,
            proposed=proposed,
            predicted=predicted,
            min_confidence=min_confidence,
            categories=[int(one) if one.isdecimal() else category_id(one) for one in category or ()],
        )
        if export.is_folder != bool(to):
            raise Invalid(f"{format} is printed, and takes no --to." if to else f"{format} needs --to and a folder.")
        if not to:
            export.write(standard_output())
            return
        say(f"Wrote {delivery.into_folder(export.files(), to):,} files to {to}.")
        if (to / LEFT_OUT).is_file():
            say(f"Some originals are missing or have changed. {LEFT_OUT} lists them.")

    @command()
    def release(self, name: str, note: Annotated[str, typer.Option(help="What is new in it.")] = "") -> None:
        """Freeze the categories and their members under a name, for `export --release`."""
        from taxonomy.pipeline import run

        run.finish()
        say(f'Released "{releases.create(OPERATOR, name, note)}".')

    @command(name="delete-release")
    def delete_release(
        self, name: str, yes: Annotated[bool, typer.Option("--yes", help="Really do it.")] = False
    ) -> None:
        """Delete a release for good."""
        if not yes:
            raise Invalid("A deleted release can never be exported again. Add --yes to do it.")
        releases.delete(OPERATOR, name)

    @command()
    def releases(self, as_json: AsJson = False) -> None:
        """List the releases, the newest first."""
        rows = [releases.described(release) for release in releases.listed(OPERATOR)]
        if as_json:
            emit_json(rows)
        else:
            for row in rows:
                emit("\t".join(row.values()))

    @command()
    def rebuild(self) -> None:
        """Recompute the categories from all the marks. Ids and curators' decisions stay."""
        from taxonomy.pipeline import run

        run.rebuild(OPERATOR)
        say(f"There are {Category.objects.shown().count():,} categories.")


def _report(done: importing.Outcome, as_json: bool) -> None:
    if as_json:
        emit_json(done.as_data())
    else:
        for row in done.categories:
            emit("\t".join([row.effect, row.name, "; ".join(row.parents), str(row.members)]))
    for note in done.notes:
        say(note)
    counts = "{new:,} new, {updated:,} updated, {unchanged:,} unchanged, {members:,} members added".format(
        **done.counts
    )
    say(f"Dry run, so nothing has changed: {counts}." if done.dry_run else f"Imported: {counts}.")
    if not done.dry_run:
        import_finished.send(Command)
