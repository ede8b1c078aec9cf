"""Exact nearest neighbours: lower bounds nominate candidates, true distances decide."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..numerics.arrays import Arrays, Floats, Integers, blocks, nest, unnest
from .bounds import DirectScan, ManhattanScan, MaskedScan, ProductScan, Scan, sketch_basis
from .cells import Cells
from .metric import Metric
from .nearest import TIE, Apart, Neighbours
from .shortlist import Shortlist
from .tree import Tree

__all__ = ["TIE", "Index", "Neighbours"]

_DIRECT_VALUES = 60_000
_LARGE_VALUES = 1_000_000
_FEWEST_SKETCHED_ROWS = 1500
_FEWEST_TREE_ROWS = 8000
_FEWEST_TREE_PAIRS = 2_000_000
_PAIRS_A_BLOCK = 16_000_000
_LONGEST_BLOCK = 512


class Index:
    def __init__(self, metric: Metric, state: Arrays) -> None:
        """`state` needs only the `points`; scans that it lacks are built when first used."""
        self.metric, self._state = metric, state
        self.points: Floats = state["points"]

    def save(self) -> Arrays:
        """Large scans are stored, so that workers can map and share them."""
        state: Arrays = {"points": self.points}
        by_product = self.metric.distance != "manhattan" and not self._incomplete
        if by_product and self.points.size > _LARGE_VALUES:
            if self._cells:
                state |= nest("sketches", self._cells.state) | nest("sorted", self._full.state)
            else:
                state |= nest("full", self._full.state)
        return state

    @cached_property
    def _incomplete(self) -> bool:
        return self.metric.has_missing(self.points)

    @cached_property
    def _full(self) -> ProductScan:
        """Of the whole rows. Where there are cells, it is in their order."""
        if stored := unnest("sorted" if self._cells else "full", self._state):
            return ProductScan(self.metric, stored)
        if self._cells:
            return self._cells.whole_scan(self.metric, self.points)
        return ProductScan.build(self.metric, self.points)

    @cached_property
    def _cells(self) -> Cells | None:
        if stored := unnest("sketches", self._state):
            return Cells(self.metric, stored)
        # Earlier releases stored their sketches under these names, in forms that are built anew.
        sketched = "sketch.matrix" in self._state or "cells.columns" in self._state
        if "full.matrix" in self._state and not sketched:
            return None  # As it was found when stored.
        if len(self.points) < _FEWEST_SKETCHED_ROWS or self.points.size <= _LARGE_VALUES:
            return None
        basis = sketch_basis(self.metric, self.points)
        return None if basis is None else Cells.build(self.metric, self.points, basis)

    @cached_property
    def _tree(self) -> Tree | None:
        return Tree.if_useful(self.metric, self.points)

    @cached_property
    def _gapped(self) -> Scan:
        """For pairs with missing values."""
        scan = MaskedScan if self.metric.distance == "euclidean" else DirectScan
        return scan(self.metric, self.points)

    @cached_property
    def _manhattan(self) -> ManhattanScan:
        return ManhattanScan(self.metric, self.points)

    def scan_size(self) -> int:
        """About how long one query may take, as a number of values in a float32 product."""
        distance, size = self.metric.distance, self.points.size
        if self.metric.layout.columns:  # Any query may have a missing value.
            return size * (6 if distance == "euclidean" else 25)
        if distance == "manhattan":
            return 4 * size
        sketches = self._state.get("sketches.columns")
        return size if sketches is None else sketches.size

    def query_blocks(self, n_queries: int) -> Iterator[slice]:
        """Even blocks, long enough for a quick product.

        Every row may tie, so a block's (query, row) pairs are what bounds its memory.
        """
        n_rows, width = self.points.shape
        longest = min(max(_PAIRS_A_BLOCK // n_rows, width // 2, 1), _LONGEST_BLOCK)
        n_blocks = max(1, -(-n_queries // longest))
        return blocks(n_queries, 1, budget=-(-n_queries // n_blocks))

    def search(self, queries: Floats, k: int, apart: Apart = None) -> Neighbours:
        """The neighbours of one of `query_blocks`, all of them usable points."""
        k = min(k, len(self.points))
        if len(queries) * self.points.size <= _DIRECT_VALUES:
            distances = self.metric.between(queries[:, None], self.points)
            if apart:
                distances[apart[0][:, None] == apart[1]] = np.inf
            rows = distances.argsort(axis=1, kind="stable")
            distances.sort(axis=1)
            return Neighbours(rows, distances).nearest(k)
        shortlist = Shortlist(self.metric, self.points, queries, k, apart)
        members = np.arange(len(queries))
        if self._incomplete or self.metric.has_missing(queries):
            gapped = np.isnan(queries).any(axis=1) | self._incomplete
            shortlist.scan(self._gapped, members[gapped])
            members = members[~gapped]
        if len(members):
            self._list_complete(shortlist, members)
        return shortlist.decide()

    def _list_complete(self, shortlist: Shortlist, members: Integers) -> None:
        n_rows = len(self.points)
        many = n_rows >= _FEWEST_TREE_ROWS and len(members) * n_rows >= _FEWEST_TREE_PAIRS
        if many and self._tree and not len(members := shortlist.climb(self._tree, members)):
            return
        if self.metric.distance == "manhattan":
            shortlist.scan(self._manhattan, members)
        elif self._cells:
            shortlist.browse(self._cells, self._full, members)
        else:
            shortlist.scan(self._full, members)
