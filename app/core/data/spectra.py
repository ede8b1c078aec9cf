"""Checking spectra and bringing them onto one ascending axis."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ..errors import InputError
from ..frozen import Notice
from ..numerics.arrays import Flags, Floats
from .cells import LARGEST_NUMBER
from .table import Spectra, Table

_SAME_POSITION = 0.01
"""Positions this share of a channel apart are equal: exports round the axis."""
_HOLE = 10
"""A step this many times the usual one is a hole in the axis, not a coarser grid."""


def checked_blocks(table: Table) -> Iterator[tuple[int, Spectra]]:
    """Each block of spectra with its first row, once its numbers are known to be sound."""
    first_row = 0
    for block in table.spectra:
        values = block.values
        if not values.shape[1]:
            raise InputError(f"The spectrum of {table.place(first_row)} is empty.")
        if not max(float(values.max()), -float(values.min())) <= LARGEST_NUMBER:
            row, channel = np.argwhere(~(np.abs(values, dtype=float) <= LARGEST_NUMBER))[0]
            raise InputError(
                f"The spectrum of {table.place(first_row + int(row))} holds "
                f"{values[row, channel]} at channel {channel}. "
                f"Every value must be a number within ±{LARGEST_NUMBER:g}."
            )
        if block.axis is not None:
            _check_axis(block.axis, values.shape[1], table.place(first_row))
        yield first_row, block
        first_row += len(values)


def _check_axis(axis: Floats, n_channels: int, place: str) -> None:
    if len(axis) != n_channels:
        raise InputError(
            f"The spectrum of {place} has {n_channels} values but its axis has {len(axis)}."
        )
    if not (np.abs(axis) <= LARGEST_NUMBER).all():
        raise InputError(f"The axis of {place} must hold numbers within ±{LARGEST_NUMBER:g}.")
    steps = np.diff(axis) * (1 if axis[-1] > axis[0] else -1)
    if not (steps > 0).all():
        raise InputError(
            f"The axis of {place} repeats or turns back at {axis[np.argmin(steps > 0) + 1]:g}. "
            "It must rise or fall throughout."
        )


def _ascending(values: Floats, axis: Floats) -> tuple[Floats, Floats]:
    return (values[:, ::-1], axis[::-1]) if axis[0] > axis[-1] else (values, axis)


def _tolerance(axis: Floats) -> float:
    return _SAME_POSITION * float(np.diff(axis).min()) if len(axis) > 1 else 0.0


def align(
    block: Spectra, target: Floats, descending: bool, needed: Flags, place: str
) -> tuple[Floats, bool]:
    """The block on the ascending axis `target`, and whether that took interpolation.

    Channels that are not `needed` may lie outside the block's range; they repeat its ends.
    """
    if block.axis is None:
        if block.values.shape[1] != len(target):
            raise InputError(
                f"The spectrum of {place} has {block.values.shape[1]} values where "
                f"{len(target)} are expected. Send all of them, or send its `axis` too."
            )
        return (block.values[:, ::-1] if descending else block.values), False
    values, axis = _ascending(block.values, block.axis)
    tolerance = _tolerance(target)
    if len(axis) == len(target) and np.abs(axis - target).max() <= tolerance:
        return values, False
    _check_coverage(axis, target[needed], tolerance, place)
    return np.array([np.interp(target, axis, spectrum) for spectrum in values]), True


def _check_coverage(axis: Floats, needed: Floats, tolerance: float, place: str) -> None:
    if not len(needed):
        return
    if axis[0] > needed[0] + tolerance or axis[-1] < needed[-1] - tolerance:
        raise InputError(
            f"The spectrum of {place} covers {axis[0]:.7g} to {axis[-1]:.7g}, but the model needs "
            f"{needed[0]:.7g} to {needed[-1]:.7g}. Measure that range, or fit with a `crop`."
        )
    steps = np.diff(axis)
    if not len(steps):
        return
    for hole in np.flatnonzero(steps > _HOLE * np.median(steps)):
        start, end = axis[hole], axis[hole + 1]
        if np.count_nonzero((needed > start) & (needed < end)) >= _HOLE:
            raise InputError(
                f"The spectrum of {place} has no values between {start:.7g} and {end:.7g}, "
                "which the model needs. Measure that range, or fit with a `crop`."
            )


def common_axis(table: Table) -> tuple[Floats, bool]:
    """The commonest axis, cut to the range that all cover; and whether it was sent descending."""
    sent = [
        (row, block, np.arange(float(block.values.shape[1])) if block.axis is None else block.axis)
        for row, block in checked_blocks(table)
    ]
    counts: Counter[bytes] = Counter()
    for _, block, axis in sent:
        counts[np.asarray(axis, float).tobytes()] += len(block.values)
    axis = np.frombuffer(max(counts, key=lambda key: (counts[key], key)))
    descending = bool(axis[0] > axis[-1])
    axis = np.sort(axis)
    ranges = [(row, own.min(), own.max()) for row, block, own in sent if block.axis is not None]
    if not ranges:
        return axis, descending
    late, low, _ = max(ranges, key=lambda entry: entry[1])
    early, _, high = min(ranges, key=lambda entry: entry[2])
    tolerance = _tolerance(axis)
    shared = axis[(axis >= low - tolerance) & (axis <= high + tolerance)]
    if 2 * len(shared) < len(axis):
        raise InputError(
            f"The spectra share less than half of their range: {table.place(late)} starts at "
            f"{low:.7g} and {table.place(early)} ends at {high:.7g}. Leave out the odd one."
        )
    return shared, descending


def align_all(table: Table, axis: Floats, descending: bool, needed: Flags) -> tuple[Floats, Flags]:
    """(samples, channels) on `axis`, and which samples were interpolated."""
    parts = []
    resampled = np.zeros(table.n_rows, bool)
    for row, block in checked_blocks(table):
        values, interpolated = align(block, axis, descending, needed, table.place(row))
        resampled[row : row + len(values)] = interpolated
        parts.append(values)
    return parts[0] if len(parts) == 1 else np.concatenate(parts), resampled


def resampling_warning(axis: Floats, resampled: Flags) -> list[Notice]:
    detail = (
        f"The spectra are not all on one axis. {np.count_nonzero(resampled)} were interpolated "
        f"onto their common range, {axis[0]:.7g} to {axis[-1]:.7g}. Check the calibration of "
        "the instrument if you did not expect that."
    )
    return [Notice(code="resampled", detail=detail)] if resampled.any() else []
