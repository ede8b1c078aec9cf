"""Finds a table's header below any title, and sorts its columns into named ones and channels."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ...core.data.cells import fold, is_missing, tidy
from ...core.errors import quote
from ..labels import is_unit_label, units_in
from ..overlap import kept_channels
from .channels import Channels, find_channels
from .garbled import check_headings
from .grid import Grid, Row, is_monotonic, is_steady, numbers_in
from .headings import NAMES_SAMPLES, roles
from .notation import rough_number

_COLUMNS_EXAMINED = 64
_ROWS_EXAMINED = 20
_SAMPLES_EXAMINED = 5
_PANDAS_UNNAMED = re.compile(r"Unnamed: [0-9]+(?:\.[0-9]+)?")
_CORNER = re.compile(r"(?i)axis|wave|raman shift")


@dataclass(frozen=True)
class Header:
    index: int
    """The index of the header among the grid's rows."""
    start: int
    """The index of the first sample."""
    row: Row
    named: dict[str, int]
    unnamed: list[int]
    channels: Channels


def read_header(grid: Grid, *, with_spectra: bool) -> Header:
    source, index = grid.source, 0 if grid.kinds is not None else _find_header(grid.head)
    row, body = grid.head[index], grid.head[index + 1 :]
    if _lacks_row_names(grid, row, body):
        row = Row(row.line, ["", *row.cells])
    has_units = grid.kinds is None and _are_units(body)
    examples = [one.cells for one in body[has_units:][:_SAMPLES_EXAMINED]]
    cells = ["" if _PANDAS_UNNAMED.fullmatch(c) else tidy(c) for c in row.cells[: row.extent]]
    free = {column: cell for column, cell in enumerate(cells) if cell not in (grid.kinds or ())}
    channels = find_channels(source, free, examples) if with_spectra else Channels()
    axis = channels.positions
    source.limits.check("max_channels", len(axis), f"The number of channels in {source.label}")
    source.check_columns(len(cells) - len(axis))
    overlaps = _require_axis(grid, row, channels)
    warnings = check_headings(grid, row, channels, examples)
    channels = replace(channels, warnings=(*channels.warnings, *warnings))
    seen: dict[str, int] = {}
    for column, cell in enumerate(cells):
        if cell and seen.setdefault(cell, column) != column and not (overlaps and column in axis):
            raise source.refuse(
                f"columns {seen[cell] + 1} and {column + 1} of the header ({grid.line(row.line)}) "
                f"are both {quote(cell)}. The header must give each column its own name."
            )
    # The corner above the samples' names may describe the numbers beside and below it.
    if axis and examples and _CORNER.match(cells[0]) and not numbers_in(examples[0][:1]):
        channels = replace(channels, units=channels.units.filled_from(units_in(cells[0], cells[0])))
    # So may the heading of an empty column just before them, such as "Wavelengths (nm)".
    label = min(axis, default=0) - 1
    if label >= 0 and roles([cells[label]])[0].is_axis and not any(r.cell(label) for r in body):
        channels = replace(channels, units=channels.units.filled_from(units_in(cells[label], "")))
    return Header(
        index,
        index + 1 + has_units,
        row,
        named={cell: column for cell, column in seen.items() if column not in axis},
        unnamed=[column for column, cell in enumerate(cells) if not cell],
        channels=channels,
    )


def _lacks_row_names(grid: Grid, header: Row, body: list[Row]) -> bool:
    """Tell whether the header is one cell short, as R writes it above row names."""
    width = header.extent + 1
    if not body or any(len(row.cells) != width for row in body) or len(header.cells) == width:
        return False
    names = [row.cells[0] for row in body]
    if not all(names) or len(set(names)) < len(names) or not any(row.cells[-1] for row in body):
        return False
    # Numbers that their decimal commas split would leave the header short too.
    may_be_split = grid.separator == "," and not any("." in "".join(row.cells) for row in body)
    if may_be_split or fold(header.cells[0]) in NAMES_SAMPLES:
        return False
    return not numbers_in(names) or (
        all(map(str.isdigit, names)) and is_monotonic(numbers_in(names))
    )


def _are_units(body: list[Row]) -> bool:
    """Tell whether the first row has units, and no number, above the columns of numbers."""
    if len(body) < 2 or numbers_in(body[0].cells):
        return False
    columns = range(min(len(body[0].cells), _COLUMNS_EXAMINED))
    cells = [body[0].cells[c] for c in columns if _is_numeric(body[1:_ROWS_EXAMINED], c)]
    # Dashes beside a name are a sample with no values.
    if {*cells} <= {"", "-"} and not all(map(is_unit_label, filter(None, body[0].cells))):
        return False
    return 2 * sum(map(is_unit_label, cells)) >= len(cells) - cells.count("") > 0


def _require_axis(grid: Grid, row: Row, channels: Channels) -> bool:
    """Refuse a first sample that stands in for the header.

    Return whether the axis steps back where detectors overlap.
    """
    positions = numbers_in(list(channels.positions.values()))
    in_order = len(positions) < 5 or is_monotonic(positions)
    overlaps = not in_order and kept_channels(np.array(positions)) is not None
    if not (in_order or overlaps or is_steady(sorted(positions)) or "id" in map(fold, row.cells)):
        raise grid.source.refuse(
            f"the numbers in {grid.line(row.line)} run up and down, so they are not an axis. "
            "Add a header that names the columns and gives each channel's position."
        )
    return overlaps


def _find_header(head: list[Row]) -> int:
    """Find the first row about as wide as the table, or a better header before any data."""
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
    """Pass over notes above a table of words, where only an empty line sets them apart."""
    full = next(index for index, row in enumerate(head) if row.extent >= width)
    return full if full > first + 1 and head[full].line > head[full - 1].line + 1 else first


def _is_numeric(body: list[Row], column: int) -> bool:
    cells = [row.cell(column) for row in body if not is_missing(row.cell(column))]
    return bool(cells) and 2 * len(numbers_in(cells)) >= len(cells)


def _names(row: Row, sample: Row, numeric: list[int]) -> bool:
    """Tell whether a row has words or an axis where the table has numbers."""
    cells = [row.cell(column) for column in numeric]
    if numbers := numbers_in(cells):
        below = [sample.cell(c) for c in numeric if rough_number(row.cell(c)) is not None]
        return is_steady(numbers) and not is_steady(numbers_in(below))
    return not all(map(is_missing, cells))
