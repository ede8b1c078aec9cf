"""Reads Bruker's OPUS. brukeropus decodes the blocks, once their sizes are known to be sound."""

import struct
from itertools import product
from typing import NamedTuple

import numpy as np
from brukeropus.file.block import FileBlock, pair_data_and_status_blocks
from brukeropus.file.data import Data, DataSeries
from brukeropus.file.parse import get_block_type

from ...core.data.table import Spectra, Table
from ..labels import units_in
from ..source import Source, as_floats, spectra_table

_ENTRY_SIZE = 12
_MOST_BLOCKS = 1000
_RESULT, _SAMPLE = 3, 1
_VALUES, _STATUS = 0, 1
_SERIES, _REPORT = 2, 5
_DERIVATIVES = range(4)
# The most wanted first. Not interferograms.
_QUANTITIES = {
    4: "absorbance",
    5: "transmittance",
    6: "Kubelka-Munk",
    12: "reflectance",
    15: "-log reflectance",
    16: "ATR",
    17: "photoacoustic",
    10: "Raman intensity",
    11: "emission intensity",
    18: "arithmetic",
    19: "arithmetic",
    14: "power",
    1: "raw single-channel intensity",
}
_USUAL = (4, 5, 12, 15, 16, 10)
_AXIS_LABELS = {"WN": "cm-1", "MI": "um", "NM": "nm"}
_FLOAT_POINTS = 1


class _Entry(NamedTuple):
    type: tuple[int, ...]
    """It codes the complex part, role, kind of parameters, quantity, derivative and form."""
    size: int
    start: int


def read(source: Source) -> Table:
    entries = _choose_blocks(source, _read_directory(source))
    for entry in entries:
        if entry.type[2] == _STATUS:
            _check_parameters(source, entry)
        elif entry.type[5] == _SERIES:
            _check_series(source, entry)
    blocks = [FileBlock(source.content, *entry) for entry in entries]
    try:
        for block in blocks:
            block.parse()
        values, status = pair_data_and_status_blocks(blocks)[0]
        n_points, axis_label = status.data["npt"], _AXIS_LABELS.get(status.data.get("dxu"), "")
        if status.data.get("dpf", _FLOAT_POINTS) != _FLOAT_POINTS:
            raise source.refuse("OPUS spectra stored as integers are not supported.")
        source.require(values.start, 4 * n_points, "its spectrum")
        source.check_shape(1, n_points)
        data = (DataSeries if values.is_data_series() else Data)(values, status, key="", vel=0)
        rows = as_floats(np.atleast_2d(data.y))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise source.damaged("its spectrum does not match its description") from error
    if rows.shape[1] != n_points:
        raise source.damaged(f"it does not hold the {n_points} points that it states")
    source.check_shape(*rows.shape)
    quantity, is_derivative = entries[0].type[3], entries[0].type[4] > 0
    label = _QUANTITIES[quantity] + " derivative" * is_derivative
    units = units_in(axis_label, label, technique=label)
    usual = quantity in _USUAL and not is_derivative
    warnings = [] if usual else [source.taken(f"the {label} block, as it has no plainer result,")]
    return spectra_table("opus", [Spectra(rows, as_floats(data.x), units)], warnings=warnings)


def _read_directory(source: Source) -> list[_Entry]:
    offset, capacity = source.fields("<12xII", 0, "its header")
    entries = []
    for index in range(min(capacity, _MOST_BLOCKS)):
        code, words, start = source.fields("<III", offset + index * _ENTRY_SIZE, "its directory")
        if start == 0:
            break
        source.require(start, 4 * words, "its blocks")
        entries.append(_Entry(get_block_type(code), 4 * words, start))
    return entries


def _choose_blocks(source: Source, entries: list[_Entry]) -> list[_Entry]:
    """Choose the blocks of the result, else of the sample's own signal, never a background."""
    candidates = [e for e in entries if e.type[2] in (_VALUES, _STATUS) and e.type[5] != _REPORT]
    for wanted in product((_RESULT, _SAMPLE), _DERIVATIVES, _QUANTITIES):
        chosen = [e for e in candidates if (e.type[1], e.type[4], e.type[3]) == wanted]
        if any(entry.type[2] == _VALUES for entry in chosen):
            source.require(0, sum(entry.size for entry in chosen), "its spectra")
            return chosen
        if chosen:
            raise source.damaged("a spectrum that it describes is missing")
    raise source.refuse("it holds no sample spectrum, at most a background or an interferogram.")


def _check_parameters(source: Source, entry: _Entry) -> None:
    """Refuse a parameter of negative size, on which the library would loop for ever."""
    offset, end = entry.start, entry.start + entry.size
    while offset + 8 <= end:
        key, words = struct.unpack_from("<3s3xh", source.content, offset)
        if key == b"END":
            return
        if words <= 0:
            raise source.damaged("a parameter has no size")
        offset += 8 + 2 * words


def _check_series(source: Source, entry: _Entry) -> None:
    """Check the sizes that a series claims, since the library allocates them unseen."""
    count, offset, size, notes = source.fields("<4xIIII", entry.start, "its series")
    source.check_shape(count, size // 4)
    source.budget.add_unpacked(count * (size + notes), source.label)
    if offset + size + notes > entry.size or notes >= 1 << 31:
        raise source.damaged("its series is shorter than it states")
