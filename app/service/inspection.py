"""Showing how files are read."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..core.data.cells import Cell, as_typed, find_name
from ..core.data.columns import kind_by_content
from ..core.data.schema import read_ids
from ..core.data.spectra import checked_blocks
from ..core.data.table import Table
from ..core.numerics.arrays import Floats
from . import Service
from .options import InspectOptions
from .replies import ColumnKind, Inspection
from .request import Request


def inspect(service: Service, request: Request[InspectOptions]) -> Inspection:
    options, limits = request.options, service.settings
    table = request.batch.read(options, limits)
    blocks = [block for _, block in checked_blocks(table)]
    start = options.offset
    end = None if options.limit is None else start + options.limit
    count = len(range(table.n_rows)[start:end])
    width = max((block.values.shape[1] for block in blocks), default=0) + len(table.columns)
    limits.check_unpacked(32 * count * width, "the samples to show (see `limit`)")

    named_id = find_name("id", table.columns)
    id_column = table.require(options.id, "id") if options.id else named_id
    ids = read_ids(table, id_column)[start:end]
    samples: list[dict[str, Cell | list[float]]] = [{id_column or "id": name} for name in ids]
    columns: dict[str, ColumnKind] = {}
    for name, cells in table.columns.items():
        if name != id_column:
            columns[name] = {"kind": kind_by_content(cells)}
            for sample, cell in zip(samples, cells[start:end], strict=True):
                sample[name] = cell if table.typed else as_typed(cell)

    axis = blocks[0].axis if blocks else None
    shared = all(np.array_equal(np.asarray(block.axis), np.asarray(axis)) for block in blocks)
    spectra = islice(_spectra(table), start, end)
    for sample, (spectrum, own_axis) in zip(samples, spectra, strict=False):
        sample["spectrum"] = spectrum.tolist()
        if not shared and own_axis is not None:
            sample["axis"] = own_axis.tolist()
    return {
        "format": table.format,
        "n_samples": table.n_rows,
        "axis": axis.tolist() if shared and axis is not None else None,
        "columns": columns,
        "samples": samples,
        "warnings": list(table.warnings),
    }


def _spectra(table: Table) -> Iterator[tuple[Floats, Floats | None]]:
    return ((spectrum, block.axis) for block in table.spectra for spectrum in block.values)
