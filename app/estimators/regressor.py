"""Amounts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_array

from ..core.model.model import Model
from .base import VicinalEstimator


class VicinalRegressor(RegressorMixin, VicinalEstimator):  # type: ignore[misc]
    """Predicts amounts as Vicinal's service does.

    The parameters are the options of /fit; `n_jobs` is the number of cores. X is an array of
    spectra, or a data frame. With several targets, y has a column for each, and may hold NaN.
    """

    _task = "regression"

    def _check_y(self, y: Any) -> NDArray[Any]:
        y = check_array(
            y, ensure_2d=False, dtype=float, ensure_all_finite="allow-nan", input_name="y"
        )
        values: NDArray[Any] = y.reshape(len(y), -1)
        if np.isnan(values).all(axis=1).any():
            raise ValueError("Input y contains NaN for a sample that has no other target.")
        self._flat = y.ndim == 1
        return values

    def _adopt(self, model: Model) -> None:
        super()._adopt(model)
        self._flat = len(model.calibrations) == 1

    def predict(self, X: Any) -> NDArray[np.float64]:
        """(samples,), or (samples, targets). NaN for a sample that is unusable."""
        rows = [[one["value"] for one in each["targets"].values()] for each in self._answers(X)]
        return np.array(rows, float)[:, 0] if self._flat else np.array(rows, float)

    def predict_interval(self, X: Any, confidence: float = 0.95) -> NDArray[np.float64]:
        """The shape of `predict`, and then lower and upper. NaN where there is no interval."""
        rows = [
            [one["interval"] or (np.nan, np.nan) for one in each["targets"].values()]
            for each in self._answers(X, confidence=confidence)
        ]
        return np.array(rows, float)[:, 0] if self._flat else np.array(rows, float)
