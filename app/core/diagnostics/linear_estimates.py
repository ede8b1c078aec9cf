"""Plain PLS models beside the recipe, as a second opinion on its answers.

Neighbours and kernels fall back on what they know, so they are quietly wrong beyond it. A linear
model goes on. One sees samples as they were measured, and one their shapes, whatever the lamp.
A third learns which samples the recipe gets wrong, such as those of another instrument.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.folds import others
from ..numerics.arrays import Arrays, Floats, Integers
from ..numerics.pls import fit_pls
from .as_measured import TINY

_MOST_COMPONENTS = 15
_MOST_FOR_ERRORS = 4
_FEWEST_SAMPLES = 10
_USUAL = 0.95
_RARE = 0.99
_LARGE = 4
"""Times the median error."""
_ALIKE = 0.25
_MUCH_WORSE = 3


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
        """`predicted` is the recipe's held-out answer or NaN; `scales` is how its errors grow."""
        known = np.isfinite(predicted)
        if known.sum() < _FEWEST_SAMPLES or len(folds) < 2 or not np.ptp(y):
            return cls({})
        state, gaps, errors, ends = {}, [], [], []
        for number, one in enumerate(inputs):
            state[str(number)], estimates = _validated_pls(one, y, folds, _MOST_COMPONENTS)
            gaps.append(np.quantile((np.abs(estimates - predicted) / scales)[known], _USUAL))
            errors.append(np.quantile(np.abs(estimates - y), _USUAL))
            ends.append(np.quantile(estimates, [1 - _RARE, _RARE]))
        sizes = np.abs(predicted - y) / scales
        state |= _hard_samples(inputs[0], sizes, folds)
        # Two models may differ by as much as the recipe errs, however alike they are.
        usual_gaps = np.maximum(gaps, np.quantile(sizes[known], _USUAL) + TINY)
        state["usual_ends"] = np.transpose(ends)
        return cls(state | {"usual_gaps": usual_gaps, "usual_errors": np.array(errors)})

    @cached_property
    def _models(self) -> list[tuple[Floats, float]]:
        models = (self.state[str(number)] for number in range(len(self.state["usual_gaps"])))
        return [(one[:-1], float(one[-1])) for one in models]

    def of(self, inputs: list[Floats]) -> Floats:
        """(queries, models)."""
        estimates = np.empty((len(inputs[0]), len(inputs)))
        for number, (slopes, intercept) in enumerate(self._models):
            estimates[:, number] = np.vecdot(inputs[number], slopes) + intercept
        return estimates

    def dissent(self, estimates: Floats, values: Floats, scales: Floats) -> Floats:
        """How far an estimate is from the recipe's value, as a multiple of what is usual."""
        gaps = np.abs(estimates - values[:, None]) / self.state["usual_gaps"]
        dissent: Floats = np.maximum.reduce(gaps, axis=1) / scales
        return dissent

    def overshoot(self, estimates: Floats, low: float, high: float) -> Floats:
        """How far an estimate lies outside a range, beyond what its own error explains."""
        beyond = np.abs(estimates - (low + high) / 2) - self.state["usual_errors"]
        overshoot: Floats = np.maximum.reduce(beyond - (high - low) / 2, axis=1, initial=0.0)
        return overshoot

    def hard(self, vectors: Floats) -> Floats:
        """The 95% half-width, before its scale, of those like the samples with large errors."""
        model = self.state["hard"]
        alike = np.vecdot(vectors, model[:-1]) + model[-1] > _ALIKE
        widths: Floats = alike * self.state["hard_half_width"]
        return widths


def _hard_samples(vectors: Floats, errors: Floats, folds: list[Integers]) -> Arrays:
    """A model that tells the samples with large errors from the rest, if any can."""
    known = np.isfinite(errors)
    large = errors > _LARGE * np.median(errors[known])
    if large.sum() < 2:
        return {}
    model, likeness = _validated_pls(vectors, large.astype(float), folds, _MOST_FOR_ERRORS)
    alike = (likeness > _ALIKE) & known
    if (alike & large).sum() < max(2, alike.sum() / 2):
        return {}
    own, rest = (np.sqrt(np.mean(errors[rows] ** 2)) for rows in (alike, known & ~(alike & large)))
    if own < _MUCH_WORSE * rest:
        return {}
    # Far more than Student's t: a few samples show only part of what can go wrong with their kind.
    return {"hard": model, "hard_half_width": np.array((2 + 16 / alike.sum()) * own)}
