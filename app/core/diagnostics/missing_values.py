"""What it costs an answer when a named column is empty."""

from dataclasses import dataclass

import numpy as np

from ..data.samples import Samples
from ..numerics.arrays import Arrays, Floats, Integers, divide_or_zero
from ..training.predictor import Predictor
from .training_neighbours import answer_apart

_MOST_ROWS = 300
_FEWEST_ROWS = 20
_MOST_ANSWERS = 3000
_MOST_COLUMNS = 150
_RARELY = 0.01
_HALF, _NEARLY_ALL = 0.5, 0.9


def _missing_weight(samples: Samples) -> Floats:
    layout = samples.layout
    weights = layout.weights[layout.n_channels :] / layout.weights.sum()
    shares: Floats = np.isnan(samples.values[:, layout.n_channels :]) @ weights
    return shares


def sparse_rows(samples: Samples) -> Integers:
    """Those that lack more than half of their values, by weight."""
    return np.flatnonzero(_missing_weight(samples) > _HALF)


@dataclass(frozen=True, eq=False)
class MissingValues:
    state: Arrays

    @classmethod
    def fit(
        cls, predictor: Predictor, samples: Samples, rows: Integers, scales: Floats
    ) -> "MissingValues":
        """Each column is emptied in turn, in some of `rows`. `scales` is how their errors grow."""
        layout, n_columns = samples.layout, len(samples.layout.columns)
        costs: Floats = np.zeros(n_columns)
        weights = layout.weights[layout.n_channels :]
        if 0 < n_columns <= _MOST_COLUMNS and len(rows) >= _FEWEST_ROWS:
            step = -(-len(rows) // min(_MOST_ROWS, _MOST_ANSWERS // n_columns))
            costs = _costs(predictor, samples, rows[::step], scales[::step])
        weights = weights / layout.weights.sum()
        # A share of what matters, the spectrum's part aside.
        shares = divide_or_zero(costs, costs.sum()) * weights.sum()
        # A gap that is usual in the training set is no outlier, but only widens the interval.
        gaps = np.isnan(samples.values[:, layout.n_channels :])[_missing_weight(samples) <= _HALF]
        shares *= gaps.sum(axis=0) <= _RARELY * len(gaps)
        usual = float(np.quantile(_missing_weight(samples), 0.85))
        limit = min(max(_HALF, 1.5 * usual), _NEARLY_ALL) if n_columns else np.inf
        return cls(
            {"costs": costs, "shares": np.array([weights, shares]), "limit": np.array(limit)}
        )

    def share(self, gaps: Floats) -> Floats:
        """What is missing: of the columns' weight or of their worth, whichever is more."""
        shares: Floats = np.vecdot(gaps[:, None], self.state["shares"]).max(axis=1)
        return shares

    def added_error(self, gaps: Floats) -> Floats:
        """A root mean square, before its scale. Related columns make it add up in full."""
        errors: Floats = np.vecdot(gaps, np.sqrt(self.state["costs"]))
        return errors


def _costs(predictor: Predictor, samples: Samples, rows: Integers, scales: Floats) -> Floats:
    """What each column's absence adds to the squared error, where that is more than chance."""
    layout, task, y = samples.layout, samples.task, samples.y[rows]

    def squared_errors(values: Floats) -> Floats:
        outputs = answer_apart(predictor, samples, rows, values)
        squares: Floats = task.loss(y[:, None], outputs[:, None]) / scales**2
        return squares

    whole, costs = squared_errors(samples.values[rows]), np.zeros(len(layout.columns))
    for column in range(len(costs)):
        values = samples.values[rows].astype(float)
        values[:, layout.n_channels + column] = np.nan
        added = np.nan_to_num(squared_errors(values) - whole)
        if added.mean() > 2 * added.std() / np.sqrt(len(added)):
            costs[column] = added.mean()
    return costs
