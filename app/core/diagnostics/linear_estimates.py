"""Plain PLS models beside the recipe, as a second opinion on its answers.

Neighbours and kernels fall back on what they know, so they are quietly wrong beyond it. A linear
model goes on. One sees samples as they were measured, and one their shapes, whatever the lamp.
A third learns which samples the recipe gets wrong, such as those of another instrument.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from operator import add, truediv
from typing import NamedTuple

import numpy as np

from ..data.folds import others
from ..numerics.arrays import Arrays, Floats, Integers
from ..numerics.pls import fit_pls
from .as_measured import TINY

_MOST_COMPONENTS = 15
_MOST_FOR_ERRORS = 4
_FEWEST_SAMPLES = 10
_USUAL = 0.95
_RARE = 0.01
_LARGE = 4
"""Times the median error."""
_ALIKE = 0.2
_LIKENESSES = (0.1, 0.15, 0.2, 0.3)


def _validated_pls(
    inputs: Floats, y: Floats, folds: list[Integers], most: int
) -> tuple[Floats, Floats]:
    """The coefficients, with the intercept last, and each row's estimate while it was held out."""
    most = max(1, min(most, inputs.shape[1], len(y) - max(map(len, folds)) - 1))

    def fit(rows: Integers) -> tuple[Floats, Floats]:
        centre, mean = inputs[rows].mean(axis=0), y[rows].mean()
        factors = fit_pls(inputs[rows] - centre, y[rows, None] - mean, most)
        slopes = np.cumsum(factors.rotations * factors.loadings, axis=0)
        return slopes, mean - slopes @ centre

    estimates = np.empty((len(y), most))
    for held in folds:
        slopes, intercepts = fit(others(held, len(y)))
        estimates[held] = inputs[held] @ slopes.T + intercepts
    best = ((estimates - y[:, None]) ** 2).mean(axis=0).argmin()
    slopes, intercepts = fit(np.arange(len(y)))
    return np.append(slopes[best], intercepts[best]), estimates[:, best]


class Estimator(NamedTuple):
    """What was usual for one linear model while samples were held out."""

    gap: float
    """95% of its estimates were this near to the recipe's value, before the scale of errors."""
    error: float
    """And 95% this near to the reference value."""
    low: float
    """The range of the reference values, or of 98% of its estimates if that is wider."""
    high: float


@dataclass(frozen=True, eq=False)
class LinearEstimates:
    state: Arrays
    """Empty for classes, and where too few samples were validated."""

    @classmethod
    def fit(
        cls,
        inputs: list[Floats],
        y: Floats,
        predicted: Floats,
        scales: Floats,
        folds: list[Integers],
    ) -> "LinearEstimates":
        """`inputs` are the vectors, and for spectra their shapes.

        `predicted` is the recipe's held-out answer or NaN, and `scales` is how its errors grow.
        """
        known, errors = np.isfinite(predicted), np.abs(predicted - y) / scales
        if known.sum() < _FEWEST_SAMPLES or len(folds) < 2 or not np.ptp(y):
            return cls({})
        state, usual = _hard_samples(inputs[0], errors, folds), []
        for name, one in zip(("vectors", "shapes"), inputs, strict=False):
            state[name], estimates = _validated_pls(one, y, folds, _MOST_COMPONENTS)
            gaps = np.abs(estimates - predicted) / scales
            # Two models may differ by as much as the recipe errs, however alike they are.
            gap = np.quantile([gaps[known], errors[known]], _USUAL, axis=1).max() + TINY
            low, high = np.quantile(estimates, [_RARE, 1 - _RARE])
            error = np.quantile(np.abs(estimates - y), _USUAL)
            usual.append(Estimator(gap, error, min(low, y.min()), max(high, y.max())))
        return cls(state | {"usual": np.array(usual)})

    @cached_property
    def estimators(self) -> list[Estimator]:
        return [Estimator(*one) for one in self.state["usual"].tolist()] if self.state else []

    @cached_property
    def _models(self) -> dict[str, tuple[Floats, float]]:
        names = self.state.keys() & {"vectors", "shapes", "hard"}
        return {name: (self.state[name][:-1], float(self.state[name][-1])) for name in names}

    def estimate(self, vectors: Floats) -> Iterator[float]:
        slopes, intercept = self._models["vectors"]
        return map(add, np.vecdot(vectors, slopes).tolist(), repeat(intercept))

    def estimate_by_shape(self, centred: Floats, intensities: list[float]) -> Iterator[float]:
        slopes, intercept = self._models["shapes"]
        products = map(truediv, np.vecdot(centred, slopes).tolist(), intensities)
        return map(add, products, repeat(intercept))

    def hard(self, vectors: Floats) -> list[float]:
        """For those like the samples with large errors, a 95% half-width before its scale."""
        if "hard" not in self._models:
            return [0.0] * len(vectors)
        (slopes, intercept), width = self._models["hard"], float(self.state["hard_half_width"])
        return [width * (one + intercept > _ALIKE) for one in np.vecdot(vectors, slopes).tolist()]


def _hard_samples(vectors: Floats, errors: Floats, folds: list[Integers]) -> Arrays:
    """A model that tells the samples with large errors from the rest, if any can."""
    median = np.nanmedian(errors) + TINY
    large = errors > _LARGE * median
    if large.sum() < 2:
        return {}
    model, likeness = _validated_pls(vectors, large.astype(float), folds, _MOST_FOR_ERRORS)
    for least in _LIKENESSES:
        alike = likeness > least
        if (count := int((alike & large).sum())) >= max(2, 0.4 * alike.sum()):
            # Far more than Student's t: a few samples show only part of what can go wrong with
            # their kind, and the less the stranger it is.
            error = np.sqrt(np.mean(errors[alike & large] ** 2))
            width = (1.5 + np.clip(2 * error / median, 12, 36) / count) * error
            return {"hard": model, "hard_half_width": np.array(width)}
    return {}
