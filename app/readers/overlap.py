"""Spectra whose axis repeats or steps back where one detector hands over to the next."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..core.data.table import Spectra, Table
from ..core.frozen import Notice
from ..core.numerics.arrays import Flags, Floats

_MOST_DETECTORS = 8
_FEWEST_POINTS = 3


def remove_overlaps(table: Table, label: str) -> Table:
    blocks = tuple(map(_without_overlap, table.spectra))
    pairs = zip(table.spectra, blocks, strict=True)
    lost = max((old.values.shape[1] - new.values.shape[1] for old, new in pairs), default=0)
    if not lost:
        return table
    detail = (
        f"The axis of {label} repeats where detectors overlap. Each was kept up to the middle of "
        f"the overlap, which leaves out {lost} points."
    )
    notice = Notice(code="overlap_removed", detail=detail)
    return replace(table, spectra=blocks, warnings=(*table.warnings, notice))


def _without_overlap(block: Spectra) -> Spectra:
    if block.axis is None or (kept := kept_channels(block.axis)) is None:
        return block
    return replace(block, values=block.values[:, kept], axis=block.axis[kept], headings=())


def kept_channels(axis: Floats) -> Flags | None:
    """None for an axis with no overlap, or with a fault that overlaps do not explain."""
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
