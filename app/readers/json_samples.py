"""Reads samples sent as JSON: objects of named values, or bare lists that are spectra."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, groupby
from typing import Any

import numpy as np
from pydantic_core import from_json, to_json

from ..core.data.cells import LARGEST_NUMBER, Cell, fold
from ..core.data.form import gather_channels
from ..core.data.table import Spectra, Table
from ..core.errors import InputError, quote
from ..core.limits import MEGABYTE, Limits
from ..core.numerics.arrays import Floats
from .options import ReadOptions
from .source import BadRows, Budget, Source, apply_options

_SPECTRUM, _AXIS = "spectrum", "axis"
_NUMBERS = frozenset({int, float})
_LISTS = frozenset({list})
_ROUND = bytes(6)
"""These bytes are in a packed 0.0 or 1.0, and in few measured values."""


def parsed_size(content: bytes) -> int:
    """Estimate the memory that JSON takes once it is parsed."""
    return 32 * content.count(b",") + 96 * (content.count(b"[") + content.count(b"{"))


def parse_json(content: bytes, what: str, limits: Limits) -> Any:
    """Parse JSON. NaN and infinity pass here, so that whatever holds them can be named later."""
    if len(content) > MEGABYTE:
        limits.check_unpacked(parsed_size(content), what)
    try:
        return from_json(content.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise InputError(f"Cannot read {what} as JSON: {error}.") from None


def read_samples(
    samples: object,
    limits: Limits,
    options: ReadOptions | None = None,
    *,
    refuse_nested: bool = False,
) -> Table:
    """Read a list of samples. A list or an object in a named column is kept as text.

    With `refuse_nested`, that is an error where the column would become a feature.
    """
    if not isinstance(samples, list) or not samples:
        raise InputError(
            "`samples` must be a list of one or more samples, each an object of named values or "
            "a list of numbers."
        )
    limits.check("max_samples", len(samples), "The number of samples")
    faults = BadRows(options is not None and options.skip_bad)
    if _LISTS.issuperset(map(type, samples)):
        spectra = _blocks(samples, [None] * len(samples), limits, faults)
        table = Table(len(samples), {}, spectra, faults=faults)
    else:
        table = _read_objects(samples, limits, faults, refuse_nested)
    if options is None:
        return table
    if options.spectrum_prefix and not table.spectra:
        table = _with_prefixed_spectra(table, Source("", b"", options, Budget(limits)))
    return apply_options(table, options)


def _with_prefixed_spectra(table: Table, source: Source) -> Table:
    """Gather the keys that `spectrum_prefix` names into a spectrum."""
    from .tabular.channels import find_channels

    found = find_channels(source, dict(enumerate(table.columns)), [])
    if not found.headings:
        return table
    table = gather_channels(table, found.headings)
    axis = np.array(list(found.positions.values()), float) if found.is_axis else None
    return replace(table, spectra=(replace(table.spectra[0], axis=axis, units=found.units),))


def _read_objects(
    samples: list[Any], limits: Limits, faults: BadRows, refuse_nested: bool
) -> Table:
    rows = [_as_object(sample, row, faults) for row, sample in enumerate(samples)]
    columns = _gather(rows, limits)
    spectra: tuple[Spectra, ...] = ()
    if (values := _take(columns, _SPECTRUM)) is not None:
        spectra = _blocks(values, _take(columns, _AXIS) or [None] * len(rows), limits, faults)
    refuse_nested = refuse_nested and not spectra
    cells = {name: _cells(name, column, refuse_nested, faults) for name, column in columns.items()}
    return Table(len(rows), cells, spectra, faults=faults)


def _as_object(sample: object, row: int, faults: BadRows) -> dict[str, Any]:
    if isinstance(sample, dict):
        return sample
    if isinstance(sample, list):
        return {_SPECTRUM: sample}
    reason = (
        f"Sample {row} is {quote(sample)}, but must be an object of named values or a list of "
        "numbers. Send one spectrum as [[1, 2, 3]]."
    )
    faults.add(row, InputError(reason))
    return {}


def _gather(rows: list[dict[str, Any]], limits: Limits) -> dict[str, list[Any]]:
    """Gather the columns. Spellings of a name are one, unless a sample uses both (Co, CO)."""
    shapes = dict.fromkeys(map(tuple, rows))
    names = dict.fromkeys(chain.from_iterable(shapes))
    limits.check("max_columns", len(names), "The number of named columns")
    limits.check_unpacked(8 * len(names) * len(rows), "the samples")
    if len(shapes) == 1:
        return {name: [row[name] for row in rows] for name in names}
    distinct: set[str] = set()
    for shape in shapes:
        folded = sorted(map(fold, shape))
        distinct.update(one for one, same in groupby(folded) if len(list(same)) > 1)
    first: dict[str, str] = {}
    joined = {n: n if fold(n) in distinct else first.setdefault(fold(n), n) for n in names}
    columns: dict[str, list[Any]] = {name: [None] * len(rows) for name in joined.values()}
    for number, row in enumerate(rows):
        for name, value in row.items():
            columns[joined[name]][number] = value
    return columns


def _take(columns: dict[str, list[Any]], wanted: str) -> list[Any] | None:
    """Remove the column, if it holds lists; else it is an ordinary one of that name."""
    for name, cells in columns.items():
        if fold(name) == wanted and any(type(cell) is list for cell in cells):
            return columns.pop(name)
    return None


def _cells(name: str, column: list[Any], refuse_nested: bool, faults: BadRows) -> list[Cell]:
    for row, cell in enumerate(column):
        if type(cell) in _NUMBERS:
            if not -LARGEST_NUMBER <= cell <= LARGEST_NUMBER:
                reason = (
                    f"Column {quote(name)}, sample {row}: {quote(cell)} is not a number within "
                    f"±{LARGEST_NUMBER:g}. Send null for a missing value."
                )
                faults.add(row, InputError(reason))
                column[row] = None
        elif isinstance(cell, list | dict):
            if refuse_nested:
                raise InputError(
                    f"Column {quote(name)}, sample {row}: a value must be a number, text or null. "
                    f"A spectrum goes under `{_SPECTRUM}`."
                )
            column[row] = to_json(cell).decode()
    return column


def _blocks(
    spectra: list[Any], axes: Sequence[Any], limits: Limits, faults: BadRows
) -> tuple[Spectra, ...]:
    for row, spectrum in enumerate(spectra):
        if type(spectrum) is not list:
            reason = f"Sample {row} has no list under `{_SPECTRUM}`. Send one for every sample."
            faults.add(row, InputError(reason))
            spectra[row] = []
    blocks, start = [], 0
    for (length, axis), alike in groupby(zip(map(len, spectra), axes, strict=True)):
        limits.check("max_channels", length, f"The number of channels of sample {start}")
        if axis is not None and type(axis) is not list:
            raise InputError(f"The `{_AXIS}` of sample {start} must be a list of numbers.")
        end = start + len(list(alike))
        positions = None if axis is None else _numbers([axis], start, _AXIS, faults)[0]
        blocks.append(Spectra(_numbers(spectra[start:end], start, _SPECTRUM, faults), positions))
        start = end
    return tuple(blocks)


def _numbers(lists: Sequence[list[Any]], first_row: int, what: str, faults: BadRows) -> Floats:
    """Convert lists to an array one row at a time, which lets other threads run."""
    width, content = len(lists[0]), bytearray()
    for row, values in enumerate(lists, first_row):
        if (packed := _packed(values)) is None:
            faults.add(row, _not_numbers(values, f"The {what} of sample {row}"))
            packed = np.full(width, np.nan).tobytes()
        content += packed
    return np.ndarray((len(lists), width), float, content)


def _packed(values: list[Any]) -> bytes | None:
    """Pack numbers as doubles, faster than numpy does. Give None if any is not a number."""
    try:
        packed = _packing(len(values))(*values)
    except (OverflowError, struct.error):
        return None
    # False and True are packed as 0 and 1, so only then are the types worth a look.
    return None if _ROUND in packed and not _NUMBERS.issuperset(map(type, values)) else packed


@lru_cache(16)
def _packing(count: int) -> Callable[..., bytes]:
    return struct.Struct(f"{count}d").pack


def _not_numbers(values: list[Any], what: str) -> InputError:
    channel, value = next(
        (channel, value)
        for channel, value in enumerate(values)
        if type(value) not in _NUMBERS or abs(value) > LARGEST_NUMBER
    )
    return InputError(
        f"{what} holds {quote(to_json(value).decode())} at channel {channel}. Every value must be "
        f"a number within ±{LARGEST_NUMBER:g}."
    )
