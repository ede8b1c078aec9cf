"""Sketches sorted into boxes, so that a search reads only those near its query."""

from collections.abc import Iterator

import numpy as np

from ..numerics.arrays import Arrays, Flags, Floats, Integers, blocks
from .bounds import Factors, ProductScan
from .metric import Metric

_CELL_ROWS = 128
_HOME_ROWS = 1500
_PAIRS_AT_ONCE = 1000
"""Of queries and cells: what keeps a product's scores in the cache."""
_CACHED_VALUES = 1 << 17


class Cells:
    """The leaves of a k-d tree over the sketches, each with its columns of their `ProductScan`."""

    def __init__(self, metric: Metric, state: Arrays) -> None:
        self.state, self.scan = state, ProductScan(metric, state)
        self._columns: Floats = state["columns"]
        """(cells, width + 1, rows of a cell)."""
        self._rows: Integers = state["rows"]
        # Scaled as a query's factors are.
        self._high, self._low = -2 * state["boxes"]

    @classmethod
    def build(cls, metric: Metric, points: Floats, basis: Floats) -> "Cells":
        state = ProductScan.build(metric, points, basis).state
        matrix = state.pop("matrix")
        order = np.concatenate(list(_leaves(matrix[:, :-1], np.arange(len(matrix)))))
        rows = np.pad(order, (0, -len(order) % _CELL_ROWS), "edge").reshape(-1, _CELL_ROWS)
        columns = np.ascontiguousarray(matrix[rows].mT)
        # The copies that fill the last cell get a score past any limit.
        columns[-1, -1, len(order) - rows.size + _CELL_ROWS :] = 2e38
        boxes = np.array([columns[:, :-1].min(axis=2).T, columns[:, :-1].max(axis=2).T], order="C")
        return cls(metric, state | {"columns": columns, "rows": rows, "boxes": boxes})

    def gaps(self, queries: Factors) -> Floats:
        """(queries, cells): four times the squared distance to each box."""
        squares = np.empty((len(queries.values), len(self._rows)), np.float32)
        for part in blocks(len(squares), self._low.size, _CACHED_VALUES):
            own = queries.values[part, :-1, None]
            gaps = np.maximum(self._low, own)
            np.minimum(gaps, self._high, out=gaps)
            gaps -= own
            gaps *= gaps
            np.matmul(np.ones(len(self._low), np.float32), gaps, out=squares[part])
        return squares

    def likely(self, queries: Factors, gaps: Floats, count: int) -> Integers | None:
        """(queries, count): the rows with the lowest bounds in the nearest cells."""
        if (n_cells := max(_HOME_ROWS, 4 * count) // _CELL_ROWS + 2) >= len(self._rows):
            return None
        found = []
        for values, own in zip(queries.values, gaps, strict=True):
            homes = own.argpartition(n_cells)[:n_cells]
            scores = self._scores(values, homes)
            found.append(self._rows.take(homes, axis=0).take(scores.argpartition(count)[:count]))
        return np.array(found)

    def _scores(self, values: Floats, cells: Integers) -> Floats:
        """Of one query. A few cells at a time, so that their copy does not empty the cache."""
        scores = np.empty((len(cells), _CELL_ROWS), np.float32)
        for part in blocks(len(cells), self._columns[0].size, _CACHED_VALUES // 4):
            np.matmul(values, self._columns.take(cells[part], axis=0), out=scores[part])
        return scores.ravel()

    def under(
        self, queries: Factors, gaps: Floats, ceilings: Floats
    ) -> list[tuple[Integers, Floats]]:
        """For each query, the rows whose sums may be within its ceiling, and their scores."""
        # Rounding to float32 moves a query and a row by 2⁻²⁴ of their lengths. The margins are
        # far wider than what that, and the sum, can add to a gap.
        reach = np.minimum(ceilings, 1e38 * queries.unit) / queries.unit * 4.004
        reached: Flags = gaps <= (reach + 1e-9 * abs(queries.offsets) + 1e-30)[:, None]
        limits = queries.limits(ceilings)
        if len(reached) == 1:
            cells = reached[0].nonzero()[0]
            scores = self._scores(queries.values[0], cells)
            hits = (scores <= limits).nonzero()[0]
            return [(self._rows.take(cells, axis=0).take(hits), scores.take(hits))]
        which, places, low = [], [], []
        for part in blocks(len(self._rows), len(reached), _PAIRS_AT_ONCE):
            asking = np.flatnonzero(reached[:, part].any(axis=1))
            scores = queries.values[asking] @ self._columns[part]
            hits = (scores <= limits[asking, None]).ravel().nonzero()[0]
            cell, query = np.divmod(hits // _CELL_ROWS, len(asking) or 1)
            which.append(asking[query])
            places.append((part.start + cell) * _CELL_ROWS + hits % _CELL_ROWS)
            low.append(scores.take(hits))
        owners = np.concatenate(which).astype(np.uint16)
        order, ends = (
            owners.argsort(kind="stable"),
            np.bincount(owners, minlength=len(gaps)).cumsum(),
        )
        columns = self._rows.take(np.concatenate(places)[order]), np.concatenate(low)[order]
        return list(zip(*(np.split(column, ends[:-1]) for column in columns), strict=True))


def _leaves(vectors: Floats, rows: Integers) -> Iterator[Integers]:
    """Halves the rows along their widest dimension. Every leaf but the last is full."""
    if len(rows) <= _CELL_ROWS:
        yield rows
        return
    widest = vectors[rows[:: 1 + len(rows) // 256]].var(axis=0).argmax()
    half = -(-len(rows) // _CELL_ROWS) // 2 * _CELL_ROWS
    rows = rows[vectors[rows, widest].argpartition(half)]
    yield from _leaves(vectors, rows[:half])
    yield from _leaves(vectors, rows[half:])
