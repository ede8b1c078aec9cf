"""Reads MATLAB files: a matrix of spectra with its axis and labels, or PLS_Toolbox DataSets."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.data.cells import Cell, find_name
from ...core.data.table import Spectra, Table
from ...core.errors import quote, quote_some
from ...core.frozen import Notice
from ...core.numerics.arrays import Flags, Floats
from ..labels import units_in
from ..source import Source, as_floats, image_table
from ..tabular.channels import counts_channels, find_channels
from ..tabular.notation import rough_number
from .mat_arrays import Value, read_variables

_AXIS_NAME = re.compile(r"(?i)axis|wave|lambda|shift|freq|^(?:wl|wn|wv|nm|cm|ppm|w)(?:$|[_\d])")
_NAMES_COLUMNS = re.compile(r"(?i)var|col|head|wave|axis|chan")
_NAMES_ROWS = re.compile(r"(?i)^(?:obj|samp|row).*(?:label|name|id)")
_FEWEST_CHANNELS = 20
"""A matrix with no axis and fewer columns than this holds named values."""


@dataclass(frozen=True)
class _Variable:
    values: NDArray[Any]
    """Numbers or texts, of two dimensions or more."""
    axis: Floats | None = None
    axis_label: str = ""
    row_names: tuple[str, ...] = ()
    column_names: tuple[str, ...] = ()
    excluded_rows: Flags | None = None
    """The rows that a DataSet holds, but leaves out of its `include`."""
    n_excluded_columns: int = 0

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind in "fiu"

    @property
    def is_vector(self) -> bool:
        return self.values.size in self.values.shape


def read(source: Source) -> Table:
    variables = dict(_gather(read_variables(source)))
    name, notices = _choose(source, variables)
    chosen = _orient(source, variables.pop(name), variables)
    if chosen.values.ndim == 3:
        image = Spectra(chosen.values, chosen.axis, units_in(chosen.axis_label, ""))
        return replace(image_table(source, "mat", image), warnings=notices)
    source.check_shape(*chosen.values.shape)
    chosen = _with_labels(chosen, variables)
    spectra, named = _split(source, chosen)
    n_rows, excluded = len(chosen.values), chosen.excluded_rows
    beside = {key: one for key, one in variables.items() if _describes_rows(one, n_rows)}
    columns = _columns(source, {name: named, **beside} if named else beside, n_rows)
    if chosen.row_names and find_name("id", columns) is None:
        columns = {"id": list(chosen.row_names), **columns}
    table = Table(n_rows, columns, spectra, format="mat", warnings=notices)
    if chosen.n_excluded_columns:
        detail = f"{chosen.n_excluded_columns} columns that {source.label} excludes were left out."
        table = table.warn("empty_channels", detail)
    if excluded is not None and excluded.any():
        detail = f"{excluded.sum()} samples that {source.label} excludes were left out."
        table = table.take(np.flatnonzero(~excluded)).warn("samples_excluded", detail)
    return table


def _with_labels(matrix: _Variable, others: dict[str, _Variable]) -> _Variable:
    """Take the texts that name a matrix's columns and rows out of the other variables."""
    n_rows, width = matrix.values.shape
    for name, one in list(others.items()):
        texts = () if one.is_numeric else tuple(one.values.ravel().tolist())
        are_headings = len(texts) == width and (n_rows != width or _NAMES_COLUMNS.search(name))
        if are_headings and not matrix.column_names:
            matrix = replace(matrix, column_names=texts)
            del others[name]
        elif len(texts) == n_rows and _NAMES_ROWS.search(name) and not matrix.row_names:
            matrix = replace(matrix, row_names=texts)  # It stays a column too, under its own name.
    return matrix


def _split(source: Source, matrix: _Variable) -> tuple[tuple[Spectra, ...], _Variable | None]:
    """Split a matrix into its spectra and its named values, as its labels or its width say."""
    values, labels = as_floats(matrix.values), matrix.column_names
    if matrix.axis is not None or not any(labels):
        if matrix.axis is None and values.shape[1] < _FEWEST_CHANNELS:
            return (), matrix
        return (Spectra(values, matrix.axis, units_in(matrix.axis_label, "")),), None
    examples = [list(map(str, row)) for row in values[:5].tolist()]
    found = find_channels(source, dict(enumerate(labels)), examples)
    if not found.positions:
        return (), matrix
    positions = np.array(list(map(rough_number, found.positions.values())), float)
    axis = None if counts_channels(positions.tolist()) else positions
    spectra = Spectra(values[:, list(found.positions)], axis, found.units, found.headings)
    rest = [column for column in range(len(labels)) if column not in found.positions]
    named = _Variable(matrix.values[:, rest], column_names=tuple(labels[c] for c in rest))
    return (spectra,), named if rest else None


def _gather(found: dict[str, Value], prefix: str = "") -> Iterator[tuple[str, _Variable]]:
    for name, value in found.items():
        if isinstance(value, dict) and {"data", "axisscale"} <= value.keys():
            if isinstance(data := value["data"], np.ndarray) and data.dtype.kind in "fiu":
                yield prefix + name, _data_set(data, value)
        elif isinstance(value, dict):
            yield from _gather(value, f"{prefix}{name}." if len(found) > 1 else prefix)
        elif texts := _texts(value):
            yield prefix + name, _Variable(np.array(texts, object)[:, np.newaxis])
        elif value is not None and value.dtype.kind in "fiu" and value.size > 1:
            yield prefix + name, _Variable(np.atleast_2d(value))


def _texts(value: Value) -> tuple[str, ...]:
    """Give the rows of a character matrix, or the texts of a cell array."""
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "UO":
        return ()
    if value.dtype.kind == "U":
        return tuple(value.tolist())
    cells = [("",) if cell is None else _texts(cell) for cell in value.ravel("F")]
    return tuple(cell[0] for cell in cells) if all(len(cell) == 1 for cell in cells) else ()


def _data_set(data: NDArray[Any], fields: dict[str, Value]) -> _Variable:
    """Read a DataSet, whose labels, scale and `include` have a row of cells a dimension."""

    def entry(field: str, dimension: int, column: int) -> Value:
        cells = fields.get(field)
        if not isinstance(cells, np.ndarray) or cells.dtype != object or cells.ndim < 2:
            return None
        found = cells[dimension : dimension + 1, column : column + 1].ravel()
        return found[0] if len(found) else None

    data = np.atleast_2d(data)
    last = data.ndim - 1
    scale = entry("axisscale", last, 0)
    fits = (
        isinstance(scale, np.ndarray) and scale.dtype.kind in "fiu" and scale.size == data.shape[-1]
    )
    rows, columns = _texts(entry("label", 0, 0)), _texts(entry("label", last, 0))
    kept = _included(entry("include", last, 0), data.shape[-1])
    return _Variable(
        data if kept.all() else data[..., kept],
        np.asarray(scale, float).ravel()[kept] if fits else None,
        " ".join(_texts(entry("axisscale", last, 1))),
        rows if len(rows) == len(data) else (),
        tuple(compress(columns, kept)) if len(columns) == data.shape[-1] else (),
        ~_included(entry("include", 0, 0), len(data)) if last == 1 else None,
        n_excluded_columns=int((~kept).sum()),
    )


def _included(numbers: Value, length: int) -> Flags:
    """Mark the rows or columns that `numbers` lists from 1. With no list, all are included."""
    if isinstance(numbers, np.ndarray) and numbers.dtype.kind in "fiu":
        listed = np.isin(np.arange(1, length + 1), numbers)
        return listed | (not listed.any())
    return np.ones(length, bool)


def _choose(source: Source, variables: dict[str, _Variable]) -> tuple[str, tuple[Notice, ...]]:
    """Choose the variable that `sheet` names, or else the one matrix that may be the spectra."""
    numeric = {
        name: one for name, one in variables.items() if one.is_numeric and one.values.ndim < 4
    }
    wanted = source.options.sheet
    if wanted is not None and wanted != "":
        if (name := find_name(str(wanted), numeric)) is None:
            raise source.refuse(
                f"it has no `sheet` {quote(wanted)}, but {quote_some(numeric, 30)}."
            )
        return name, ()
    if not numeric:
        raise source.refuse(
            "it holds no matrix of numbers. Save a table with writetable, or a matrix with save."
        )
    matrices = {name: one for name, one in numeric.items() if not one.is_vector}
    matrices = matrices or {n: one for n, one in numeric.items() if not _is_axis(n, one)} or numeric
    name = max(matrices, key=lambda name: matrices[name].values.size)
    width = matrices[name].values.shape[-1]
    rivals = [
        other
        for other, one in matrices.items()
        if one.values.shape[-1] >= min(width, _FEWEST_CHANNELS)
        or 2 * one.values.size > matrices[name].values.size
    ]
    if len(rivals) > 1:
        raise source.refuse(f"it holds {quote_some(rivals, 30)}. Name the spectra with `sheet`.")
    return name, (source.taken(f"the variable {quote(name)}"),) if len(matrices) > 1 else ()


def _is_axis(name: str, variable: _Variable) -> bool:
    """Tell whether a vector runs one way, and either has an axis's name or runs evenly."""
    if not variable.is_numeric or not variable.is_vector or variable.values.size < 3:
        return False
    steps = np.diff(variable.values.ravel().astype(float))
    one_way = (steps > 0).all() or (steps < 0).all()
    return bool(one_way and (_AXIS_NAME.search(name) or np.ptp(steps) < 0.01 * abs(steps[0])))


def _orient(source: Source, chosen: _Variable, others: dict[str, _Variable]) -> _Variable:
    """Put one spectrum in each row, and take its axis out of the other variables."""
    if chosen.axis is not None:
        return chosen
    values, layout = chosen.values, source.options.layout
    axes = {name: one.values.size for name, one in others.items() if _is_axis(name, one)}
    # An even vector down the rows may be sample numbers or a dilution series.
    named = {size for name, size in axes.items() if _AXIS_NAME.search(name)}
    down = chosen.is_vector or (len(values) in named and values.shape[1] not in named)
    if (
        values.ndim == 2
        and values.shape[0] > 1
        and (layout == "columns" or (layout == "auto" and down))
    ):
        chosen = _Variable(values.T, row_names=chosen.column_names, column_names=chosen.row_names)
    n_rows, width = len(chosen.values), chosen.values.shape[-1]
    fitting = [name for name, size in axes.items() if size == width]
    fitting = [name for name in fitting if _AXIS_NAME.search(name)] or fitting * (n_rows != width)
    if not fitting:
        return chosen
    axis = others.pop(fitting[0]).values.ravel().astype(float)
    return replace(chosen, axis=axis, axis_label=fitting[0])


def _describes_rows(variable: _Variable, n_rows: int) -> bool:
    """Tell whether a variable has a value, or a few, for each sample."""
    shape = variable.values.shape
    is_narrow = shape[:-1] == (n_rows,) and shape[1] < _FEWEST_CHANNELS
    return is_narrow or (variable.is_vector and variable.values.size == n_rows)


def _columns(source: Source, variables: dict[str, _Variable], n_rows: int) -> dict[str, list[Cell]]:
    fitting = {name: one.values.reshape(n_rows, -1) for name, one in variables.items()}
    source.check_columns(sum(values.shape[1] for values in fitting.values()))
    source.budget.add_unpacked(32 * sum(values.size for values in fitting.values()), source.label)
    labels = Counter(label for name in fitting for label in variables[name].column_names)
    columns: dict[str, list[Cell]] = {}
    for name, values in fitting.items():
        own, width = variables[name].column_names, values.shape[1]
        if (excluded := variables[name].excluded_rows) is not None and len(excluded) == n_rows:
            values = np.where(excluded[:, np.newaxis], np.array(None), values)
        for index, cells in enumerate(values.T.tolist()):
            heading = name if width == 1 else f"{name}{index + 1}"
            if len(own) == width and own[index]:
                clashes = labels[own[index]] > 1 or own[index] in fitting
                heading = f"{heading} {own[index]}" if clashes else own[index]
            columns[heading] = [_finite(cell) for cell in cells]
    return columns


def _finite(cell: Cell) -> Cell:
    return None if isinstance(cell, float) and not np.isfinite(cell) else cell
