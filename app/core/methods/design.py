"""Mixed samples as a complete matrix of numbers, for methods that are not neighbours."""

import numpy as np

from ..data.layout import Layout
from ..neighbours.embedding import Embedding
from ..numerics.arrays import Floats, column_means

_SLOTS = 64


class Design:
    """Centred and weighted; nominal columns are one-hot, and a missing value is the mean."""

    def __init__(self, layout: Layout, weights: Floats, centre: Floats) -> None:
        self._embedding = Embedding(layout, weights, _SLOTS)
        self._may_miss = bool(layout.columns)
        self.centre, self.owners = centre, self._embedding.owners
        self.scales = self._embedding.scales

    @classmethod
    def fit(cls, layout: Layout, weights: Floats, values: Floats) -> "Design":
        if not layout.columns:
            return cls(layout, weights, values.mean(axis=0))
        return cls(layout, weights, column_means(Embedding(layout, weights, _SLOTS).expand(values)))

    def apply(self, values: Floats) -> Floats:
        matrix = self._embedding.expand(values) - self.centre
        matrix *= self._embedding.scales
        if self._may_miss:
            matrix[np.isnan(matrix)] = 0
        return matrix
