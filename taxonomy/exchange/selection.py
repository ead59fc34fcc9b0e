"""The part of a snapshot that an export holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from cbvir.errors import Invalid
from taxonomy.exchange.hierarchy import Hierarchy
from taxonomy.exchange.records import APPROVED, PREDICTED, Filing, Picture, Snapshot


@dataclass(frozen=True)
class Selection:
    proposed: bool = True  # categories that no curator has approved
    predicted: bool = True  # members that nobody has confirmed
    min_confidence: float = 0
    categories: Sequence[int] = ()  # only these

    def of(self, whole: Snapshot) -> Snapshot:
        if not 0 <= self.min_confidence <= 1:
            raise Invalid("The least confidence must be between 0 and 1.")
        ids = {pk for pk, concept in whole.concepts.items() if self.proposed or concept.status == APPROVED}
        if unknown := sorted(set(self.categories) - ids):
            raise Invalid(
                "There is no {value}category {unknown} to export.",
                value="" if self.proposed else "approved ",
                unknown=unknown[0],
            )
        return narrowed(whole, set(self.categories) or ids, lambda _, filing: self._admits(filing))

    def _admits(self, filing: Filing) -> bool:
        is_sure_enough = filing.confidence is None or filing.confidence >= self.min_confidence
        return is_sure_enough and (self.predicted or filing.state != PREDICTED)


def narrowed(whole: Snapshot, categories: set[int], admits: Callable[[Picture, Filing], bool]) -> Snapshot:
    def pictures() -> Iterator[Picture]:
        for picture in whole.pictures():
            if filings := [one for one in picture.filings if one.category in categories and admits(picture, one)]:
                yield picture._replace(filings=filings)

    return replace(whole, concepts=Hierarchy(whole.concepts).keeping(categories), pictures=pictures)
