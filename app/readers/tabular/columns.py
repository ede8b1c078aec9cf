"""Spectra that run down columns beside an axis: instruments' exports and transposed tables."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from ...core.data.cells import Cell, is_missing
from ...core.data.table import Spectra, Table
from ...core.errors import quote
from ...core.numerics.arrays import Floats
from ..source import spectra_table
from .grid import Grid, Row
from .headings import Role, as_lines, roles, vendor_of
from .notation import Notation, join_cells, rough_number

_STATED_POINTS = re.compile(
    r"(?m)^(?:NPOINTS|Number of Pixels in (?:Processed )?Spectrum:)\s+([0-9]{1,9})\s*$"
)


def read_columns(grid: Grid, header: Row | None, start: int) -> Table:
    """The spectra whose first values are in row `start` of the grid."""
    source, preamble = grid.source, grid.head[:start]
    headings = _headings(header, grid.head[start])
    found = roles(headings) if header else [Role.OTHER] * len(headings)
    axes, signals = _choose_columns(grid, found, start)
    source.check_shape(len(signals), 1)
    used = axes + signals
    is_series = Role.POSITION in found
    lines, texts, footer = _collect(grid, start, found, used)
    _require_whole(grid, preamble, footer, len(lines))

    def place(row: int, at: int) -> str:
        heading = headings[used[at]]
        return f"{grid.line(lines[row])}, column {quote(heading) if heading else used[at] + 1}"

    notation = grid.notation(texts)
    numbers = notation.matrix(texts, place).T
    if is_series and len(used) == 2:
        blocks = [_split_series(grid, numbers[0], numbers[1])]
    else:
        source.check_shape(len(signals), len(lines))
        blocks = _pair_with_axes(numbers, axes, signals)
    names = [headings[column] for column in signals]
    if len(names) == 1 or not all(names) or len(set(names)) < len(names):
        names = []
    else:
        grid.require_text()
    plain = grid.format if names or grid.separator is None else "text"
    warnings = (*grid.warnings, *notation.notices)
    table = spectra_table(vendor_of(preamble) or plain, blocks, names, warnings)
    if not names or header is None:
        return table
    labelled = [row for row in (*preamble, *footer) if row.line > header.line]
    columns = _properties(grid, notation, labelled, signals)
    return replace(table, columns=columns, typed=not columns)


def _properties(
    grid: Grid, notation: Notation, rows: list[Row], signals: list[int]
) -> dict[str, list[Cell]]:
    """Rows such as "fat, 22.5, 40.1" above or below named spectra. A row of units is not one."""
    columns: dict[str, list[Cell]] = {}
    for row in rows:
        name, cells = row.cells[0], [row.cell(column) for column in signals]
        if not name or not any(cells) or roles([name])[0].is_axis:
            continue
        if name in columns:
            raise grid.source.refuse(f"{grid.line(row.line)} repeats the name {quote(name)}.")
        place = partial(_property_place, grid.line(row.line), signals)
        columns[name] = list(notation.column(cells, join_cells(cells), place))
    grid.source.check_columns(len(columns))
    return columns


def _property_place(line: str, signals: list[int], index: int) -> str:
    return f"{line}, column {signals[index] + 1}"


def _headings(header: Row | None, first: Row) -> list[str]:
    if header is None:
        return [""] * first.extent
    cells = header.cells[: header.extent]
    # Renishaw pads its headings, but not its numbers, with a second tab.
    if cells[0].startswith("#") and header.n_filled == first.extent:
        return [cell for cell in cells if cell]
    return cells


def _choose_columns(grid: Grid, found: list[Role], start: int) -> tuple[list[int], list[int]]:
    """The axis columns (one, or one before each spectrum) and the columns of values."""
    if len(found) == 1:
        return [], [0]
    body = grid.head[start:]
    filled = [c for c in range(len(found)) if any(row.cell(c) for row in body)]
    candidates = [column for column in filled if found[column].is_axis]
    if Role.PIXEL in found and len(body) > 400:
        # An axis that is blank so far may begin further along the detector.
        candidates = [
            c for c, role in enumerate(found) if role.is_axis and _is_used(grid, start, c)
        ]
    best = min((found[column] for column in candidates), default=None)
    axes = [column for column in candidates if found[column] is best] or [0]
    others = [c for c, role in enumerate(found) if c not in axes and not role.is_axis]
    if any(found[column] is Role.PROCESSED for column in others) and (
        Role.PIXEL in found or Role.OTHER not in found
    ):
        return axes, [column for column in others if found[column] is Role.PROCESSED]
    # Beside columns with free names, "reference" is one more sample's name.
    worst = Role.BACKGROUND if Role.OTHER in found and Role.PIXEL not in found else Role.OTHER
    signals = [column for column in others if found[column] <= worst]
    unnamed = [c for c in others if found[c] is Role.BLANK and c in filled and c > axes[0]]
    return axes, sorted(signals + unnamed) or [c for c in others if found[c] is Role.RAW]


def _is_used(grid: Grid, start: int, column: int) -> bool:
    return any(row.cell(column) for row in islice(grid.rows(), start, None))


def _collect(
    grid: Grid, start: int, found: list[Role], used: list[int]
) -> tuple[list[int], list[str], list[Row]]:
    """The line numbers and wanted cells of the rows of numbers, and the rows after them."""
    source = grid.source
    has_pixels = Role.PIXEL in found
    key = found.index(Role.PIXEL) if has_pixels else used[0]
    lines: list[int] = []
    texts: list[str] = []
    footer: list[Row] = []
    pending: list[tuple[int, str]] = []
    for row in islice(grid.rows(), start, None):
        if footer or not _is_data(row, key):
            _note_footer(grid, row, footer, len(found))
            continue
        if row.extent > len(found):
            raise source.refuse(
                f"{grid.line(row.line)} has {row.extent} cells where {len(found)} are expected."
            )
        cells = [row.cell(column) for column in used]
        # Detectors' outer pixels are listed with no position or no value.
        is_outer = has_pixels and len(row.cells) >= len(found) and any(map(is_missing, cells))
        if not is_outer:
            for line, text in (*pending, (row.line, join_cells(cells))):
                lines.append(line)
                texts.append(text)
            pending = []
        elif lines and not pending:
            pending = [(row.line, join_cells(cells))]
        if Role.POSITION not in found and len(lines) > source.limits.max_channels:
            source.check_shape(1, len(lines))
    source.check_shape(1, min(len(lines), 1))
    return lines, texts, footer


def _is_data(row: Row, key: int) -> bool:
    """A row whose axis cell is bad still counts if it has numbers, so that it is reported."""
    if rough_number(row.cell(key)) is not None:
        return True
    has_numbers = any(rough_number(cell) is not None for cell in row.cells)
    cell = row.cell(key)
    return has_numbers and (is_missing(cell) or cell[0] in "#+-" or any(map(str.isdigit, cell)))


def _note_footer(grid: Grid, row: Row, footer: list[Row], width: int) -> None:
    if footer and row.n_filled >= min(width, 2) and row.is_numeric():
        raise grid.source.refuse(
            f"{grid.line(footer[0].line)} holds {quote(footer[0].cells[0])} in the midst of the "
            f"numbers, which go on at {grid.line(row.line)}. Mend it, or split the file."
        )
    if len(footer) <= grid.source.limits.max_columns:
        footer.append(row)


def _require_whole(grid: Grid, preamble: Sequence[Row], footer: list[Row], n_points: int) -> None:
    """Refuses a cut export where its own header or ending shows the cut."""
    source, above = grid.source, as_lines(preamble)
    stated = _STATED_POINTS.search(above)
    if stated and n_points < int(stated[1]):
        raise source.damaged(f"it has {n_points} of the {stated[1]} points that it states")
    if "Begin Processed Spectral Data" in above and not footer:
        raise source.damaged("the line that ends its data is missing")
    ends_mid_line = grid.separator is not None and source.content[-1:] not in b"\r\n\0\x1a"
    if vendor_of(preamble) == "rruff" and not footer and ends_mid_line:
        raise source.damaged("it stops in the middle of a line")


def _pair_with_axes(numbers: Floats, axes: list[int], signals: list[int]) -> list[Spectra]:
    values = np.ascontiguousarray(numbers[len(axes) :])
    if len(axes) <= 1:
        return [Spectra(values, numbers[0].copy() if axes else None)]
    owners = np.maximum(np.searchsorted(axes, signals) - 1, 0)
    return [Spectra(values[i : i + 1], numbers[owner].copy()) for i, owner in enumerate(owners)]


def _split_series(grid: Grid, axis: Floats, values: Floats) -> Spectra:
    """A map or time series written as one long column, in which the axis starts over."""
    starts = np.flatnonzero(axis == axis[0])
    n_channels = int(starts[1]) if len(starts) > 1 else len(axis)
    if len(axis) % n_channels or (axis.reshape(-1, n_channels) != axis[:n_channels]).any():
        raise grid.source.damaged("the spectra of its series do not share one axis")
    grid.source.check_shape(len(axis) // n_channels, n_channels)
    return Spectra(values.reshape(-1, n_channels).copy(), axis[:n_channels].copy())
