"""Rows that are copies of each other, which validation must not part."""

import numpy as np
from numpy.typing import NDArray

from ..errors import quote
from ..frozen import Notice
from ..numerics.arrays import Floats, Integers
from .layout import Layout

_FIRST_LOOK = 8
_MOST_NAMED = 8
_LARGEST_SHARE = 0.25


def _first_alike(rows: Floats) -> Integers:
    """For each row, the first that holds the same bytes."""
    rows = np.ascontiguousarray(rows)
    keys = rows.view(f"V{rows.itemsize * rows.shape[1]}")[:, 0]
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    alike: Integers = firsts[places]
    return alike


def _alike_by_chance(rows: Floats) -> float:
    """How many equals a row would have if its columns were drawn independently."""
    shares = (np.unique(column, return_counts=True)[1] / len(rows) for column in rows.T)
    return len(rows) * float(np.prod([one @ one for one in shares]))


def originals(values: Floats, references: Floats, layout: Layout) -> Integers:
    """For each row, the first of which it is a copy, or itself.

    Equal spectra are one measurement. Rows of a table must share their reference values too, and
    a table with so few possible rows that they recur by chance has no copies.
    """
    found = np.arange(len(values))
    if layout.n_channels < _FIRST_LOOK:
        values = np.hstack([values, references])
        if _alike_by_chance(values) > 1:
            return found
    alike = _first_alike(values[:, :: max(1, values.shape[1] // _FIRST_LOOK)])
    if len(suspects := np.flatnonzero(np.bincount(alike)[alike] > 1)):
        found[suspects] = suspects[_first_alike(values[suspects])]
    return found


def copies_warning(sources: Integers, groups: Integers, ids: NDArray[np.str_]) -> list[Notice]:
    """Names the copies that `groups` do not already keep with their originals."""
    if not len(copies := np.flatnonzero(groups != groups[sources])):
        return []
    shown = ids[np.column_stack([copies, sources[copies]])[:_MOST_NAMED]].tolist()
    pairs = "; ".join(f"{quote(copy)} repeats {quote(source)}" for copy, source in shown)
    detail = (
        f"{len(copies)} of the samples are exact duplicates: {pairs}"
        f"{'; and more' * (len(copies) > _MOST_NAMED)}. Validation keeps each with its original, "
        "as in one `group`, but it counts twice in an answer. Remove it if it is a mistake."
    )
    return [Notice(code="likely_replicates", detail=detail)]


def join_copies(sources: Integers, groups: Integers) -> Integers:
    """The groups, with those that hold copies of one row made one.

    Where that would leave too little to hold out, each copy alone moves to its original's group.
    """
    sources = groups[sources]
    joined = np.arange(groups.max() + 1)
    while (joined[groups] != joined[sources]).any():
        lower = np.minimum(joined[groups], joined[sources])
        np.minimum.at(joined, groups, lower)
        np.minimum.at(joined, sources, lower)
        joined = joined[joined]
    too_large = np.bincount(joined[groups]).max() > _LARGEST_SHARE * len(groups)
    return np.unique(sources if too_large else joined[groups], return_inverse=True)[1]
