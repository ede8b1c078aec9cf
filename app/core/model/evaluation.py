"""Scoring a model on samples whose reference values are known."""

from typing import TypeAlias

import numpy as np

from ..data.cells import as_text
from ..data.statistics import ClassStatistics, RegressionStatistics, defined, score, varies
from ..data.target import Target
from ..frozen import Frozen
from ..numerics.arrays import Floats
from .replies import Prediction


class _Checked(Frozen):
    model: str
    version: int
    n_outliers: int
    """They are scored like the rest."""
    n_unusable: int
    """They are left out."""
    sep: float | None = None
    """The standard deviation of the errors: the error with the bias taken out."""
    slope: float | None = None
    """Of the reference values regressed on the predictions, as in ISO 12099."""
    coverage: float | None = None
    """The share of reference values that lie in their interval."""


class RegressionEvaluation(RegressionStatistics, _Checked):
    pass


class ClassEvaluation(ClassStatistics, _Checked):
    pass


Evaluation: TypeAlias = RegressionEvaluation | ClassEvaluation


def evaluate(
    model: str, version: int, target: Target, y: Floats, predictions: list[Prediction]
) -> Evaluation:
    codes = {as_text(label): code for code, label in enumerate(target.classes)}
    values = [one["value"] for one in predictions]
    predicted = np.array([codes.get(as_text(v)) for v in values] if codes else values, float)
    verdicts = [one["verdict"] for one in predictions]
    statistics = score(target, y, predicted)
    fields = dict(statistics) | {"model": model, "version": version}
    fields |= {"n_outliers": verdicts.count("outlier"), "n_unusable": verdicts.count("unusable")}
    if codes:
        return ClassEvaluation(**fields)
    covered = [
        interval[0] <= truth <= interval[1]
        for one, truth in zip(predictions, y.tolist(), strict=True)
        if (interval := one["interval"])
    ]
    y, predicted = y[~np.isnan(predicted)], predicted[~np.isnan(predicted)]
    with np.errstate(over="ignore", invalid="ignore"):
        sep = defined(np.std(predicted - y, ddof=1)) if len(y) > 1 else None
        spreads = np.cov(predicted, y)[0] if varies(predicted) else None
        slope = None if spreads is None else defined(spreads[1] / spreads[0])
    coverage = float(np.mean(covered)) if covered else None
    return RegressionEvaluation(**fields, sep=sep, slope=slope, coverage=coverage)
