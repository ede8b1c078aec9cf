"""Reads a table with one sample a row: named columns, and a spectrum in those headed by numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from ...core.data.cells import Cell, fold, is_missing
from ...core.data.table import Spectra, Table
from ...core.errors import quote
from ..labels import units_in
from ..no_data import stray_gaps
from ..source import BadRows, spectra_table
from .body import Body, read_body
from .grid import Grid
from .header import Header, read_header
from .headings import Role, roles
from .notation import Notation, holds_numbers, join_cells, rough_number
from .vendors import stated_units, vendor_of

_NAMES_SIGNAL = frozenset({"mode", "technique", "signal", "quantity", "yunits"})


def read_rows(grid: Grid, *, with_spectra: bool = True) -> Table:
    header = read_header(grid, with_spectra=with_spectra)
    vendor, channels = vendor_of(grid.head[: header.index]), header.channels
    body = read_body(grid, header)
    faults = BadRows(grid.source.options.skip_bad)
    faults.update({row: body.faults[n] for row, n in enumerate(body.lines) if n in body.faults})
    named = {name: body.cells[column] for name, column in header.named.items()}
    numeric = {
        name: join_cells(cells)
        for name, cells in named.items()
        if holds_numbers(grid.source, name, cells)
    }
    # A heading such as band740.5 says nothing of the decimal mark in the cells.
    has_bare_axis = body.spectra and not channels.headings
    axis = [join_cells(list(channels.positions.values()))] if has_bare_axis else []
    notation = grid.notation([*numeric.values(), *axis, *body.spectra])
    for name, text in numeric.items():
        place = partial(grid.named_place, body.lines, name)
        named[name] = notation.column(named[name], text, place)
    spectra: tuple[Spectra, ...] = ()
    if body.spectra:
        whole = _read_spectra(grid, header, body, notation, axis, faults)
        spectra = tuple(_by_signal(whole, named))
    warnings = (*grid.warnings, *body.warnings, *notation.notices, *channels.warnings)
    index = _index_columns(grid, header, body)
    if not named and _are_positions(index, is_export=vendor is not None):
        table = spectra_table(vendor.format if vendor else "text", spectra, (), warnings)
        return replace(table, faults=faults)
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
        faults=faults,
        ambiguity=channels.ambiguity,
    )


def _read_spectra(
    grid: Grid, header: Header, body: Body, notation: Notation, axis: list[str], faults: BadRows
) -> Spectra:
    """Read the channels. `axis` holds their headings, if those are numbers like the cells'."""
    channels, columns = header.channels, list(header.channels.positions)

    def place(row: int, channel: int) -> str:
        line = body.lines[row - len(axis)] if row >= len(axis) else header.row.line
        return grid.cell_place(line, header.row.cells[columns[channel]])

    numbers = notation.matrix([*axis, *body.spectra], place)
    values = numbers[len(axis) :]
    gaps = stray_gaps(values, body.spectra[0].split("\n").__getitem__, channels.is_axis)
    for row in np.flatnonzero(gaps.any(axis=1)).tolist():
        cells = body.spectra[row].split("\n")
        # A model that knows wl1, wl2 as named columns allows gaps in them.
        for at in np.flatnonzero(gaps[row]).tolist():
            if not (channels.headings and is_missing(cells[at])):
                faults.add(row, notation.not_a_number(cells[at], place(row + len(axis), at)))
                break
    positions = numbers[0].copy() if axis else np.array(list(channels.positions.values()), float)
    units = channels.units.filled_from(stated_units(grid.head[: header.index]))
    return Spectra(values, positions if channels.is_axis else None, units, channels.headings)


def _by_signal(spectra: Spectra, named: dict[str, list[str]]) -> Iterator[Spectra]:
    """Split the spectra where a column such as `Mode` gives each row's signal."""
    stated = next((cells for name, cells in named.items() if fold(name) in _NAMES_SIGNAL), [])
    signals = dict.fromkeys(stated)
    if not signals or not all(role is Role.SIGNAL for role in roles(list(signals)[:10])):
        yield spectra
        return
    first = 0
    for signal, run in groupby(stated):
        rows = slice(first, first := first + len(list(run)))
        units = spectra.units.filled_from(units_in("", signal))
        yield replace(spectra, values=spectra.values[rows], units=units)


def _index_columns(grid: Grid, header: Header, body: Body) -> list[list[str]]:
    """Give the unnamed columns before the first named one, such as the index of pandas or R."""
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


def _are_positions(index: Sequence[list[str]], *, is_export: bool) -> bool:
    """Tell whether the unnamed columns hold the times or stage positions of a series."""
    if not index or any(rough_number(cell) is None for cells in index for cell in cells):
        return False
    return is_export or len(index) > 1 or not all(map(str.isdigit, index[0]))


def _serves_as_id(cells: list[str]) -> bool:
    counts_rows = all(cell == str(row) for row, cell in enumerate(cells))
    return not counts_rows and all(cells) and len(set(cells)) == len(cells)
