"""Picking a library's rows: at random, or by their class."""

import numpy as np

from ..data.samples import Samples
from ..numerics.arrays import Integers


def draw_rows(rows: Integers, most: int) -> Integers:
    """Draw at most so many of the rows, always the same ones."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def rows_by_class(samples: Samples) -> list[Integers]:
    ends = np.bincount(samples.y.astype(int), minlength=samples.n_classes).cumsum()[:-1]
    return np.split(samples.y.argsort(kind="stable"), ends)


def groups_by_class(samples: Samples) -> Integers:
    """Count the specimens of each class."""
    pairs = np.unique(samples.groups * samples.n_classes + samples.y.astype(int))
    return np.bincount(pairs % samples.n_classes, minlength=samples.n_classes)
