from pathlib import Path
from typing import Annotated

import typer
from django_typer.management import command

from cbvir.accounts.models import OPERATOR
from cbvir.commands import ProductCommand, emit, say
from cbvir.errors import Invalid
from cbvir.library import paths, problems, rules, sources, terminal
from cbvir.library.ingest.scanning import SCANNING
from cbvir.library.kinds import UPLOADS
from cbvir.library.kinds.folder import shown
from cbvir.library.management.reporting import AsJson, CollectionName, add_and_report
from cbvir.library.models import Image, Rule, Source
from cbvir.library.remote import adding
from cbvir.library.stages import drain
from cbvir.library.terminal import printable

Name = Annotated[str, typer.Argument(metavar="SOURCE", help="A source's name or folder.")]
Names = Annotated[list[str] | None, typer.Argument(metavar="[SOURCE]...", help="Without any, all sources.")]
Folder = Annotated[str, typer.Argument(help="A folder within the source. Without it, the whole source.")]
Hosts = Annotated[
    list[str] | None, typer.Option("--allow-host", help="HOST or HOST:PORT, which may have a private address.")
]


class Command(ProductCommand):
    help = "Add remote sources. List, rescan, pause, exclude and move the places that pictures come from."

    @command(name="list")
    def show(self) -> None:
        """List the sources with their counts and rules."""
        for source in _chosen(None):
            images = Image.objects.filter(location__source=source)
            counts = [f"{images.filter(state=state).count():,} {state}" for state in ("present", "missing")]
            counts.append(f"{len(problems.listed(source)):,} problems")
            emit("\t".join([printable(source.name), printable(source.root or source.kind), ", ".join(counts)]))
            for rule in source.rules.order_by("folder"):
                emit(f"\t{printable(rule.folder) or '.'}\t{rule.get_treatment_display().lower()}")

    @command(name="add-iiif")
    def add_iiif(
        self,
        url: Annotated[str, typer.Argument(help="A IIIF manifest or collection, of version 2 or 3.")],
        name: Annotated[str, typer.Option(help="By default, its label.")] = "",
        collection: CollectionName = None,
        hosts: Hosts = None,
        as_json: AsJson = False,
    ) -> None:
        """Add a IIIF repository, and return when it is indexed."""
        add_and_report(
            lambda within: adding.add_iiif(OPERATOR, url, name=name, collection=within, allowed_hosts=hosts or ()),
            collection,
            as_json,
        )

    @command(name="add-urls")
    def add_urls(
        self,
        name: Annotated[str, typer.Argument(help="A new list's name, or that of one to add to.")],
        file: Annotated[Path, typer.Argument(help="One URL a line, or a .csv, .tsv or .xlsx with a url column.")],
        collection: CollectionName = None,
        hosts: Hosts = None,
        as_json: AsJson = False,
    ) -> None:
        """Add pictures by their URLs, and return when they are indexed."""
        pictures = adding.pictures_in_file(file)
        add_and_report(
            lambda within: adding.add_urls(OPERATOR, name, pictures, collection=within, allowed_hosts=hosts or ()),
            collection,
            as_json,
        )

    @command(name="allow-hosts")
    def allow_hosts(self, name: Name, hosts: Annotated[list[str] | None, typer.Argument()] = None) -> None:
        """Replace the hosts of a remote source that may have private addresses."""
        adding.allow_hosts(OPERATOR, sources.named(name), hosts or ())

    @command()
    def rescan(
        self,
        names: Names = None,
        trust_empty: Annotated[
            bool, typer.Option("--trust-empty", help="Take empty folders' files for deleted, not for unmounted.")
        ] = False,
    ) -> None:
        """Look for changes now, and return when they are indexed."""
        for source in _chosen(names):
            sources.rescan(OPERATOR, source, trust_empty=trust_empty)
        self._finish(names)

    @command(name="problems")
    def show_problems(self, names: Names = None) -> None:
        """List what could not be read, with the reason."""
        for source in _chosen(names):
            for problem in problems.listed(source):
                emit(f"{printable(paths.joined(source.name, problem['path']))}\t{problem['reason']}")

    @command()
    def retry(self, names: Names = None) -> None:
        """Read the files that failed again, and list those that still do."""
        for source in _chosen(names):
            problems.retry(OPERATOR, source)
        self._finish(names)

    @command()
    def pause(self, name: Name, folder: Folder = "") -> None:
        """Stop indexing a folder. What is indexed stays searchable."""
        _treat(name, folder, Rule.Treatment.PAUSED)

    @command()
    def first(self, name: Name, folder: Folder = "") -> None:
        """Index a folder before the others."""
        _treat(name, folder, Rule.Treatment.FIRST)

    @command()
    def exclude(self, name: Name, folder: Folder = "") -> None:
        """Leave a folder out. Its pictures are hidden, and their marks are kept."""
        _treat(name, folder, Rule.Treatment.EXCLUDED)

    @command()
    def resume(self, name: Name, folder: Folder = "") -> None:
        """Undo pause, first or exclude."""
        _treat(name, folder, None)

    @command()
    def move(self, name: Name, folder: Annotated[Path, typer.Argument(help="Where it is now.")]) -> None:
        """Say where a source's folder has moved to. No file is moved."""
        source = sources.named(name)
        sources.relocate(OPERATOR, source, folder)
        self._finish([source.name])

    @command()
    def purge(self, name: Name, yes: Annotated[bool, typer.Option("--yes", help="Really do it.")] = False) -> None:
        """Forget a source's missing and excluded pictures for good. Only uploads have their files deleted."""
        source = sources.named(name)
        if not yes:
            count = problems.purgeable(source).count()
            lost = "their marks and their uploaded files" if source.kind == UPLOADS else "their marks"
            raise Invalid(f"Pictures that this would forget, with {lost}: {count:,}. Add --yes to do it.")
        say(f"Missing pictures forgotten: {problems.purge(OPERATOR, source):,}.")

    def _finish(self, names: list[str] | None) -> None:
        try:
            terminal.finish_indexing()
        finally:
            self.show_problems(names)


def _chosen(names: list[str] | None) -> list[Source]:
    return [sources.named(name) for name in names] if names else list(Source.objects.order_by("name"))


def _treat(name: str, folder: str, treatment: Rule.Treatment | None) -> None:
    rules.treat(OPERATOR, sources.named(name), shown(paths.joined(*Path(folder).parts)), treatment)
    drain(SCANNING)  # so that an exclusion holds at once, with no server running
