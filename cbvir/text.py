"""Comparing and checking the text that people type."""

import unicodedata

from cbvir.errors import Invalid, Refusal

ACCENTS = dict.fromkeys(range(0x300, 0x370))


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """The same for texts that differ only in case, spacing or accents. Other scripts' vowel signs are kept."""
    return tidy(unicodedata.normalize("NFKD", text).casefold().translate(ACCENTS))


def fold_name(name: str) -> str:
    """For categories, whose names may be typed as sentences: `Cats.` is `Cats`, though `C++` is not `C`."""
    return fold(name).rstrip(" .,;:。") or fold(name)


def words_of(text: str) -> list[str]:
    """Folded, and split at everything that is not a letter, a digit or a mark on one."""
    return "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in fold(text)).split()


def one_line(text: str, what: str, longest: int, *, required: bool = True) -> str:
    """`text` tidied, or a refusal that calls it `what`, which `makemessages` collects."""
    line = tidy(text)
    if required and not line:
        raise Invalid("{what} cannot be empty.", what=Refusal.translate(what))
    if len(line) > longest:
        raise Invalid(
            "{what} has {count:,} characters, and the limit is {longest:,}.",
            what=Refusal.translate(what),
            count=len(line),
            longest=longest,
        )
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in line):
        raise Invalid("{what} holds a character that is not text.", what=Refusal.translate(what))
    return line
