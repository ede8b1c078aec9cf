"""Ranking a library's substances by how well they match a query."""

from dataclasses import dataclass

import numpy as np

from ..data.layout import Layout
from ..data.samples import Samples
from ..neighbours.index import Index
from ..neighbours.metric import Metric
from ..numerics.arrays import Floats, Integers
from ..numerics.pca import principal_axes
from ..numerics.state import Given, derived
from .matching import Matcher, unit

MOST_SCORED_WHOLE = 3000
"""In a library with more spectra, a search scores only a shortlist."""

_SHORTLIST = 40
_OUTLINE_WIDTH = 32
_CROWDED = 0.15
"""A shortlist is crowded if its best mismatch is over this share of its mean one."""


def outline_metric() -> Metric:
    layout = Layout.of_scores(_OUTLINE_WIDTH)
    return Metric("euclidean", layout, layout.weights)


@dataclass(frozen=True)
class Hits:
    """The nearest spectrum of each of the best substances, best first."""

    rows: Integers
    classes: Integers
    mismatches: Floats
    """A mismatch is 1 minus the score of a hit."""
    shift: float
    """The shift of the query at which the first hit matches best, in channels."""


@dataclass(frozen=True, eq=False)
class Outlines:
    """An index of each shape's first principal scores, scaled to unit length."""

    axes: Floats
    index: Index

    @classmethod
    def build(cls, shapes: Floats) -> "Outlines":
        sample = shapes[:: len(shapes) // MOST_SCORED_WHOLE].astype(float)
        found = principal_axes(sample, _OUTLINE_WIDTH)[1]
        axes = np.pad(found.T, [(0, 0), (0, _OUTLINE_WIDTH - len(found))]).astype(np.float32)
        return cls(axes, Index(outline_metric(), unit((shapes @ axes).astype(float))))

    def nearest(self, shape: Floats, count: int) -> Integers:
        outline = unit((shape[None] @ self.axes).astype(float))
        rows: Integers = self.index.search(outline, count).rows[0]
        return rows


@dataclass(frozen=True, eq=False)
class Library:
    matcher: Given[Matcher]
    classes: Given[Integers]
    shapes: Floats
    """The spectra as the matcher compares them, each of unit length: (spectra, width)."""

    @classmethod
    def of(cls, samples: Samples, matcher: Matcher) -> "Library":
        return cls(matcher, samples.y.astype(int), matcher.shapes(samples.spectra))

    @derived
    def outlines(self) -> Outlines | None:
        """The index from which a shortlist is drawn. A small library needs none."""
        return Outlines.build(self.shapes) if len(self.shapes) > MOST_SCORED_WHOLE else None

    def search(self, shifted: Floats, count: int, barred: Integers | None = None) -> Hits:
        """Find the best `count` substances for one query's shapes at each shift.

        The `barred` rows are passed over.
        """
        length = max(_SHORTLIST, 2 * count) + (0 if barred is None else len(barred))
        while True:
            whole = not self.outlines or length >= len(self.classes) // 8
            rows = np.arange(len(self.classes)) if whole else self.shortlist(shifted, length)
            by_shift = (self.shapes if whole else self.shapes[rows]) @ shifted.T
            if barred is not None:
                rows, by_shift = rows[kept := ~np.isin(rows, barred)], by_shift[kept]
            scores = _best_shift(by_shift)
            order = (-scores).argsort(kind="stable")
            firsts = np.unique(self.classes[rows[order]], return_index=True)[1]
            if whole or len(firsts) >= count:
                best = order[np.sort(firsts)[:count]]
                shift = self.matcher.shifts[by_shift[best[0]].argmax()] if len(best) else 0.0
                mismatches = 1 - scores[best].astype(float)
                return Hits(rows[best], self.classes[rows[best]], mismatches, shift)
            length *= 8

    def shortlist(self, shifted: Floats, length: int) -> Integers:
        """List the rows whose outlines are nearest to the query's. A small library lists all."""
        if not self.outlines:
            return np.arange(len(self.classes))
        middle = len(shifted) // 2
        rows = self.outlines.nearest(shifted[middle], length)
        scores = self.shapes.take(rows, axis=0) @ shifted.T
        best, shift = divmod(int(scores.argmax()), len(shifted))
        crowded = 1 - scores[best, shift] > _CROWDED * (1 - scores[:, shift].mean())
        if crowded and abs(shift - middle) > 1:
            # A shift could have hidden the best row among its relatives, which reveal the shift.
            return np.union1d(rows, self.outlines.nearest(shifted[shift], length))
        return np.sort(rows)


def _best_shift(scores: Floats) -> Floats:
    """Find each row's peak in (rows, shifts), from the parabola through its three highest."""
    place = scores.argmax(axis=1)
    inner, rows = np.minimum(np.maximum(place, 1), scores.shape[1] - 2), np.arange(len(scores))
    before, top, after = scores[rows, inner - 1], scores[rows, place], scores[rows, inner + 1]
    bend = np.where(place == inner, 2 * top - before - after, np.inf)
    peaks: Floats = np.minimum(top + (after - before) ** 2 / (8 * bend + 1e-12), 1)
    return peaks
