"""Shows how files are read, without fitting anything."""

from dataclasses import replace
from itertools import chain, repeat

import numpy as np
from typing_extensions import TypedDict

from ..core.data.cells import Cell, as_text, as_typed, find_name, is_missing
from ..core.data.columns import kind_by_content, missing_code_warnings
from ..core.data.layout import Kind
from ..core.data.quantities import unit_of
from ..core.data.roles import looks_like_id
from ..core.data.schema import read_ids
from ..core.data.spectra import check_spectra
from ..core.data.table import Join, Skipped, Table
from ..core.data.units import AxisUnit, Signal
from ..core.errors import InputError, quote
from ..core.frozen import Notice
from . import Service
from .options import Offset, SourceOptions
from .request import Request

_MOST_LEVELS = 100


class InspectOptions(SourceOptions):
    offset: Offset = 0
    """The row of the first sample to show."""
    limit: Offset | None = None
    """The most samples to show. Default: all."""


class ColumnKind(TypedDict):
    kind: Kind


class ColumnContents(TypedDict):
    n_missing: int
    n_distinct: int
    levels: list[str]
    """The first hundred distinct values."""
    unit: str | None
    """The unit in its cells, as in 12.3 %."""
    id_like: bool
    """Whether it looks like an id, and so is a feature only if a fit names it in `columns`."""


class Inspection(TypedDict):
    """How the files were read. `axis`, `columns` and `samples` have the shape that /fit takes."""

    format: str
    n_samples: int
    axis: list[float] | None
    axis_unit: AxisUnit | None
    signal: Signal | None
    """Where the samples' units differ, these two are null and each sample has its own."""
    shape: tuple[int, int] | None
    """An image's lines and pixels a line."""
    id_column: str | None
    """It is null where the ids are file names or row numbers."""
    columns: dict[str, ColumnKind]
    contents: dict[str, ColumnContents]
    join: Join | None
    skipped: list[Skipped]
    samples: list[dict[str, Cell | list[float]]]
    warnings: list[Notice]


def inspect(service: Service, request: Request[InspectOptions]) -> Inspection:
    options, limits = request.options, service.settings
    table, _ = request.batch.read(options, limits).attempt(check_spectra)
    if table.ambiguity:
        raise InputError(table.ambiguity)
    blocks, rows = table.spectra, np.arange(table.n_rows)[options.offset :][: options.limit]
    width = max((block.values.shape[1] for block in blocks), default=0) + len(table.columns)
    limits.check_unpacked(32 * len(rows) * width, "the samples to show (see `limit`)")

    axis = blocks[0].axis if blocks else None
    shared = all(np.array_equal(np.asarray(block.axis), np.asarray(axis)) for block in blocks)
    axis_units = {block.units.axis_unit for block in blocks} or {None}
    signals = {block.units.signal for block in blocks} or {None}
    own = {"spectrum": bool(blocks), "axis": not shared}
    own |= {"axis_unit": len(axis_units) > 1, "signal": len(signals) > 1}
    table = _without_columns(table, [key for key in own if own[key] and key in table.columns])

    id_column = table.require(options.id, "id") if options.id else find_name("id", table.columns)
    columns: dict[str, ColumnKind] = {
        name: {"kind": kind_by_content(table, name)} for name in table.columns if name != id_column
    }
    texts = [name for name, column in columns.items() if column["kind"] == "nominal"]
    return {
        "format": table.format,
        "n_samples": table.n_rows,
        "axis": axis.tolist() if shared and axis is not None else None,
        "axis_unit": None if own["axis_unit"] else axis_units.pop(),
        "signal": None if own["signal"] else signals.pop(),
        "shape": table.shape,
        "id_column": id_column,
        "columns": columns,
        "contents": {name: _contents(table, name, one["kind"]) for name, one in columns.items()},
        "join": table.join,
        "skipped": list(table.skipped),
        "samples": _samples(table.take(rows), id_column, own) if len(rows) else [],
        "warnings": [
            *table.warnings,
            *chain(*(missing_code_warnings(table, name) for name in texts)),
        ],
    }


def _without_columns(table: Table, names: list[str]) -> Table:
    for name in names:
        detail = f"Column {quote(name)} is not shown, as each sample has a {name} of its own."
        table = table.warn("column_hidden", detail)
    return replace(
        table, columns={k: cells for k, cells in table.columns.items() if k not in names}
    )


def _contents(table: Table, name: str, kind: Kind) -> ColumnContents:
    cells = table.columns[name]
    distinct = dict.fromkeys(cells)
    absent = set(filter(is_missing, distinct))
    levels = dict.fromkeys(as_text(cell) for cell in distinct if cell not in absent)
    return {
        "n_missing": sum(map(cells.count, absent)),
        "n_distinct": len(levels),
        "levels": list(levels)[:_MOST_LEVELS],
        "unit": unit_of(distinct),
        "id_like": looks_like_id(table, name, kind),
    }


def _samples(
    table: Table, id_column: str | None, own: dict[str, bool]
) -> list[dict[str, Cell | list[float]]]:
    """Lay out each sample. `own` says which fields differ between spectra, and so are shown."""
    ids = read_ids(table, id_column)
    samples: list[dict[str, Cell | list[float]]] = [{id_column or "id": name} for name in ids]
    for name, cells in table.columns.items():
        for sample, cell in zip(samples, cells if name != id_column else (), strict=False):
            sample[name] = cell if table.typed else as_typed(cell)
    spectra = chain.from_iterable(zip(repeat(block), block.values) for block in table.spectra)
    for sample, (block, spectrum) in zip(samples, spectra, strict=False):
        sample["spectrum"] = spectrum.astype(float).tolist()
        if own["axis"] and block.axis is not None:
            sample["axis"] = block.axis.tolist()
        sample |= {key: getattr(block.units, key) for key in ("axis_unit", "signal") if own[key]}
    return samples
