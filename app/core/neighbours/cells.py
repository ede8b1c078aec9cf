"""Sketches sorted into cells, so that a search reads only those near its query."""

from collections.abc import Iterator

import numpy as np

from ..numerics.arrays import Arrays, Flags, Floats, Integers, blocks, nest, unnest
from .bounds import Factors, ProductScan
from .marks import Marks
from .metric import Metric
from .planes import Planes

_FEWEST_CELL_ROWS = 64
_MOST_CELLS_A_ROW = 32
"""Cells grow with the root of the library, as a query meets every cell but reads only a few."""
_HOME_ROWS = 400
_SAMPLED_ROWS = 256
_CACHED_VALUES = 1 << 16
_BARRED, _FILLER = 1e38, 2e38
"""The scores of a row that a query must skip, and of the copies that fill the last cell."""


class Cells:
    """The leaves of a tree over the sketches, each with its columns of their `ProductScan`."""

    def __init__(self, metric: Metric, state: Arrays) -> None:
        self.state, self.scan = state, ProductScan(metric, state)
        self.planes = Planes(unnest("planes", state))
        self.rows: Integers = state["rows"]
        """(cells, rows of a cell)."""
        self._columns: Floats = state["columns"]
        """(cells, factors + 1, rows of a cell). The last are ones, to take a limit off a score."""
        self._size, self._values = self.rows.shape[1], self._columns[0].size

    @classmethod
    def build(cls, metric: Metric, points: Floats, basis: Floats) -> "Cells":
        state = ProductScan.build(metric, points, basis).state
        matrix, size = state.pop("matrix"), _FEWEST_CELL_ROWS
        while len(points) > _MOST_CELLS_A_ROW * size**2:
            size *= 2
        order = _in_leaves(matrix[:, :-1].copy(), size)
        rows = np.pad(order, (0, -len(order) % size), "edge").reshape(-1, size)
        matrix = matrix[rows]
        state |= nest("planes", Planes.state_of(matrix[..., :-1]))
        columns = np.ones((len(rows), matrix.shape[2] + 1, size), np.float32)
        columns[:, :-1] = matrix.mT
        columns[-1, -2, len(order) - rows.size + size :] = _FILLER
        return cls(metric, state | {"columns": columns, "rows": rows})

    def whole_scan(self, metric: Metric, points: Floats) -> ProductScan:
        """Of the whole rows, in the order of the cells."""
        scan = ProductScan(metric, {name: self.state[name] for name in ("centre", "scale")})
        scan.fill(points, self.rows.ravel())
        scan.state["matrix"][len(points) :, -1] = _FILLER
        return scan

    def likely(
        self, factors: Floats, nearness: Floats, k: int, apart: tuple[int, Integers] | None
    ) -> Integers:
        """Of one query: the k rows with the lowest bounds in the cells with the nearest centres."""
        n_homes = (_HOME_ROWS + 8 * k) // self._size + 2
        while True:
            homes = nearness.argpartition(min(n_homes, len(nearness)) - 1)[:n_homes]
            rows, scores = self.rows.take(homes, axis=0), self._scores(factors, homes)
            if apart:
                scores[apart[1].take(rows.ravel()) == apart[0]] = _BARRED
            lowest = scores.argpartition(k - 1)[:k]
            if not apart or scores[lowest[-1]] < _BARRED or n_homes >= len(nearness):
                return rows.take(lowest)
            n_homes *= 4  # Its own group fills the nearest.

    def _scores(self, factors: Floats, cells: Integers) -> Floats:
        """Of one query. A few cells at a time, so that their copy stays in the cache."""
        if len(cells) * self._values <= _CACHED_VALUES:
            return (factors @ self._columns.take(cells, axis=0)[:, :-1]).ravel()
        scores = np.empty((len(cells), self._size), np.float32)
        for part in blocks(len(cells), self._values, _CACHED_VALUES):
            np.matmul(factors, self._columns.take(cells[part], axis=0)[:, :-1], out=scores[part])
        return scores.ravel()

    def under(self, queries: Factors, nearness: Floats, ceilings: Floats) -> Marks:
        """The rows whose sums may be within each query's ceiling."""
        # A limit as one more term of a product adds to its rounding. The ceiling's part of that is
        # covered here, and the query's by what is spare in the margin of a `ProductScan`.
        room = np.minimum(ceilings, 1e37 * queries.unit) / queries.unit * 1.0001
        reached = self.planes.reached(queries, nearness, room**0.5)
        limits = (room - queries.offsets).astype(np.float32)
        if reached.ndim == 1:
            cells = reached.nonzero()[0]
            which, under = np.zeros(len(cells), int), self._scores(queries.values, cells) <= limits
        else:
            which, cells, under = self._visit(np.column_stack([queries.values, -limits]), reached)
        return Marks(which, cells, under.nonzero()[0], self._size)

    def _visit(self, factors: Floats, reached: Flags) -> tuple[Integers, Integers, Flags]:
        """Each cell's product with just its own visitors. Cells with as many go as one stack."""
        counts = reached.sum(axis=1, dtype=np.min_scalar_type(len(factors)))
        order = counts.argsort(kind="stable")
        which = reached[order].ravel().nonzero()[0] % len(factors)
        cells, under = order.repeat(counts[order]), np.empty((len(which), self._size), bool)
        for visits, count in _stacks(counts, self._size, self._values):
            visitors = factors.take(which[visits].reshape(-1, count), axis=0)
            scores = visitors @ self._columns.take(cells[visits][::count], axis=0)
            np.less_equal(scores.reshape(-1, self._size), 0, out=under[visits])
        return which, cells, under.ravel()


def _stacks(counts: Integers, size: int, values: int) -> Iterator[tuple[slice, int]]:
    """Of the visits, once cells are sorted by their `counts`: runs that fit in the cache."""
    start = 0
    for count, n_cells in enumerate(np.bincount(counts)[1:].tolist(), 1):
        for part in blocks(n_cells, values + count * size, _CACHED_VALUES):
            yield slice(start + count * part.start, start + count * part.stop), count
        start += count * n_cells


def _in_leaves(vectors: Floats, size: int) -> Integers:
    """The order from halving the rows again and again. Every leaf but the last is full."""
    order, runs = np.arange(len(vectors)), [(0, len(vectors))]
    while runs:
        start, stop = runs.pop()
        if stop - start > size:
            own = vectors.take(rows := order[start:stop], axis=0)
            half = -(-len(rows) // size) // 2 * size
            axis = _principal_axis(own[:: 1 + len(rows) // _SAMPLED_ROWS])
            order[start:stop] = rows.take((own @ axis).argpartition(half))
            runs += (start, start + half), (start + half, stop)
    return order


def _principal_axis(vectors: Floats) -> Floats:
    """Roughly, by power iteration: any axis gives valid cells."""
    centred = vectors - vectors.mean(axis=0)
    spread = centred.T @ centred
    spread /= spread.trace() or 1
    axis: Floats = spread[spread.diagonal().argmax()]
    for _ in range(7):
        axis = spread @ axis
    return axis
