"""Renishaw WiRE WDF: single spectra, series and maps."""

import io

import numpy as np
from wdf import WdfBlock, WdfBlockId, WdfFlags, WdfHeader

from ..core.strict import Notice
from ..core.table import Spectra, Table
from .source import Source, as_floats, spectra_table

_HEADER, _BLOCK_HEADER, _AXIS_UNITS = 512, 16, 8


def read(source: Source) -> Table:
    source.require(0, _HEADER, "its header")
    header = WdfHeader.fromstream(io.BufferedReader(io.BytesIO(source.content)))
    blocks = _find_blocks(source)
    count, n_points = header.ncollected, header.npoints
    if header.flags_ & WdfFlags.Multitrack or header.xlistcount != n_points:
        raise source.refuse("images and multitrack measurements are not supported.")
    values, axis = blocks.get(WdfBlockId.DATA), blocks.get(WdfBlockId.XLIST)
    if values is None or axis is None:
        raise source.damaged("its spectra or axis are missing")
    if (
        values.size < _BLOCK_HEADER + 4 * count * n_points
        or axis.size < _BLOCK_HEADER + _AXIS_UNITS + 4 * n_points
    ):
        raise source.damaged(f"it does not hold the {count} × {n_points} values that it states")
    source.check_shape(count, n_points)
    # Viewed in place: the library's own accessors make a Python float of each value in a map.
    rows = source.array("<f4", count * n_points, values.position + _BLOCK_HEADER, "its spectra")
    shifts = source.array("<f4", n_points, axis.position + _BLOCK_HEADER + _AXIS_UNITS, "its axis")
    warnings = []
    if count < header.nspectra:
        detail = (
            f"The measurement in {source.label} stopped at {count} of {header.nspectra} spectra."
        )
        warnings.append(Notice(code="measurement_stopped", detail=detail))
    block = Spectra(as_floats(rows).reshape(count, n_points), shifts.astype(np.float64))
    return spectra_table("wdf", [block], warnings=warnings)


def _find_blocks(source: Source) -> dict[int, WdfBlock]:
    """The first block of each kind. The library's own search loops on a size of zero."""
    stream = io.BytesIO(source.content)
    blocks: dict[int, WdfBlock] = {}
    while stream.tell() < len(source.content):
        source.require(stream.tell(), _BLOCK_HEADER, "its blocks")
        block = WdfBlock.fromstream(stream)
        if block.size < _BLOCK_HEADER:
            raise source.damaged("a block has no size")
        source.require(block.position, block.size, "its blocks")
        blocks.setdefault(block.id, block)
        stream.seek(block.position + block.size)
    return blocks
