"""Narrowing the training rows down to each query's neighbours.

The true distances to any k rows put a ceiling on the k-th nearest. Only rows whose lower bound is
under that ceiling are listed, and only listed rows are measured.
"""

from typing import TypeAlias

import numpy as np

from ..numerics.arrays import Flags, Floats, Integers, blocks
from .bounds import Factors, ProductScan, Rows, Scan
from .cells import Cells
from .metric import Metric
from .nearest import TIE, Neighbours
from .tree import Tree

Apart: TypeAlias = tuple[Integers, Integers] | None
"""The groups of the queries and of the rows, where a query must skip its own group."""

_MOST_SCORES = 1 << 22
_GROUP = 32
_FEW_ROWS = 80
"""Up to this many beyond 2k, measuring the rows is quicker than a second bound."""
_SHARING_QUERIES = 32
_PICKING, _READING = 25, 10
"""Picking a row out, or reading it in turn, costs as much as its products with so many queries."""
_MOST_BROWSED = 1 << 25


class Shortlist:
    """`members` are positions among the queries. Each query is listed for by one method."""

    def __init__(
        self, metric: Metric, points: Floats, queries: Floats, k: int, apart: Apart
    ) -> None:
        self._metric, self._points, self._queries = metric, points, queries
        self._k, self._apart = k, apart
        self._ceilings = np.full(len(queries), np.inf)
        self._which: list[Integers] = []
        self._rows: list[Integers] = []

    def _add(self, which: Integers, rows: Integers) -> None:
        self._which.append(which)
        self._rows.append(rows)

    def scan(self, scan: Scan, members: Integers, among: Integers | None = None) -> None:
        """With bounds that are close to the truth, over all rows or those `among`."""
        n_rows = len(self._points if among is None else among)
        for part in blocks(n_rows, len(members), _MOST_SCORES):
            rows = part if among is None else among[part]
            hits = self._hits(scan, members, rows, again=part.start > 0)
            which, places = np.divmod(hits.ravel().nonzero()[0], hits.shape[1])
            places += part.start
            self._add(members[which], places if among is None else among[places])

    def browse(self, cells: Cells, full: ProductScan, members: Integers) -> None:
        """With the sketches' loose bounds first. Where they leave many rows, with close ones."""
        for part in blocks(len(members), len(self._points), _MOST_BROWSED):
            some, k = members[part], self._k
            sketches = cells.scan.factors(self._queries.take(some, axis=0))
            gaps = cells.gaps(sketches)
            # Where a query skips its own group, that may hold its likeliest rows.
            if (
                likely := cells.likely(sketches, gaps, 4 * k + 4 if self._apart else k)
            ) is not None:
                self._lower_ceilings(some, likely)
            listed = cells.under(sketches, gaps, self._ceilings[some])
            if self._apart:
                own, groups = self._apart[0][some], self._apart[1]
                kept = (groups[rows] != group for (rows, _), group in zip(listed, own, strict=True))
                listed = [(r[keep], s[keep]) for (r, s), keep in zip(listed, kept, strict=True)]
            lists = self._narrow(some, sketches, listed, _FEW_ROWS + 2 * k)
            if sum(map(len, lists)) > _FEW_ROWS + 2 * k * len(some):
                some, lists = self._rescan(full, some, lists)
            if lists:
                self._add(some.repeat(list(map(len, lists))), np.concatenate(lists))

    def _narrow(
        self, members: Integers, queries: Factors, listed: list[tuple[Integers, Floats]], few: int
    ) -> list[Integers]:
        """Of more than a `few` rows, those with the lowest scores put a new ceiling on the rest."""
        if not (long := [n for n, (rows, _) in enumerate(listed) if len(rows) > few]):
            return [rows for rows, _ in listed]
        best = [listed[n][0].take(listed[n][1].argpartition(self._k)[: self._k]) for n in long]
        self._lower_ceilings(members[long], np.array(best))
        limits = queries.limits(self._ceilings[members])
        return [rows[scores <= limit] for (rows, scores), limit in zip(listed, limits, strict=True)]

    def _rescan(
        self, full: ProductScan, members: Integers, lists: list[Integers]
    ) -> tuple[Integers, list[Integers]]:
        """Gives back the shortened lists, but for queries in a crowd, which share a scan."""
        n_rows, alone = len(self._points), list[int]()
        order = sorted(range(len(lists)), key=lambda n: -len(lists[n]))
        for part in blocks(len(order), 1, _SHARING_QUERIES):
            sharing = order[part]
            apiece = _PICKING * sum(len(lists[n]) for n in sharing)
            if (everything := n_rows * (_READING + len(sharing))) < 8 * apiece:
                union = _union([lists[n] for n in sharing], n_rows)
                if min(picked := len(union) * (_PICKING + len(sharing)), everything) < apiece:
                    self.scan(full, members[sharing], union if picked < everything else None)
                    continue
            alone += sharing
        if not alone:
            return members[:0], []
        queries = full.factors(self._queries.take(members := members[alone], axis=0))
        listed = [
            (lists[n], full.scores(own, lists[n]))
            for n, own in zip(alone, queries.values, strict=True)
        ]
        return members, self._narrow(members, queries, listed, self._k)

    def climb(self, tree: Tree, members: Integers) -> Integers:
        """Gives back the queries with more ties or near misses than the tree was asked for."""
        for count in self._k + 1 + bool(self._apart), 8 * self._k + 16:
            rows, bounds = tree.nearest(self._queries[members], count)
            tried = self._try(members, rows)
            settled = bounds[:, -1] > self._past(np.sort(tried, axis=1)[:, self._k - 1])
            which, places = ((tried < np.inf) & settled[:, None]).nonzero()
            self._add(members[which], rows[which, places])
            if not len(members := members[~settled]):
                break
        return members

    def _hits(self, scan: Scan, members: Integers, rows: Rows, *, again: bool = False) -> Flags:
        """(members, rows): true for every neighbour, and for some others.

        `again`, the ceilings from earlier rows are kept if they let few enough through.
        """
        bounds = scan.bounds(self._queries[members], rows)
        if self._apart:
            bounds.scores[self._apart[0][members, None] == self._apart[1][rows]] = np.inf
        if again:
            hits = bounds.under(self._ceilings[members])
            if np.count_nonzero(hits) <= 2 * self._k * len(members):
                return hits
        if bounds.scores.shape[1] >= self._k:
            places = _low_places(bounds.scores, self._k)
            chosen = places + (rows.start or 0) if isinstance(rows, slice) else rows[places]
            self._lower_ceilings(members, chosen)
        return bounds.under(self._ceilings[members])

    def _lower_ceilings(self, members: Integers, rows: Integers) -> None:
        """By measuring (members, k or more) distinct rows."""
        kth = np.sort(self._try(members, rows), axis=1)[:, self._k - 1]
        self._ceilings[members] = np.minimum(self._ceilings[members], self._past(kth))

    def _try(self, members: Integers, rows: Integers) -> Floats:
        """The distances to (members, any number) rows; infinite within a query's own group."""
        tried = self._measure(members.repeat(rows.shape[1]), rows.ravel()).reshape(rows.shape)
        if self._apart:
            tried[self._apart[0][members, None] == self._apart[1][rows]] = np.inf
        return tried

    def _past(self, distances: Floats) -> Floats:
        """The sums past which no row can tie with one at these distances."""
        widened = distances * (1 + 4 * TIE)
        return self._metric.as_sum(widened + 1e-27 if self._metric.angular else widened)

    def _measure(self, which: Integers, rows: Integers) -> Floats:
        queries, distances = self._queries, np.empty(len(rows))
        for part in blocks(len(rows), queries.shape[1], budget=1 << 15):
            own = queries if len(queries) == 1 else queries.take(which[part], axis=0)
            distances[part] = self._metric.between(own, self._points[rows[part]])
        return distances

    def decide(self) -> Neighbours:
        which, rows = np.concatenate(self._which), np.concatenate(self._rows)
        measured = self._measure(which, rows)
        order = np.lexsort((rows, measured, which))
        if len(self._queries) == 1 and len(rows) >= self._k:
            return Neighbours(rows[None, order], measured[None, order]).nearest(self._k)
        which, counts = which[order], np.bincount(which, minlength=len(self._queries))
        places = np.arange(len(rows)) - (counts.cumsum() - counts)[which]
        shape = len(counts), max(self._k, int(counts.max()))
        found = Neighbours(np.zeros(shape, int), np.full(shape, np.inf))
        found.rows[which, places], found.distances[which, places] = rows[order], measured[order]
        return found.nearest(self._k)


def _low_places(scores: Floats, k: int) -> Integers:
    """(queries, k): where each row of scores is lowest, or nearly so."""
    if scores.shape[1] <= 8 * _GROUP * k:
        return scores.argpartition(k - 1, axis=1)[:, :k]
    # The minima of interleaved groups stand in for a partition of all the scores.
    stride = scores.shape[1] // _GROUP
    grouped = scores[:, : _GROUP * stride].reshape(len(scores), _GROUP, stride)
    groups = grouped.min(axis=1).argpartition(k - 1, axis=1)[:, :k]
    within = grouped[np.arange(len(scores))[:, None], :, groups].argmin(axis=2)
    places: Integers = within * stride + groups
    return places


def _union(lists: list[Integers], n_rows: int) -> Integers:
    listed = np.zeros(n_rows, bool)
    listed[np.concatenate(lists)] = True
    return listed.nonzero()[0]
