"""Finds a table's header below any title, and sorts its columns into named ones and channels."""

import re
from collections import Counter
from dataclasses import dataclass

from ...core.data.cells import fold, is_missing
from ...core.errors import quote
from .grid import Grid, Row, is_monotonic, is_steady, numbers_in
from .notation import rough_number

_COLUMNS_EXAMINED = 64
_ROWS_EXAMINED = 20
_WITH_UNIT = re.compile(r"([-+−0-9.,]+) ?[(\[]?(nm|[uµμ]m|cm-1|cm\^-1|cm⁻¹|1/cm)[)\]]?", re.I)
_PANDAS_UNNAMED = re.compile(r"Unnamed: [0-9]+(?:\.[0-9]+)?")


@dataclass(frozen=True)
class Header:
    index: int
    """Among the grid's rows."""
    row: Row
    named: dict[str, int]
    unnamed: list[int]
    channels: list[int]
    axis: list[str]
    """The channels' headings, without any unit."""


def read_header(grid: Grid, *, with_spectra: bool) -> Header:
    source, index = grid.source, _find_header(grid.head)
    row = grid.head[index]
    cells = ["" if _PANDAS_UNNAMED.fullmatch(cell) else cell for cell in row.cells[: row.extent]]
    axis = _find_channels(cells) if with_spectra else {}
    source.limits.check("max_channels", len(axis), f"The number of channels in {source.label}")
    source.check_columns(len(cells) - len(axis))
    _require_axis(grid, row, axis)
    seen: dict[str, int] = {}
    for column, cell in enumerate(cells):
        if cell and seen.setdefault(cell, column) != column:
            raise source.refuse(
                f"columns {seen[cell] + 1} and {column + 1} of the header ({grid.line(row.line)}) "
                f"are both {quote(cell)}. The header must give each column its own name."
            )
    return Header(
        index,
        row,
        named={cell: column for cell, column in seen.items() if column not in axis},
        unnamed=[column for column, cell in enumerate(cells) if not cell],
        channels=list(axis),
        axis=list(axis.values()),
    )


def _require_axis(grid: Grid, row: Row, axis: dict[int, str]) -> None:
    """Refuses a first sample that stands in for the header, and a mistyped position."""
    positions = numbers_in(list(axis.values()))
    in_order = len(positions) < 5 or is_monotonic(positions) or is_steady(sorted(positions))
    if not in_order and "id" not in map(fold, row.cells):
        raise grid.source.refuse(
            f"the numbers in {grid.line(row.line)} run up and down, so they are not an axis. "
            "Add a header that names the columns and gives each channel's position."
        )
    for column, cell in enumerate(row.cells):
        if cell[:1].isdigit() and column not in axis and axis.keys() >= {column - 1, column + 1}:
            raise grid.source.refuse(
                f"column {column + 1} of the header ({grid.line(row.line)}) is {quote(cell)}, "
                "but the spectrum around it needs a number there."
            )


def _find_channels(cells: list[str]) -> dict[int, str]:
    bare = {column: cell for column, cell in enumerate(cells) if rough_number(cell) is not None}
    matches = {c: match for c, cell in enumerate(cells) if (match := _WITH_UNIT.fullmatch(cell))}
    # One or two columns such as "254 nm" are readings of their own, not a spectrum.
    if bare or len(matches) < 3 or len({match[2].lower() for match in matches.values()}) > 1:
        return bare
    return {column: match[1] for column, match in matches.items()}


def _find_header(head: list[Row]) -> int:
    """The first row about as wide as the table, unless a better header follows before any data."""
    cells_by_extent: Counter[int] = Counter()
    for row in head:
        cells_by_extent[row.extent] += row.extent
    width = cells_by_extent.most_common(1)[0][0]
    best = next(
        index
        for index, row in enumerate(head)
        if row.extent == width or (2 * row.extent > width and not row.cells[0].startswith("# "))
    )
    body = [row for row in head[best + 1 :] if 2 * row.extent > width][-_ROWS_EXAMINED:]
    numeric = [c for c in range(min(width, _COLUMNS_EXAMINED)) if _is_numeric(body, c)]
    if not numeric:
        return _skip_narrow_notes(head, best, width)
    # "price" above "12,5" is a header over split numbers, not a title: let the rows be reported.
    if best and head[best].is_numeric() and not _names(head[best], body[-1], numeric):
        return best - 1 if head[best].cells[0] else best
    for index in range(best + 1, len(head) - 1):
        row = head[index]
        if _names(row, body[-1], numeric):
            after_gap = row.line > head[index - 1].line + 1
            if row.n_filled + after_gap > head[best].n_filled:
                best = index
        elif row.extent >= width or len(numbers_in([row.cell(c) for c in numeric])) > 1:
            break
    return best


def _skip_narrow_notes(head: list[Row], first: int, width: int) -> int:
    """Among words alone, only an empty line sets notes apart from the header."""
    full = next(index for index, row in enumerate(head) if row.extent >= width)
    return full if full > first + 1 and head[full].line > head[full - 1].line + 1 else first


def _is_numeric(body: list[Row], column: int) -> bool:
    cells = [row.cell(column) for row in body if not is_missing(row.cell(column))]
    return bool(cells) and 2 * len(numbers_in(cells)) >= len(cells)


def _names(row: Row, sample: Row, numeric: list[int]) -> bool:
    """Whether a row has words or an axis where the table has numbers."""
    cells = [row.cell(column) for column in numeric]
    if numbers := numbers_in(cells):
        below = [sample.cell(c) for c in numeric if rough_number(row.cell(c)) is not None]
        return is_steady(numbers) and not is_steady(numbers_in(below))
    return not all(map(is_missing, cells))
