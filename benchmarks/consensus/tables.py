"""Markdown tables of means over seeds."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np


class Table:
    def __init__(self, title: str, *columns: str) -> None:
        self._title, self._columns = title, columns
        self._rows: dict[str, list[list[float]]] = defaultdict(list)

    def add(self, name: str, figures: Iterable[float]) -> None:
        """Figures that are added under one name are averaged."""
        self._rows[name].append(list(figures))

    def __str__(self) -> str:
        rows = [[name, *(f"{mean:.3f}" for mean in np.mean(runs, axis=0))] for name, runs in self._rows.items()]
        lines = [self._columns, ["---"] + ["---:"] * (len(self._columns) - 1), *rows]
        return f"### {self._title}\n\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
