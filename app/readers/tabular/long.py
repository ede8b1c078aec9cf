"""Reads long tables, in which each row is a point: its position, its value and its sample."""

from dataclasses import replace
from functools import partial
from itertools import groupby, islice

import numpy as np

from ...core.data.cells import Cell, fold
from ...core.data.table import Spectra, Table
from ...core.numerics.arrays import Flags, Floats
from ..labels import units_in
from ..no_data import stray_gaps
from ..source import BadRows, spectra_table
from .grid import FEWEST_POINTS, Grid, Row, is_monotonic, numbers_in
from .headings import Role, is_unit_row, roles
from .notation import join_cells

_WIDEST = 40
_LOWEST_HEADER = 50


def read_long(grid: Grid) -> Table | None:
    """Read the grid if it is a long table, and otherwise give None."""
    for index, header in enumerate(grid.head[:_LOWEST_HEADER]):
        if 3 <= header.extent <= _WIDEST and not numbers_in(header.cells):
            start = index + 1 + any(map(is_unit_row, grid.head[index + 1 : index + 2]))
            first = grid.head[start : start + FEWEST_POINTS]
            if len(first) == FEWEST_POINTS and (found := _find_columns(header, first)):
                return _read(grid, grid.head[index:start], start, *found)
    return None


def _find_columns(header: Row, first: list[Row]) -> tuple[int, int, list[int]] | None:
    """Find the columns of the axis and of the values, and those that name the sample."""
    found = roles(header.cells[: header.extent])
    axis = min(range(len(found)), key=found.__getitem__)
    positions = numbers_in([row.cell(axis) for row in first])
    if (
        not found[axis].is_axis
        or {Role.POSITION, Role.BACKGROUND} & {*found}
        or len(positions) < len(first)
    ):
        return None
    free = [column for column, role in enumerate(found) if role is Role.OTHER]
    varying = [column for column in free if len({row.cell(column) for row in first}) > 1]
    values = [c for c, role in enumerate(found) if role in (Role.SIGNAL, Role.PROCESSED)]
    values = values or [column for column in free if fold(header.cells[column]) == "value"]
    # Beside a spectrum that starts flat, the one column that varies is just another spectrum.
    values = values or varying * (len(varying) == 1 and axis > 0)
    keys = [column for column in free if column not in values]
    if len(values) != 1 or not keys:
        return None
    by_sample = is_monotonic(positions) and set(keys).isdisjoint(varying)
    by_position = positions[0] == positions[1] and not set(keys).isdisjoint(varying)
    return (axis, values[0], keys) if by_sample or by_position else None


def _read(
    grid: Grid, labels: list[Row], start: int, axis: int, value: int, keys: list[int]
) -> Table | None:
    """Gather the points into spectra. `labels` are the header, and any row of units."""
    source, header = grid.source, labels[0]
    samples: dict[tuple[str, ...], list[int]] = {}
    lines: list[int] = []
    texts: list[str] = []
    for row in islice(grid.rows(), start, None):
        if row.cells == header.cells:  # Two exports were joined.
            continue
        if row.extent > header.extent:
            return None
        samples.setdefault(tuple(map(row.cell, keys)), []).append(len(lines))
        lines.append(row.line)
        texts.append(join_cells([row.cell(axis), row.cell(value)]))
    if len(lines) < FEWEST_POINTS * len(samples):
        return None
    source.check_shape(len(samples), max(map(len, samples.values())))

    def place(row: int, at: int) -> str:
        return grid.cell_place(lines[row], header.cells[(axis, value)[at]])

    named = {header.cells[c]: [key[at] for key in samples] for at, c in enumerate(keys)}
    notation = grid.notation([*texts, *map(join_cells, named.values())])
    numbers, faults = notation.matrix(texts, place), BadRows(source.options.skip_bad)
    gaps, spectra = _gaps(numbers, texts, list(samples.values())), []
    for sample, rows in enumerate(samples.values()):
        for at, column in np.argwhere(gaps[rows])[:1].tolist():
            cell = texts[rows[at]].split("\n")[column]
            faults.add(sample, notation.not_a_number(cell, place(rows[at], column)))
        spectra.append(_in_order(numbers[rows]))
    # An experiment's table may hold a wavelength too, but then repeats it within a sample.
    if 2 * sum(len(np.unique(one[:, 0])) < 0.9 * len(one) for one in spectra) > len(spectra):
        return None
    starts = [lines[rows[0]] for rows in samples.values()]
    columns: dict[str, list[Cell]] = {
        name: list(notation.named(name, cells, partial(grid.named_place, starts, name)))
        for name, cells in named.items()
    }
    units = units_in(*(" ".join(row.cell(column) for row in labels) for column in (axis, value)))
    runs = (list(alike) for _, alike in groupby(spectra, lambda one: one[:, 0].tobytes()))
    blocks = [Spectra(np.array([one[:, 1] for one in run]), run[0][:, 0], units) for run in runs]
    distinct = (cells for cells in named.values() if len({*cells} - {""}) == len(samples) > 1)
    names = next((cells for cells in distinct if not numbers_in(cells)), [])
    table = spectra_table(grid.format, blocks, names, (*grid.warnings, *notation.notices))
    return replace(table, columns=columns, typed=False, faults=faults, decimal=notation.file_mark)


def _gaps(numbers: Floats, texts: list[str], samples: list[list[int]]) -> Flags:
    """Mark the positions and values that are no numbers, unless all samples share the gap."""
    gaps: Flags = np.isnan(numbers)
    if gaps.any() and len({numbers[rows, 0].tobytes() for rows in samples}) == 1:
        cells = [texts[row].partition("\n")[2] for row in samples[0]]
        gaps[samples, 1] = stray_gaps(numbers[samples, 1], cells.__getitem__, has_axis=True)
    return gaps


def _in_order(points: Floats) -> Floats:
    """Sort points by position, unless they fall throughout."""
    falling = (np.diff(points[:, 0]) < 0).all()
    return points if falling else points[np.argsort(points[:, 0], kind="stable")]
