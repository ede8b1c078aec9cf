"""Mends an axis that repeats a position, or steps back where one detector follows another."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..core.data.table import Spectra, Table
from ..core.numerics.arrays import Flags, Floats

_MOST_DETECTORS = 8
_FEWEST_POINTS = 3
_MOST_REPEATS = 0.25
"""A writer that rounds its positions repeats some. More than this share are replicates."""


def remove_overlaps(table: Table, label: str) -> Table:
    blocks = tuple(map(_without_overlap, table.spectra))
    pairs = zip(table.spectra, blocks, strict=True)
    lost = max((old.values.shape[-1] - new.values.shape[-1] for old, new in pairs), default=0)
    if not lost:
        return table
    detail = (
        f"The axis of {label} repeats itself. Detectors that overlap were each kept up to the "
        f"middle, and points at one position were averaged, which leaves {lost} points fewer."
    )
    return replace(table, spectra=blocks).warn("overlap_removed", detail)


def _without_overlap(block: Spectra) -> Spectra:
    if block.axis is None:
        return block
    if (kept := kept_channels(block.axis)) is not None:
        return replace(block.take_channels(kept), headings=())
    is_new = np.diff(block.axis, prepend=np.nan) != 0
    if is_new.all() or np.count_nonzero(~is_new) > max(1, _MOST_REPEATS * len(is_new)):
        return block
    starts = np.flatnonzero(is_new)
    sums = np.add.reduceat(block.values, starts, axis=1, dtype=float)
    means = Spectra(sums / np.diff(starts, append=len(is_new)), block.axis[starts], block.units)
    return _without_overlap(means)


def kept_channels(axis: Floats) -> Flags | None:
    """Mark the channels to keep. Give None unless overlaps explain why the axis steps back."""
    rising = axis if axis[-1] > axis[0] else -axis
    starts = np.flatnonzero(~(np.diff(rising) > 0)) + 1
    if not 0 < len(starts) < _MOST_DETECTORS:
        return None
    runs = np.split(rising, starts)
    if min(map(len, runs)) < _FEWEST_POINTS:
        return None
    cuts = [-np.inf]
    for before, after in pairwise(runs):
        overlap = before[-1] - after[0]
        # A mistyped position is a jump out and back; a second spectrum starts over.
        joins = all(
            np.diff(run[-3:])[-1] < 3 * np.diff(run[-3:])[0] for run in (before, -after[2::-1])
        )
        if not (joins and 2 * overlap < min(np.ptp(before), np.ptp(after))):
            return None
        cuts.append(after[0] + overlap / 2)
    spans = pairwise([*cuts, np.inf])
    return np.concatenate(
        [(run > low) & (run <= high) for run, (low, high) in zip(runs, spans, strict=True)]
    )
