"""How much each member of an ensemble counts for one query."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..methods.recipe import Recipe
from ..numerics.arrays import Flags, Floats, row_squares

_ROUNDS = 4
_FARTHEST = 1e6
"""A distance, in tolerances or reaches, past which no weight need fall any further."""


@dataclass(frozen=True)
class Pooling:
    """The arrays are (members, 1)."""

    shares: Floats
    fades: Flags
    strictness: Floats
    """The inverse of each member's `tolerance`; 0 where it has none."""

    @classmethod
    def of(cls, members: Sequence[Recipe], shares: Sequence[float]) -> "Pooling":
        fades = np.array([[member.fades] for member in members])
        strictness = np.array([[1 / (member.tolerance or np.inf)] for member in members])
        return cls(np.array(shares)[:, None], fades, strictness)

    def weights(self, outputs: Floats, remoteness: Floats) -> Floats:
        """(members, queries), summing to 1, for `outputs` (members, queries, outputs).

        `remoteness` is each query's distance from the training samples, over the usual reach.
        """
        # Far away, kernels and neighbours fall back to the mean.
        beyond = np.minimum(np.maximum(remoteness - 1, 0), _FARTHEST)
        weights: Floats = self.shares / (1 + self.fades * beyond**2)
        if self.strictness.any():
            weights = self._by_agreement(weights, outputs)
        scaled: Floats = weights / weights.sum(axis=0)
        return scaled

    def _by_agreement(self, weights: Floats, outputs: Floats) -> Floats:
        if (stiff := weights * ~self.fades).any():
            # They agree on a concentration beyond the range, but not on a spectrum with a fault.
            misses = _misses(stiff, outputs, self.strictness)
            scatter = (stiff * misses).sum(axis=0) / stiff.sum(axis=0)
            weights = weights / (1 + ~self.fades * scatter / 2)
        # Rounds of a pseudo-Huber mean, in which one wild member pulls only so far.
        robust, strictest = weights, self.strictness.max(keepdims=True)
        for _ in range(_ROUNDS):
            robust = weights / np.sqrt(1 + _misses(robust, outputs, strictest) / 4)
        return robust


def _misses(weights: Floats, outputs: Floats, strictness: Floats) -> Floats:
    """Each member's squared distance from the weighted mean, in tolerances."""
    mean = (weights[..., None] * outputs).sum(axis=0) / weights.sum(axis=0)[:, None]
    gaps = np.abs(outputs - mean) * strictness[..., None]
    return row_squares(np.minimum(gaps, _FARTHEST))
