"""Putting continuous features on one scale. Ordinal and nominal codes pass unchanged."""

from abc import abstractmethod
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from ..data.cells import LARGEST_NUMBER
from ..data.layout import Layout
from ..data.samples import Samples
from ..numerics.arrays import Arrays, Flags, Floats, blocks
from .method import BareKind, Method

_ROUNDING = 1e-14
_SMALLEST_RANGE = 1e-100


def column_range(values: Floats) -> tuple[Floats, Floats]:
    """Each column's lowest and highest value, ignoring missing ones; 0 where all are missing."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    return np.nan_to_num(low.astype(float)), np.nan_to_num(high.astype(float))


def column_means(values: Floats) -> Floats:
    """Each column's mean, ignoring missing values; 0 where all are missing."""
    present = np.maximum(np.count_nonzero(~np.isnan(values), axis=0), 1)
    means: Floats = np.nansum(values, axis=0, dtype=float) / present
    return means


class _Rescale(Method):
    @abstractmethod
    def _offset_and_spread(
        self, values: Floats, low: Floats, high: Floats
    ) -> tuple[Floats, Floats]: ...

    def _bounds(self) -> tuple[float, float]:
        return -LARGEST_NUMBER, LARGEST_NUMBER

    def decisive(self, samples: Samples) -> Flags:
        """The samples without whose group the fit would be another."""
        return np.ones(len(samples), bool)

    def fit(self, values: Floats, layout: Layout) -> Arrays:
        low, high = column_range(values)
        offset, spread = self._offset_and_spread(values, low, high)
        constant = high - low <= _ROUNDING * np.maximum(-low, high) + _SMALLEST_RANGE
        continuous, (floor, ceiling) = layout.continuous, self._bounds()
        return {
            "offset": np.where(continuous, offset, 0.0),
            # Dividing by infinity makes a constant column 0 for every sample.
            "spread": np.where(continuous, np.where(constant, np.inf, spread), 1.0),
            "floor": np.where(continuous, floor, -np.inf),
            "ceiling": np.where(continuous, ceiling, np.inf),
        }

    def apply(self, state: Arrays, values: Floats) -> Floats:
        scaled: Floats = np.subtract(values, state["offset"], order="C")
        scaled /= state["spread"]
        np.maximum(scaled, state["floor"], out=scaled)
        return np.minimum(scaled, state["ceiling"], out=scaled)


class MinMax(_Rescale):
    """(a − min) / (max − min)."""

    kind: Literal["minmax"] = "minmax"
    clip: bool = True
    """Hold values outside the training range at 0 or 1."""

    def _offset_and_spread(
        self, values: Floats, low: Floats, high: Floats
    ) -> tuple[Floats, Floats]:
        return low, high - low

    def _bounds(self) -> tuple[float, float]:
        return (0.0, 1.0) if self.clip else super()._bounds()

    def decisive(self, samples: Samples) -> Flags:
        holders = []
        for column in np.flatnonzero(samples.layout.continuous):
            values = samples.values[:, column]
            for extreme in np.fmin.reduce(values), np.fmax.reduce(values):
                if len(groups := np.unique(samples.groups[values == extreme])) == 1:
                    holders.append(groups[0])
        return np.isin(samples.groups, holders)


class ZScore(_Rescale):
    """(a − mean) / standard deviation, the latter over n."""

    kind: Literal["zscore"] = "zscore"

    def _offset_and_spread(
        self, values: Floats, low: Floats, high: Floats
    ) -> tuple[Floats, Floats]:
        means, deviations = np.empty(len(low)), np.empty(len(low))
        for part in blocks(len(low), len(values), budget=1 << 24):
            means[part] = column_means(values[:, part])
            deviations[part] = np.sqrt(column_means((values[:, part] - means[part]) ** 2))
        return means, deviations


class NoNormalising(Method):
    """Values as they are."""

    kind: Literal["none"] = "none"

    def fit(self, values: Floats, layout: Layout) -> Arrays:
        return {}

    def apply(self, state: Arrays, values: Floats) -> Floats:
        return np.ascontiguousarray(values, float)

    def decisive(self, samples: Samples) -> Flags:
        return np.zeros(len(samples), bool)


AnyNormaliser: TypeAlias = Annotated[
    MinMax | ZScore | NoNormalising, Field(discriminator="kind"), BareKind()
]
