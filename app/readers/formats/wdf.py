"""Reads Renishaw's WDF: single spectra, series and maps, in a chain of named blocks."""

import numpy as np

from ...core.data.table import Spectra, Table
from ...core.frozen import Notice
from ..labels import units_in
from ..source import Source, as_floats, spectra_table

_BLOCK_HEADER, _AXIS_UNITS = 16, 8
_AXIS_EACH = 0x1 | 0x8
_AXIS_LABELS = {1: "Raman shift", 2: "cm-1", 3: "nm", 5: "um"}
_COUNTS = 6


def read(source: Source) -> Table:
    flags, n_points, planned, count, n_axis = source.fields("<16xQ36xIQQ8xI", 0, "its header")
    blocks = _find_blocks(source)
    if flags & _AXIS_EACH or n_axis != n_points:
        raise source.refuse("images and multitrack measurements are not supported.")
    if not blocks.keys() >= {b"DATA", b"XLST"}:
        raise source.damaged("its spectra or axis are missing")
    values, axis = blocks[b"DATA"], blocks[b"XLST"][_AXIS_UNITS:]
    if len(values) < 4 * count * n_points or len(axis) < 4 * n_points:
        raise source.damaged(f"it does not hold the {count} × {n_points} values that it states")
    source.check_shape(count, n_points)
    rows = source.array("<f4", count * n_points, values.start, "its spectra")
    shifts = source.array("<f4", n_points, axis.start, "its axis")
    warnings = []
    if count < planned:
        detail = f"The measurement in {source.label} stopped at {count} of {planned} spectra."
        warnings.append(Notice(code="measurement_stopped", detail=detail))
    (x,) = source.fields("<4xI", blocks[b"XLST"].start, "its axis")
    (y,) = source.fields("<152xI", 0, "its header")
    units = units_in(_AXIS_LABELS.get(x, ""), "counts" if y == _COUNTS else "")
    block = Spectra(as_floats(rows).reshape(count, n_points), shifts.astype(np.float64), units)
    return spectra_table("wdf", [block], warnings=warnings)


def _find_blocks(source: Source) -> dict[bytes, range]:
    """Find where the content of the first block of each name lies."""
    blocks: dict[bytes, range] = {}
    offset = 0
    while offset < len(source.content):
        name, size = source.fields("<4s4xQ", offset, "its blocks")
        if size < _BLOCK_HEADER:
            raise source.damaged("a block has no size")
        source.require(offset, size, "its blocks")
        blocks.setdefault(name, range(offset + _BLOCK_HEADER, offset + size))
        offset += size
    return blocks
