"""Reads spectra that run down columns beside an axis, as most instruments export them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby, islice

import numpy as np

from ...core.data.cells import Cell, is_missing, tidy
from ...core.data.table import Spectra, Table
from ...core.data.units import UNSTATED, Units
from ...core.errors import InputError, quote
from ...core.numerics.arrays import Floats
from ..labels import units_in
from ..no_data import stray_gaps
from ..source import BadRows, spectra_table
from .block import Block
from .grid import Grid, Row
from .headings import Role, is_unit_row, roles
from .notation import Notation, join_cells, rough_number
from .signals import Choice, choose_columns
from .vendors import Vendor, as_lines, stated_units, vendor_of

_STATED_POINTS = re.compile(
    r"(?m)^(?:NPOINTS|Number of Pixels in (?:Processed )?Spectrum:|Channels:|SizeGraph\s=)"
    r"\s+([0-9]{1,9})\s*$"
)
_DELETED = re.compile(r"-1\.230*e\+?0?34|\*{5,}", re.IGNORECASE)
"""How the USGS libraries mark a point that was taken out."""


def read_columns(grid: Grid, block: Block) -> Table:
    source, header, start = grid.source, block.header, block.start
    preamble = grid.head[:start]
    vendor = vendor_of(preamble)
    headings = _headings(header, grid.head[start])
    above = [row for row in preamble if header and row.line == header.line - 1]
    below = [row for row in preamble if header and row.line > header.line > 0]
    choice = choose_columns(grid, headings, start, above[0] if above else None)
    source.check_shape(len(choice.signals), 1)
    used = choice.axes + choice.signals
    lines, texts, footer = _collect(grid, start, vendor, choice.roles, used)
    _require_whole(grid, vendor, preamble, footer, len(lines))

    def place(row: int, at: int) -> str:
        heading = headings[used[at]]
        return f"{grid.line(lines[row])}, column {quote(heading) if heading else used[at] + 1}"

    notation, faults = grid.notation(texts), BadRows(source.options.skip_bad)
    numbers = notation.matrix(texts, place).T
    unit_rows = [row for row in below if is_unit_row(row)]
    units = _units(choice, headings, unit_rows, stated_units(preamble))

    def cell(at: int, row: int) -> str:
        return texts[row].split("\n", at + 1)[at]

    def gap(row: int, at: int) -> InputError:
        return notation.not_a_number(cell(at, row), place(row, at))

    if Role.POSITION in choice.roles and len(used) == 2:
        for at, row in np.argwhere(np.isnan(numbers))[:1].tolist():
            raise gap(row, at)
        blocks = [replace(_split_series(grid, numbers[0], numbers[1]), units=units[0])]
    else:
        source.check_shape(len(choice.signals), len(lines))
        blocks = _pair_with_axes(numbers, choice, units, cell, gap, faults)
    plain = grid.format if choice.names or grid.separator is None else "text"
    taken = [source.taken(choice.note)] if choice.note else []
    if vendor and vendor.repeats_table and footer:
        taken.append(source.taken("only the first table"))
    warnings = (*grid.warnings, *notation.notices, *taken)
    names = list(map(tidy, choice.names))
    table = spectra_table(vendor.format if vendor else plain, blocks, names, warnings)
    if not choice.names or header is None:
        return replace(table, faults=faults)
    # What follows several axes is the instrument's log.
    has_log = len(choice.axes) != 1 or (vendor is not None and vendor.repeats_table)
    labelled = [row for row in below if row not in unit_rows] + ([] if has_log else footer)
    columns = _properties(grid, notation, labelled, choice.signals)
    return replace(
        table, columns=columns, typed=not columns, faults=faults, decimal=notation.file_mark
    )


def _owners(choice: Choice) -> list[int]:
    """Give the index of each spectrum's axis."""
    return [max(bisect_left(choice.axes, column) - 1, 0) for column in choice.signals]


def _units(choice: Choice, headings: list[str], unit_rows: list[Row], stated: Units) -> list[Units]:
    """Give each spectrum's units. A sample's name, such as "Abs resin", says nothing of them."""

    def label(column: int) -> str:
        is_word = choice.roles[column] is not Role.OTHER or not choice.names
        return " ".join([headings[column] * is_word, *(row.cell(column) for row in unit_rows)])

    axes = list(map(label, choice.axes)) or [""]
    if all(choice.roles[column] is Role.RAW for column in choice.signals):
        stated = stated.with_signal_of(UNSTATED)  # The notes describe a result that is absent.
    found = cache(lambda axis, signal: units_in(axis, signal).filled_from(stated))
    return [
        found(axes[at], label(c)) for at, c in zip(_owners(choice), choice.signals, strict=True)
    ]


def _properties(
    grid: Grid, notation: Notation, rows: list[Row], signals: list[int]
) -> dict[str, list[Cell]]:
    """Read rows such as "fat, 22.5, 40.1" above or below named spectra."""
    columns: dict[str, list[Cell]] = {}
    for row in rows:
        name, cells = tidy(row.cells[0]), [row.cell(column) for column in signals]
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
    if len(cells) == 1:  # A line such as "[nm]" heads the axis alone.
        return cells + [""] * (first.extent - 1)
    # A name may stand above the first column of each pair.
    if len(cells) == first.extent - 1 > 2 and not any(cells[1::2]):
        return [*cells, ""]
    # Renishaw pads its headings, but not its numbers, with a second tab.
    if cells[0].startswith("#") and header.n_filled == first.extent:
        return [cell for cell in cells if cell]
    return cells


def _collect(
    grid: Grid, start: int, vendor: Vendor | None, found: list[Role], used: list[int]
) -> tuple[list[int], list[str], list[Row]]:
    """Gather the line and the wanted cells of each row of numbers, and the rows after them."""
    source = grid.source
    has_pixels = Role.PIXEL in found
    is_library = len(used) == 2 and vendor is not None and vendor.format == "usgs_txt"
    key = found.index(Role.PIXEL) if has_pixels else used[0]
    lines: list[int] = []
    texts: list[str] = []
    footer: list[Row] = []
    pending: list[tuple[int, str]] = []
    for row in islice(grid.rows(), start, None):
        if footer or not _is_data(row, key):
            _note_footer(grid, row, footer, len(found))
            if vendor and vendor.repeats_table:
                break
            continue
        if row.extent > len(found):
            raise source.refuse(
                f"{grid.line(row.line)} has {row.extent} cells where {len(found)} are expected."
            )
        cells = [row.cell(column) for column in used]
        if is_library and any(map(_DELETED.fullmatch, cells)):
            continue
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
    """Tell a point from a footer. A point with a bad position counts, so that it is reported."""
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


def _require_whole(
    grid: Grid, vendor: Vendor | None, preamble: Sequence[Row], footer: list[Row], n_points: int
) -> None:
    """Refuse a cut export where its own header or ending shows the cut."""
    source, above = grid.source, as_lines(preamble)
    stated = _STATED_POINTS.search(above)
    if stated and n_points < int(stated[1]):
        raise source.damaged(f"it has {n_points} of the {stated[1]} points that it states")
    if "Begin Processed Spectral Data" in above and not footer:
        raise source.damaged("the line that ends its data is missing")
    ends_mid_line = grid.separator is not None and source.content[-1:] not in b"\r\n\0\x1a"
    if vendor and vendor.format == "rruff" and not footer and ends_mid_line:
        raise source.damaged("it stops in the middle of a line")


def _pair_with_axes(
    numbers: Floats,
    choice: Choice,
    units: list[Units],
    cell: Callable[[int, int], str],
    gap: Callable[[int, int], InputError],
    faults: BadRows,
) -> list[Spectra]:
    """Give each spectrum its axis. `numbers` has a row for each axis, then for each spectrum."""
    n_axes, owners = len(choice.axes), _owners(choice)
    lengths = [numbers.shape[1]] * max(n_axes, 1)
    members = [[axis] for axis in range(n_axes)]
    for row, owner in enumerate(owners if n_axes else (), n_axes):
        members[owner].append(row)
    for axis, own in enumerate(members):
        # Among several axes, some may end early.
        ended = np.isnan(numbers[own])
        if n_axes > 1 and ended[:, -1].all():
            lengths[axis] -= int(ended[:, ::-1].all(axis=0).argmin())
        if ended[0, : lengths[axis]].any():
            raise gap(int(ended[0].argmax()), axis)
    blocks, first = [], n_axes
    for (owner, own_units), alike in groupby(zip(owners, units, strict=True)):
        rows = slice(first, first := first + len(list(alike)))
        positions = numbers[owner, : lengths[owner]].copy() if n_axes else None
        values = numbers[rows, : lengths[owner]].copy()
        gaps = stray_gaps(values, partial(cell, rows.start), has_axis=n_axes > 0)
        for row in np.flatnonzero(gaps.any(axis=1)).tolist():
            faults.add(rows.start + row - n_axes, gap(int(gaps[row].argmax()), rows.start + row))
        blocks.append(Spectra(values, positions, own_units))
    return blocks


def _split_series(grid: Grid, axis: Floats, values: Floats) -> Spectra:
    """Split a map or time series that is one long column, in which the axis starts over."""
    starts = np.flatnonzero(axis == axis[0])
    n_channels = int(starts[1]) if len(starts) > 1 else len(axis)
    if len(axis) % n_channels or (axis.reshape(-1, n_channels) != axis[:n_channels]).any():
        raise grid.source.damaged("the spectra of its series do not share one axis")
    grid.source.check_shape(len(axis) // n_channels, n_channels)
    return Spectra(values.reshape(-1, n_channels).copy(), axis[:n_channels].copy())
