"""Cheap lower bounds on the distance from each query to every training row.

A bound only nominates candidates, so it may be loose, but it must never be too high.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from ..arrays import Floats, State, blocks, row_squares
from .embedding import Embedding
from .metric import Metric

GROUP = 32
"""Rows are scanned in groups of this many, and the matrices are padded to a multiple."""

_SLOTS = 32
_FAR = 1e30
_SKETCH_ROWS = 2000
_SKETCH_WIDTHS = (14, 30, 62)


@dataclass(frozen=True)
class Bounds:
    scores: Floats
    """(queries, padded rows). A row's sum is at least (score + offset) × unit."""
    offsets: Floats
    unit: float


class Scan(Protocol):
    def bounds(self, queries: Floats) -> Bounds: ...


def padded(n_rows: int) -> int:
    return -(-n_rows // GROUP) * GROUP


def _pad(sums: Floats) -> Bounds:
    scores = np.full((len(sums), padded(sums.shape[1])), np.inf)
    scores[:, : sums.shape[1]] = sums
    return Bounds(scores, np.zeros(len(sums)), 1.0)


class ProductScan:
    """‖q‖² + ‖t‖² − 2q·t as one float32 product, for complete rows.

    Rounding: with u = 2⁻²⁴, casting to float32 and summing d + 1 terms in any order errs by at
    most (d + 4)u(‖q‖ + ‖t‖)² ≤ 2(d + 4)u(‖q‖² + ‖t‖²), to first order. Both squared lengths are
    shrunk by twice that share, which also covers the float64 steps before.

    With a `basis`, a row is only its scores on it and the length of what is left. By the triangle
    inequality such sketches are no further apart than the rows, and they are far shorter.
    """

    def __init__(self, metric: Metric, state: State) -> None:
        self.state = state
        self._embedding = Embedding(metric.layout, metric.weights, _SLOTS)
        self._scale = float(state["scale"])
        self._factors = self._embedding.scales / self._scale

    @classmethod
    def build(cls, metric: Metric, points: Floats, basis: Floats | None = None) -> "ProductScan":
        embedding = Embedding(metric.layout, metric.weights, _SLOTS)
        centre = embedding.expand(_spaced(points)).mean(axis=0)
        # No centred row is longer than this, so float32 cannot overflow.
        reach = np.sqrt(np.sum(embedding.scales**2)) * 2 * max(points.max(), -points.min())
        scale = np.sqrt(
            row_squares((embedding.expand(_spaced(points)) - centre) * embedding.scales).max()
        )
        state: State = {"centre": centre, "scale": np.array(max(scale, reach * 1e-12, 1e-100))}
        if basis is not None:
            state["basis"] = basis
        scan = cls(metric, state)
        width = len(centre) if basis is None else len(basis) + 1
        matrix = np.zeros((width + 1, padded(len(points))), np.float32)
        matrix[-1] = _FAR
        for rows in blocks(len(points), len(centre), budget=1 << 17):
            vectors, squares = scan._vectors(points[rows])
            matrix[:-1, rows], matrix[-1, rows] = vectors.T, squares
        state["matrix"] = matrix
        return scan

    def _vectors(self, points: Floats) -> tuple[Floats, Floats]:
        vectors = self._embedding.expand(points) - self.state["centre"]
        vectors *= self._factors
        if (basis := self.state.get("basis")) is not None:
            scores = vectors @ basis.T
            vectors -= scores @ basis
            vectors = np.concatenate([scores, np.sqrt(row_squares(vectors))[:, None]], axis=1)
        return vectors, row_squares(vectors) * (1 - 4 * (vectors.shape[1] + 4) * 2.0**-24)

    def bounds(self, queries: Floats) -> Bounds:
        vectors, squares = self._vectors(queries)
        factors = np.ones((len(vectors), vectors.shape[1] + 1), np.float32)
        # A query too remote for float32 gets no bound at all.
        remote = squares > 1e24
        vectors[remote], squares[remote] = 0, -np.inf
        factors[:, :-1] = -2 * vectors
        # The last term covers float32 underflow.
        return Bounds(factors @ self.state["matrix"], squares - 1e-30, self._scale**2)


def _spaced(points: Floats) -> Floats:
    return points[:: max(1, len(points) // _SKETCH_ROWS)]


def sketch_basis(metric: Metric, points: Floats) -> Floats | None:
    """Principal axes that hold what tells neighbours apart; None if a few axes cannot."""
    embedding = Embedding(metric.layout, metric.weights, _SLOTS)
    sample = embedding.expand(_spaced(points))
    sample = (sample - sample.mean(axis=0)) * embedding.scales
    # A few rounds of subspace iteration are enough: any orthonormal basis gives a valid bound.
    axes = np.random.default_rng(0).normal(size=(sample.shape[1], _SKETCH_WIDTHS[-1] + 8))
    for _ in range(3):
        axes = np.linalg.qr(sample.T @ (sample @ axes)).Q
    scores = sample @ axes
    variances, rotation = np.linalg.eigh(scores.T @ scores)
    held = np.cumsum(variances[::-1])
    widths = [width for width in _SKETCH_WIDTHS if 3 * width <= sample.shape[1]]
    if not widths or held[widths[-1] - 1] < 0.7 * row_squares(sample).sum():
        return None
    # The narrowest sketch past which twice the width adds little to what is held.
    left = row_squares(sample).sum() - held
    width = next((w for w in widths[:-1] if left[2 * w + 1] > 0.8 * left[w - 1]), widths[-1])
    return np.ascontiguousarray((axes @ rotation[:, ::-1][:, :width]).T)


class MaskedScan:
    """Euclidean sums with missing values: one product for the sum, one for the observed weight."""

    def __init__(self, metric: Metric, points: Floats) -> None:
        self._metric, self._points = metric, points
        self._embedding = Embedding(metric.layout, metric.weights, _SLOTS)
        self._centre = np.nan_to_num(np.fmin.reduce(self._embedding.expand(_spaced(points))))

    def _terms(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        vectors = (self._embedding.expand(points) - self._centre) * self._embedding.scales
        known = 1.0 - np.isnan(vectors)
        vectors = np.nan_to_num(vectors)
        return known, vectors, vectors**2 * (1 - 1e-15 * (3 * vectors.shape[1] + 4))

    @cached_property
    def _rows(self) -> tuple[Floats, Floats]:
        return np.hstack(self._terms(self._points)), 1.0 - np.isnan(self._points)

    def bounds(self, queries: Floats) -> Bounds:
        known, vectors, squares = self._terms(queries)
        terms, present = self._rows
        weights = self._metric.weights
        sums = np.hstack([squares, -2 * vectors, known]) @ terms.T
        observed = (~np.isnan(queries) * (weights / weights.sum())) @ present.T
        return _pad(np.divide(sums, observed, out=np.full_like(sums, np.inf), where=observed > 0))


class ManhattanScan:
    """Sums of absolute differences in compiled code, for complete rows."""

    def __init__(self, metric: Metric, points: Floats) -> None:
        self._embedding = Embedding(metric.layout, metric.weights, _SLOTS, power=1)
        self._rows = self._embedding.expand(points)

    def bounds(self, queries: Floats) -> Bounds:
        from scipy.spatial.distance import cdist

        vectors = self._embedding.expand(queries)
        return _pad(cdist(vectors, self._rows, "cityblock", w=self._embedding.scales))


class DirectScan:
    """The distances themselves, for what no product covers."""

    def __init__(self, metric: Metric, points: Floats) -> None:
        self._metric, self._points = metric, points

    def bounds(self, queries: Floats) -> Bounds:
        parts = [
            self._metric.between(queries[:, None], self._points[rows])
            for rows in blocks(len(self._points), queries.size, budget=1 << 18)
        ]
        return _pad(self._metric.as_sum(np.hstack(parts)))
