"""A grid is the rows of a text file or a sheet, as text cells, before their layout is known."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.data.layout import Kind
from ...core.data.table import LazyTexts
from ...core.errors import quote
from ...core.frozen import Notice
from ..source import Source
from .notation import Notation, rough_number, rough_value

FEWEST_POINTS = 5
"""Fewer values than this may run one way by chance."""
YEARS = range(1900, 2101)

_ROUGHEST = 0.25
"""The most that neighbouring channels differ, as a share of unrelated values' mean square."""
_HEAD_ROWS = 500
_HEAD_CELLS = 100_000
_FEWEST_WIDE_ROWS = 6


class Row(NamedTuple):
    line: int
    cells: list[str]
    """The cells have no outer spaces, and at least one is not empty."""

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is not empty."""
        extent = len(self.cells)
        while not self.cells[extent - 1]:
            extent -= 1
        return extent

    @property
    def margin(self) -> int:
        """The number of empty cells before the first that is filled."""
        return next(column for column, cell in enumerate(self.cells) if cell)

    @property
    def n_filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def is_numeric(self) -> bool:
        return all(rough_value(cell) is not None for cell in self.cells if cell)


@dataclass(frozen=True)
class Grid:
    source: Source
    format: str
    rows: Callable[[], Iterator[Row]]
    """Starts a pass over the rows, so that a large file is never held as separate cells."""
    decimal: str | None
    separator: str | None = None
    """The character between cells. A workbook has none."""
    warnings: tuple[Notice, ...] = ()
    kinds: Mapping[str, Kind] | None = None
    """The kinds that the file declares, if it does. Its first row is then the header, and the
    columns listed here are never part of a spectrum."""

    @cached_property
    def head(self) -> list[Row]:
        """The first rows, from which the layout is told."""
        rows: list[Row] = []
        n_cells = 0
        for row in self.rows():
            rows.append(row)
            n_cells += min(len(row.cells), _HEAD_CELLS // _FEWEST_WIDE_ROWS)
            if len(rows) == _HEAD_ROWS or n_cells > _HEAD_CELLS:
                break
        if not rows:
            raise self.source.refuse("it is empty.")
        return rows

    @property
    def _line_word(self) -> str:
        return "row" if self.separator is None else "line"

    def line(self, number: int) -> str:
        return f"{self._line_word} {number}"

    def cell_place(self, line: int, heading: str) -> str:
        return f"{self.line(line)}, column {quote(heading)}"

    def named_place(self, lines: Sequence[int], heading: str, row: int) -> str:
        return self.cell_place(lines[row], heading)

    def places(self, lines: Sequence[int]) -> Sequence[str]:
        word, label = self._line_word, self.source.label
        return LazyTexts(len(lines), partial(_place, word, lines, label))

    def notation(self, texts: Sequence[str]) -> Notation:
        return Notation(self.source, texts, self.decimal, commas_separate=self.separator == ",")


def _place(word: str, lines: Sequence[int], label: str, row: int) -> str:
    return f"{word} {lines[row]} of {label}"


def numbers_in(cells: Sequence[str]) -> list[float]:
    return [number for number in map(rough_number, cells) if number is not None]


def is_monotonic(values: Sequence[float]) -> bool:
    pairs = list(pairwise(values))
    return bool(pairs) and (all(a < b for a, b in pairs) or all(a > b for a, b in pairs))


def is_steady(values: Sequence[float]) -> bool:
    """Tell whether values advance as an axis does: one way, mostly in steps like the last."""
    steps = [abs(b - a) for a, b in pairwise(values)]
    alike = [min(pair) >= 0.8 * max(pair) for pair in pairwise(steps)]
    return len(values) >= 3 and is_monotonic(values) and sum(alike) >= 0.8 * len(alike)


def is_smooth(values: Sequence[float]) -> bool:
    """Tell whether each value is much like its neighbours, as along a spectrum."""
    return bool(np.mean(np.diff(values) ** 2) < 2 * _ROUGHEST * np.var(values))
