"""An evaluation's results, as a text table and as a page that needs no other file."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from statistics import fmean, median

from feedback.evaluation.plots import bar_plot, line_plot
from feedback.evaluation.trials import CategoryResult, Hunt, Plan

Table = list[list[str]]  # the first row is the heading

STYLE = (
    "body{font:16px/1.5 system-ui,sans-serif;max-width:56rem;margin:2rem auto;padding:0 1rem;color:#222}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}figure{margin:2rem 0}figcaption{font-weight:600}"
    "th,td{padding:.2rem .7rem;border-bottom:1px solid #ddd;text-align:right}tr>:first-child{text-align:left}"
)


@dataclass(frozen=True)
class Row:
    label: str
    targets: Mapping[str, Sequence[Hunt]]  # by profile
    category: CategoryResult

    @property
    def hunts(self) -> list[Hunt]:
        return [hunt for hunts in self.targets.values() for hunt in hunts]

    @property
    def ranks(self) -> list[float]:
        """The target's median rank after each round. A target that has been shown counts as first."""
        rounds = max(len(hunt.ranks) for hunt in self.hunts)
        return [median(hunt.ranks[at] if at < len(hunt.ranks) else 1 for hunt in self.hunts) for at in range(rounds)]


def _percent(flags: Sequence[bool]) -> str:
    return f"{fmean(flags):.0%}" if flags else "-"


@dataclass(frozen=True)
class Report:
    title: str
    plan: Plan
    images: int
    categories: int
    chance_pages: float
    rows: Sequence[Row]

    def effectiveness(self, hunts: Sequence[Hunt]) -> float:
        """MUSE's Equation 5: how many times fewer pages than a random search."""
        return self.chance_pages / fmean(hunt.pages for hunt in hunts)

    def _summary(self) -> str:
        plan = self.plan
        return (
            f"{self.images:,} images in {self.categories:,} categories, pages of {plan.page_size}, seed {plan.seed}. "
            f"Searchers are simulated. They give up on a target after {plan.most_pages} pages, so chance takes "
            f"{self.chance_pages:.1f}. They judge likeness by folder, colour histogram and embedding, which favours "
            f"learners that use those two. In category searches {plan.wrong_marks:.0%} of their marks are wrong."
        )

    def _tables(self) -> dict[str, Table]:
        targets = [["Learner", "Pages", "Best", "Worst", "Found", "Effectiveness", "Steady", "Oscillating"]]
        profiles = [["Learner", *(profile.title() for row in self.rows[:1] for profile in row.targets)]]
        rounds = max((len(row.category.precision) for row in self.rows), default=0)
        categories = [["Learner", "Found", *(f"Round {at + 1}" for at in range(rounds))]]
        for row in self.rows:
            pages = [hunt.pages for hunt in row.hunts]
            steady = [hunt.steady for hunt in row.hunts if hunt.steady is not None]
            lengths = [f"{fmean(pages):.1f}", str(min(pages)), str(max(pages))]
            success = [_percent([hunt.found for hunt in row.hunts]), f"{self.effectiveness(row.hunts):.1f}"]
            targets.append([row.label, *lengths, *success, _percent(steady), _percent([not one for one in steady])])
            profiles.append([row.label, *(f"{self.effectiveness(hunts):.1f}" for hunts in row.targets.values())])
            categories.append([row.label, *(f"{share:.2f}" for share in (row.category.found, *row.category.precision))])
        return {
            "Target test": targets,
            "Effectiveness by profile": profiles,
            "Category test: matches found, and precision by round": categories,
        }

    def text(self) -> str:
        blocks = [self.title, self._summary()]
        for heading, table in self._tables().items():
            widths = [max(map(len, column)) for column in zip(*table, strict=True)]
            lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in table]
            blocks.append("\n".join([heading, *lines]))
        return "\n\n".join(blocks)

    def html(self) -> str:
        parts = [f"<h1>{escape(self.title)}</h1><p>{escape(self._summary())}</p>"]
        for heading, (names, *rows) in self._tables().items():
            head = "".join(f'<th scope="col">{escape(name)}</th>' for name in names)
            body = "".join("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>" for row in rows)
            parts.append(f"<h2>{heading}</h2><table><tr>{head}</tr>{body}</table>")
        ranks = {row.label: row.ranks for row in self.rows}
        lowest = max((rank for each in ranks.values() for rank in each), default=1)
        parts += [
            "<h2>Plots</h2>",
            bar_plot("Effectiveness against chance", {row.label: self.effectiveness(row.hunts) for row in self.rows}),
            line_plot("The target's median rank (lower is better)", ranks, 20 * math.ceil(lowest / 20)),
            line_plot("Precision in category searches", {row.label: row.category.precision for row in self.rows}, 1),
        ]
        return (
            '<!doctype html><html lang="en"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width,initial-scale=1">'
            f"<title>{escape(self.title)}</title><style>{STYLE}</style></head><body>{''.join(parts)}</body></html>"
        )
