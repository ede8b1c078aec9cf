"""Exact nearest neighbours: lower bounds nominate candidates, true distances decide."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Integers, State, blocks, nest, unnest
from .bounds import GROUP, DirectScan, ManhattanScan, MaskedScan, ProductScan, Scan, sketch_basis
from .metric import Metric

TIE = 1e-9
"""Distances that differ by less than this share are equal."""

_DIRECT_VALUES = 40_000
_LARGE_VALUES = 1_000_000
_FEWEST_SKETCHED_ROWS = 1500


@dataclass(frozen=True)
class Neighbours:
    """The k nearest and all that tie with the k-th, nearest first, as (queries, width) arrays.

    Where a query has fewer than `width`, the rest have an infinite distance.
    """

    rows: Integers
    distances: Floats

    def nearest(self, k: int) -> "Neighbours":
        """The same for a smaller k."""
        distances = self.distances
        if k >= distances.shape[1]:
            return self
        kept = (distances <= distances[:, k - 1, None] * (1 + TIE)) & (distances < np.inf)
        width = max(k, int(kept.sum(axis=1).max()))
        return Neighbours(self.rows[:, :width], np.where(kept, distances, np.inf)[:, :width])

    def ties_by_row(self) -> "Neighbours":
        """In the order that users see: distances that differ only by rounding count as equal."""
        distances = self.distances
        steps = distances[:, 1:] > distances[:, :-1] * (1 + TIE)
        ranks = np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0)))
        order = np.arange(len(distances))[:, None], np.lexsort((self.rows, ranks))
        return Neighbours(self.rows[order], distances[order])


class Index:
    def __init__(self, metric: Metric, state: State) -> None:
        """`state` needs only the `points`; scans that it lacks are built when first used."""
        self.metric, self._state = metric, state
        self.points: Floats = state["points"]

    def save(self) -> State:
        """Large scans are stored, so that workers can map and share them."""
        state: State = {"points": self.points}
        by_product = self.metric.distance != "manhattan" and not self._incomplete
        if by_product and self.points.size > _LARGE_VALUES:
            state |= nest("full", self._full.state)
            state |= nest("sketch", self._sketch.state if self._sketch else {})
        return state

    @cached_property
    def _incomplete(self) -> bool:
        return self.metric.has_missing(self.points)

    @cached_property
    def _full(self) -> ProductScan:
        if stored := unnest("full", self._state):
            return ProductScan(self.metric, stored)
        return ProductScan.build(self.metric, self.points)

    @cached_property
    def _sketch(self) -> ProductScan | None:
        if "full.matrix" in self._state:
            stored = unnest("sketch", self._state)
            return ProductScan(self.metric, stored) if stored else None
        if len(self.points) < _FEWEST_SKETCHED_ROWS or self.points.size <= _LARGE_VALUES:
            return None
        basis = sketch_basis(self.metric, self.points)
        return None if basis is None else ProductScan.build(self.metric, self.points, basis)

    @cached_property
    def _masked(self) -> MaskedScan:
        return MaskedScan(self.metric, self.points)

    @cached_property
    def _manhattan(self) -> ManhattanScan:
        return ManhattanScan(self.metric, self.points)

    def scan_size(self) -> int:
        """About how many values one query reads."""
        sketch = self._state.get("sketch.matrix")
        return self.points.size if sketch is None else sketch.size

    def query_blocks(self, n_queries: int) -> Iterator[slice]:
        """Blocks small enough for the cache and for memory, large enough for a quick product."""
        n_rows, width = self.points.shape
        efficient = width // 2 if "sketch.matrix" not in self._state else 32
        size = min(max(2_000_000 // n_rows, efficient, 16), 32_000_000 // n_rows, 512)
        return blocks(n_queries, 1, budget=size)

    def search(
        self, queries: Floats, k: int, apart: tuple[Integers, Integers] | None = None
    ) -> Neighbours:
        """The neighbours of one of `query_blocks`, all of them usable points.

        `apart` gives the groups of the queries and of the rows; a query skips its own group.
        """
        k = min(k, len(self.points))
        if len(queries) * self.points.size <= _DIRECT_VALUES:
            distances = self.metric.between(queries[:, None], self.points)
            if apart:
                distances[apart[0][:, None] == apart[1]] = np.inf
            rows = distances.argsort(axis=1)
            return Neighbours(rows, distances[np.arange(len(rows))[:, None], rows]).nearest(k)
        if self._incomplete or self.metric.has_missing(queries):
            euclidean = self.metric.distance == "euclidean"
            scan: Scan = self._masked if euclidean else DirectScan(self.metric, self.points)
        elif self.metric.distance == "manhattan":
            scan = self._manhattan
        else:
            if self._sketch:
                pairs = self._candidates(self._sketch, queries, k, apart)
                # Measuring a row again costs as much as scanning this many in full.
                ratio = min(6 * len(queries), 80)
                if ratio * len(pairs[0]) <= len(queries) * len(self.points):
                    return self._decide(queries, k, *pairs)
            scan = self._full
        return self._decide(queries, k, *self._candidates(scan, queries, k, apart))

    def _measure(self, queries: Floats, which: Integers, rows: Integers) -> Floats:
        distances = np.empty(len(rows))
        for part in blocks(len(rows), queries.shape[1], budget=1 << 15):
            distances[part] = self.metric.between(queries[which[part]], self.points[rows[part]])
        return distances

    def _candidates(
        self, scan: Scan, queries: Floats, k: int, apart: tuple[Integers, Integers] | None
    ) -> tuple[Integers, Integers]:
        """(query, row) pairs, by query, that include every true neighbour."""
        bounds, n_rows = scan.bounds(queries), len(self.points)
        bounds.scores[:, n_rows:] = np.inf
        if apart:
            bounds.scores[:, :n_rows][apart[0][:, None] == apart[1]] = np.inf
        # The minimum of each group of rows stands in for a partition of all of them.
        size = GROUP if n_rows > 8 * GROUP * k else 1
        scores = bounds.scores.reshape(len(queries), size, -1)
        minima, stride = scores.min(axis=1), scores.shape[2]
        groups = minima.argpartition(k - 1, axis=1)[:, :k].ravel()
        which = np.arange(len(queries)).repeat(k)
        rows = scores[which, :, groups].argmin(axis=1) * stride + groups
        # Any k rows put a ceiling on the k-th distance.
        tried = self._measure(queries, which, np.minimum(rows, n_rows - 1))
        tried[minima[which, groups] == np.inf] = np.inf
        ceilings = self.metric.as_sum(
            tried.reshape(-1, k).max(axis=1) * (1 + 4 * TIE) + 1e-27 * self.metric.angular
        )
        limits = np.minimum(ceilings / bounds.unit - bounds.offsets, np.finfo(float).max)
        which, groups = (minima <= limits[:, None]).nonzero()
        hits, members = (scores[which, :, groups] <= limits[which, None]).nonzero()
        return which[hits], members * stride + groups[hits]

    def _decide(self, queries: Floats, k: int, which: Integers, rows: Integers) -> Neighbours:
        measured = self._measure(queries, which, rows)
        order = np.lexsort((measured, which))
        counts = np.bincount(which, minlength=len(queries))
        places = np.arange(len(rows)) - (counts.cumsum() - counts)[which]
        shape = len(queries), max(k, int(counts.max()))
        found = Neighbours(np.zeros(shape, int), np.full(shape, np.inf))
        found.rows[which, places], found.distances[which, places] = rows[order], measured[order]
        return found.nearest(k)
