"""Makes categories of a vocabulary, and reports what that does to each term."""

from collections import Counter
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

from cbvir import file_names
from cbvir.accounts.models import Role, User
from cbvir.errors import Invalid
from taxonomy.exchange import promoting, readers
from taxonomy.exchange.readers.terms import Vocabulary

EFFECTS = ("new", "updated", "unchanged", "refused")
MOST_NOTES = 20


class Row(NamedTuple):
    id: int | None  # of its category, if it has one
    name: str
    parents: list[str]
    synonyms: list[str]
    members: int
    effect: str


@dataclass(frozen=True)
class Outcome:
    dry_run: bool
    decision: int | None
    counts: dict[str, int]  # of terms by effect, and of members added
    categories: list[Row]
    notes: list[str]

    def as_data(self) -> dict[str, Any]:
        return vars(self) | {"categories": [row._asdict() for row in self.categories]}


def import_file(
    actor: User, file: IO[bytes], name: str, *, format: str = "", language: str = "en", dry_run: bool = False
) -> Outcome:
    actor.require(Role.CURATOR)
    vocabulary = readers.read(file, name, format, language)
    if not vocabulary.terms:
        raise Invalid(" ".join(["The file holds no terms.", *vocabulary.notes]))
    return _adopt(actor, vocabulary, file_names.safe(name), dry_run)


def promote(actor: User, kind: str, *, dry_run: bool = False, **choice: Any) -> Outcome:
    """`choice` is that of `promoting.read`."""
    vocabulary = promoting.read(actor, kind, **choice)
    if not vocabulary.terms:
        raise Invalid(" ".join([f"There are no such {kind} to make categories of.", *vocabulary.notes[:MOST_NOTES]]))
    return _adopt(actor, vocabulary, f"the pictures' {kind}", dry_run)


def _adopt(actor: User, vocabulary: Vocabulary, source: str, dry_run: bool) -> Outcome:
    from taxonomy import decisions  # its NetworkX would slow the start of every taxonomy command

    vocabulary.check_hierarchy()
    entries = [decisions.Entry(key=key, **vars(term)) for key, term in vocabulary.terms.items()]
    done = decisions.import_categories(actor, entries, source, dry_run=dry_run)
    groups = (done.created, done.updated, done.unchanged, done.left_out)
    effects = {key: effect for effect, keys in zip(EFFECTS, groups, strict=True) for key in keys}
    rows = [
        Row(
            id=None if dry_run and effects[key] == "new" else done.ids.get(key),
            name=term.name,
            parents=[vocabulary.terms[parent].name for parent in dict.fromkeys(term.parents)],
            synonyms=[text.strip() for text in term.synonyms if text.strip()],
            members=len(set(term.images)),
            effect=effects[key],
        )
        for key, term in vocabulary.terms.items()
    ]
    counts, notes = Counter(effects.values()), list(dict.fromkeys(vocabulary.notes))
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [f"Further notes: {len(notes) - MOST_NOTES:,}."]
    if done.left_out:
        notes.append(f"Terms that a curator rejected or deleted earlier stay out: {len(done.left_out):,}.")
    totals = {effect: counts[effect] for effect in EFFECTS} | {"members": done.members}
    return Outcome(dry_run, done.decision.pk if done.decision else None, totals, rows, notes)
