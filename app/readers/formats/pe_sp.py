"""Reads PerkinElmer's SP: tagged blocks, whose members each start with a two-byte type code."""

import numpy as np

from ...core.data.table import Spectra, Table
from ..labels import units_in
from ..source import Source, as_floats, spectra_table

_FIRST_BLOCK, _BLOCK_HEADER = 44, 6
_DATA_SET, _AXIS_RANGE, _POINT_COUNT, _VALUES = 120, 35698, 35701, 35708
_AXIS_LABEL, _SIGNAL_LABEL = 35703, 35704


def read(source: Source) -> Table:
    blocks = _find_blocks(source)
    if not blocks.keys() >= {_AXIS_RANGE, _POINT_COUNT, _VALUES}:
        raise source.damaged("its spectrum or axis is missing")
    first, last = source.fields("<2xdd", blocks[_AXIS_RANGE], "its axis")
    (n_points,) = source.fields("<2xI", blocks[_POINT_COUNT], "its header")
    (size,) = source.fields("<2xI", blocks[_VALUES], "its spectrum")
    if size != 8 * n_points:
        raise source.damaged(f"it does not hold the {n_points} points that it states")
    row = source.array("<f8", n_points, blocks[_VALUES] + 6, "its spectrum")
    source.check_shape(1, n_points)
    axis = source.even_axis(first, last, n_points)
    units = units_in(*(_label(source, blocks.get(tag)) for tag in (_AXIS_LABEL, _SIGNAL_LABEL)))
    return spectra_table("pe_sp", [Spectra(as_floats(row)[np.newaxis], axis, units)])


def _label(source: Source, offset: int | None) -> str:
    if offset is None:
        return ""
    (size,) = source.fields("<2xH", offset, "its labels")
    return source.content[offset + 4 : offset + 4 + size].decode("latin-1")


def _find_blocks(source: Source) -> dict[int, int]:
    """Find where each kind of block starts, up to the end of the first data set."""
    blocks: dict[int, int] = {}
    offset, end = _FIRST_BLOCK, len(source.content)
    while offset < end:
        tag, size = source.fields("<HI", offset, "its blocks")
        offset += _BLOCK_HEADER
        source.require(offset, size, "its blocks")
        if tag == 0:
            raise source.damaged("a block is blank")
        if tag == _DATA_SET and tag not in blocks:
            blocks[tag], end = offset, offset + size
        else:
            blocks.setdefault(tag, offset)
            offset += size
    return blocks
