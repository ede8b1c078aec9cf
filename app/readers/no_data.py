"""Cells that hold no measurement: channels masked in every spectrum, and codes such as -9999."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..core.data.cells import Cell, as_number, as_text, is_missing
from ..core.data.quantities import is_placeholder
from ..core.data.table import Spectra, Table
from ..core.errors import quote
from ..core.numerics.arrays import Flags, Floats
from .source import Source

_NINES = (-999, -999.9, -999.99, -9999, -9999.9, -9999.99, -99999, -999999)
_CODES = (*_NINES, -32767, -32768, -1.23e34, -3.4028235e38, 3.4028235e38, 9.96921e36)
"""Beside the nines: the ends of 16 and 32 bits, the USGS libraries' mark, and NetCDF's filler."""
_CODES_IN_SPECTRA = (*_CODES, 9999, 99999)
"""Among named values, a positive run of nines is more often a price."""
_WRITTEN_CODES: dict[Cell, float] = {
    cell: code for code in _NINES for cell in (code, str(code), f"{code}.0", f"{code}.00")
}
_NOT_COMPUTED = re.compile(r"(?i)#.*|\*+|[+-]?(?:nan|inf(?:inity)?)")


def stray_gaps(values: Floats, first_cell: Callable[[int], str], has_axis: bool) -> Flags:
    """Mark the NaNs in `values` (samples, channels) that a masked band does not explain.

    `first_cell` gives the text of a channel in the first sample.
    """
    gaps: Flags = np.isnan(values)
    if has_axis and gaps.any():
        for channel in np.flatnonzero(_masked(gaps)).tolist():
            cell = first_cell(channel)
            if is_missing(cell) or is_placeholder(cell) or _NOT_COMPUTED.fullmatch(cell):
                gaps[:, channel] = False
    return gaps


def remove_no_data(source: Source, table: Table) -> Table:
    """Leave out the channels that no spectrum has, and read codes as no value.

    A code in a channel that other spectra do have is a fault of its row.
    """
    if table.shape is not None:  # An image is read in place, and its own header states any code.
        return table
    table = _blank_named_codes(source, table)
    blocks, faults, first_row, n_removed = [], dict(table.faults), 0, 0
    for block in table.spectra:
        if (codes := _find_codes(source, block.values)) is not None:
            kept = np.ones(codes.shape[1], bool)
            if block.axis is not None:
                kept = ~(_masked(codes | np.isnan(block.values)) | codes.all(axis=0))
                kept |= not kept.any()
            for row in np.flatnonzero((codes & kept).any(axis=1)).tolist():
                channel = int((codes[row] & kept).argmax())
                reason = _stray_code(source, table, block, first_row, row, channel)
                faults.setdefault(first_row + row, reason)
            if not kept.all():
                n_removed = max(n_removed, int((~kept).sum()))
                block = block.take_channels(kept)
        blocks.append(block)
        first_row += len(block.values)
    table = replace(table, spectra=tuple(blocks), faults=faults)
    detail = f"Channels that have no value in {source.label} were left out ({n_removed} of them)."
    return table.warn("empty_channels", detail) if n_removed else table


def _masked(gaps: Flags) -> Flags:
    """Mark the channels that are empty throughout. One gap in one spectrum is a slip, no mask."""
    empty: Flags = np.logical_and.reduce(gaps, axis=0)
    if len(gaps) == 1:
        padded = np.pad(empty, 1)
        empty = empty & (padded[:-2] | padded[2:])
    return empty & ~empty.all()


def _find_codes(source: Source, values: Floats) -> Flags | None:
    """Mark the codes for no data. Give None if there is neither a code nor a NaN."""
    listed = source.options.missing
    if not values.size or (listed is None and -999 < values.min() <= values.max() < 9999):
        return None
    codes = list(filter(None, map(as_number, _CODES_IN_SPECTRA if listed is None else listed)))
    suspects, others = [], values[~np.isnan(values)] if np.isnan(values.min()) else values
    for find_end in (np.min, np.max):
        while others.size and np.isclose(float(end := find_end(others)), codes, 1e-6, 0).any():
            suspects.append(end)
            others = others[others != end]
    found = [code for code in suspects if _stands_apart(float(code), others)]
    return np.isin(values, found) if found or np.isnan(values.min()) else None


def _stands_apart(code: float, others: Floats) -> bool:
    """Tell a code from a count that happens to equal it, and has other counts near it."""
    return not (others / code > 0.5).any()


def _stray_code(
    source: Source, table: Table, block: Spectra, first_row: int, row: int, channel: int
) -> str:
    number = first_row + row
    is_named = table.places is not None or bool(table.names)
    sample = table.place(number) if is_named else f"sample {number + 1}"
    position = f"channel {channel}" if block.axis is None else f"{block.axis[channel]:g}"
    reason = (
        f"the spectrum of {sample} holds {block.values[row, channel]:g} at {position}, which is a "
        "code for no data. Only a channel that has a position, and no value in any sample, can "
        'be left out. If the number is a measurement, set `missing` to [""].'
    )
    return str(source.refuse(reason))


def _blank_named_codes(source: Source, table: Table) -> Table:
    """Empty the cells of named columns that hold a code such as -9999 among ordinary numbers."""
    for name, cells in table.columns.items() if source.options.missing is None else ():
        written = _WRITTEN_CODES.keys() & cells
        if not written or name in table.kinds:
            continue
        others = [as_number(cell) for cell in set(cells) - written]
        numbers = np.array([number for number in others if number is not None])
        codes = {cell for cell in written if _stands_apart(_WRITTEN_CODES[cell], numbers)}
        if codes and len(numbers):
            blanked: list[Cell] = [None if cell in codes else cell for cell in cells]
            detail = (
                f"In column {quote(name)} of {source.label}, {as_text(min(codes, key=as_text))} "
                'was taken as a code for no value. If it is a measurement, set `missing` to [""].'
            )
            table = replace(table, columns={**table.columns, name: blanked})
            table = table.warn("missing_guessed", detail)
    return table
