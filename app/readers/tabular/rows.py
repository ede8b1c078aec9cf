"""Tables with one sample a row: named columns, and a spectrum in those headed by numbers."""

import math
import re
from array import array
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np

from ...core.data.cells import Cell, fold, is_missing
from ...core.data.table import Spectra, Table
from ...core.errors import InputError, quote
from ..source import Faults, spectra_table
from .grid import Grid, Row, numbers_in
from .header import Header, read_header
from .headings import stated_units, vendor_of
from .notation import Notation, holds_numbers, join_cells, rough_number

_SUMMARY = re.compile(r"(?:(?:grand )?totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass
class _Body:
    cells: dict[int, list[str]]
    """The columns that are not channels, by position."""
    faults: Faults
    lines: "array[int]" = field(default_factory=lambda: array("q"))
    spectra: list[str] = field(default_factory=list)
    """Each row's channels, joined."""


def read_rows(grid: Grid, *, with_spectra: bool = True) -> Table:
    header = read_header(grid, with_spectra=with_spectra)
    vendor, channels = vendor_of(grid.head[: header.index]), header.channels
    if vendor is None or header.named:
        grid.require_text()
    body = _collect(grid, header)
    _refuse_summary_row(grid, header, body)
    named = {name: body.cells[column] for name, column in header.named.items()}
    numeric = {
        name: join_cells(cells)
        for name, cells in named.items()
        if holds_numbers(grid.source, name, cells)
    }
    # A heading such as band740.5 says nothing of the decimal mark in the cells.
    axis = [join_cells(list(channels.positions.values()))] * bool(
        body.spectra and not channels.headings
    )
    notation = grid.notation([*numeric.values(), *axis, *body.spectra])
    for name, text in numeric.items():
        named[name] = notation.column(
            named[name], text, partial(grid.named_place, body.lines, name)
        )
    spectra = (_read_spectra(grid, header, body, notation, axis),) if body.spectra else ()
    warnings = (*grid.warnings, *notation.notices, *channels.warnings)
    index = _index_columns(grid, header, body)
    if not named and _are_positions(index, vendor):
        return replace(spectra_table(vendor or "text", spectra, (), warnings), faults=body.faults)
    if len(index) == 1 and _serves_as_id(index[0]) and "id" not in map(fold, named):
        named = {"id": index[0], **named}
    if not named and not spectra:
        raise grid.source.refuse("none of its columns has a name. Add a header.")
    columns: dict[str, list[Cell]] = {name: list(cells) for name, cells in named.items()}
    return Table(
        n_rows=len(body.lines),
        columns=columns,
        spectra=spectra,
        places=grid.places(body.lines),
        typed=False,
        format=grid.format,
        warnings=warnings,
        kinds=grid.kinds or {},
        decimal=notation.file_mark,
        faults=body.faults,
        doubt=channels.doubt,
    )


def _read_spectra(
    grid: Grid, header: Header, body: _Body, notation: Notation, axis: list[str]
) -> Spectra:
    """`axis` holds the headings, where they are numbers in the cells' own notation."""
    channels, columns = header.channels, list(header.channels.positions)

    def place(row: int, channel: int) -> str:
        line = body.lines[row - len(axis)] if row >= len(axis) else header.row.line
        return grid.cell_place(line, header.row.cells[columns[channel]])

    numbers = notation.matrix([*axis, *body.spectra], place)
    values = numbers[len(axis) :]
    for row in np.flatnonzero(np.isnan(values).any(axis=1)).tolist():
        cells, text = body.spectra[row].split("\n"), body.spectra[row]
        # A model that knows wl1, wl2 as named columns allows gaps in them.
        gaps = np.flatnonzero(np.isnan(values[row])).tolist()
        for at in [at for at in gaps if not (channels.headings and is_missing(cells[at]))][:1]:
            body.faults.add(row, notation.not_a_number(text, at, place(row + len(axis), at)))
    positions = numbers[0].copy() if axis else np.array(list(channels.positions.values()), float)
    units = channels.units.filled_from(stated_units(grid.head[: header.index]))
    return Spectra(values, positions if channels.is_axis else None, units, channels.headings)


def _collect(grid: Grid, header: Header) -> _Body:
    source, width, channels = grid.source, header.row.extent, list(header.channels.positions)
    named = (*header.named.values(), *header.unnamed)
    body = _Body({column: [] for column in named}, Faults(source.options.skip_bad))
    adjacent = bool(channels) and channels == list(range(channels[0], channels[-1] + 1))
    for row in islice(grid.rows(), header.start, None):
        cells = row.cells
        if len(cells) != width and not len(cells) > width >= row.extent:
            body.faults.add(len(body.lines), _wrong_width(grid, header, row))
            cells = cells[:1] + [""] * (width - 1)
        body.lines.append(row.line)
        for column, values in body.cells.items():
            values.append(cells[column])
        if adjacent:
            body.spectra.append(join_cells(cells[channels[0] : channels[-1] + 1]))
        elif channels:
            body.spectra.append(join_cells([cells[column] for column in channels]))
        if len(body.lines) > source.limits.max_samples:
            source.check_shape(len(body.lines), 1)
        if body.faults and len(body.lines) - 1 in body.faults:
            source.budget.add_unpacked(16 * width, source.label)  # A short line is filled up.
    if not body.lines:
        raise source.refuse(f"it has no rows below the header ({grid.line(header.row.line)}).")
    return body


def _wrong_width(grid: Grid, header: Header, row: Row) -> InputError:
    width = header.row.extent
    advice = "Give every row a cell for each column, even if empty."
    if row.extent > width:
        advice = "Name every column, and put quotes around any cell that holds the separator."
    count = row.extent if row.extent > width else len(row.cells)
    return grid.source.refuse(
        f"{grid.line(row.line)}, which starts with {quote(row.cells[0])}, has {count} cells, but "
        f"the header ({grid.line(header.row.line)}) has {width}. {advice}"
    )


def _index_columns(grid: Grid, header: Header, body: _Body) -> list[list[str]]:
    """The unnamed columns before the first named one, such as the index of pandas or R."""
    index = []
    for count, column in enumerate(header.unnamed):
        cells = body.cells[column]
        if not any(cells):
            continue
        if column != count:
            row = next(row for row, cell in enumerate(cells) if cell)
            raise grid.source.refuse(
                f"column {column + 1} has no name in the header ({grid.line(header.row.line)}), "
                f"but {grid.line(body.lines[row])} holds {quote(cells[row])} there. Name it."
            )
        index.append(cells)
    return index


def _are_positions(index: list[list[str]], vendor: str | None) -> bool:
    """Whether the unnamed columns hold the times or stage positions of a series of spectra."""
    if not index or any(rough_number(cell) is None for cells in index for cell in cells):
        return False
    return vendor is not None or len(index) > 1 or not all(map(str.isdigit, index[0]))


def _serves_as_id(cells: list[str]) -> bool:
    counts_rows = all(cell == str(row) for row, cell in enumerate(cells))
    return not counts_rows and all(cells) and len(set(cells)) == len(cells)


def _refuse_summary_row(grid: Grid, header: Header, body: _Body) -> None:
    """A last row of totals is no sample. Unless it is the id, the sums decide: Total sells oil."""
    columns = list(body.cells.values())
    labels = [cells[-1] for cells in columns if _SUMMARY.fullmatch(cells[-1])]
    if not labels or len(body.lines) < 3:
        return
    is_id = any(fold(n) == "id" and body.cells[c][-1] in labels for n, c in header.named.items())
    columns.append([text.partition("\n")[0] for text in body.spectra])
    if is_id or any(map(_ends_in_sum_or_mean, filter(None, columns))):
        raise grid.source.refuse(
            f"{grid.line(body.lines[-1])} ({quote(labels[0])}) sums up the rows above it, "
            "and is not a sample. Remove it."
        )


def _ends_in_sum_or_mean(cells: list[str]) -> bool:
    last, above = rough_number(cells[-1]), numbers_in(cells[:-1])
    if last is None or len(set(above)) < 2:
        return False
    return any(math.isclose(last, sum(above) / n, rel_tol=1e-3) for n in (1, len(above)))
