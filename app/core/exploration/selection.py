"""Deciding which specimens to send to the laboratory."""

from typing import Literal, TypeAlias

import numpy as np

from ..numerics.arrays import Flags, Floats, Integers
from .choosing import kennard_stone, least_variance
from .coordinates import as_measured, design_coordinates
from .faults import reference_rows
from .scans import Scans

SelectionMethod: TypeAlias = Literal["auto", "kennard_stone"]


def select_rows(scans: Scans, sound: Flags, count: int, method: SelectionMethod) -> Integers:
    """Return the first sound row of up to `count` new specimens, the most useful first.

    A specimen stands for the mean of its sound scans, and a copy of an earlier row is no scan.
    """
    samples, is_copy = scans.samples, scans.originals != np.arange(len(scans.samples))
    rows = np.flatnonzero(sound & ~is_copy)
    if not scans.is_new[rows].any():
        return rows[:0]
    some = samples if len(rows) == len(samples) else samples.take(rows, share=False)
    if method == "kennard_stone":
        choose, coordinates = kennard_stone, as_measured(some)
    else:
        reference = rows.searchsorted(reference_rows(scans, sound & ~is_copy))
        choose, coordinates = least_variance, design_coordinates(some, reference)
    firsts, points = _specimen_means(coordinates, some.groups)
    del coordinates
    new = scans.is_new[rows[firsts]]
    candidates, known, points = rows[firsts[new]], points[~new], points[new]

    # Where two specimens have the very same scan, it may be of either, so they come last.
    mixed_up = scans.originals[scans.stated_groups != scans.stated_groups[scans.originals]]
    ambiguous, chosen = np.isin(candidates, mixed_up), np.empty(0, int)
    for allowed in ~ambiguous, ambiguous:
        if wanted := min(count - len(chosen), int(allowed.sum())):
            more = choose(points, np.vstack([known, points[chosen]]), allowed, wanted)
            chosen = np.append(chosen, more)
    return candidates[chosen]


def _specimen_means(coordinates: Floats, groups: Integers) -> tuple[Integers, Floats]:
    """Return each group's first row, and the mean of its rows."""
    order = groups.argsort(kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    means = np.add.reduceat(coordinates[order], starts)
    return order[starts], (means.T / sizes).T
