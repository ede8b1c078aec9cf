"""How well predictions match reference values. An undefined statistic is null."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..frozen import Frozen
from ..numerics.arrays import Floats, Integers
from .columns import Label
from .target import Target

Scheme: TypeAlias = Literal["leave_one_out", "k_fold", "repeats", "simulated_distortions"]


class RegressionStatistics(Frozen):
    n: int
    """The samples that were scored."""
    rmse: float | None
    max_error: float | None
    bias: float | None
    """The mean of prediction − reference."""
    r2: float | None
    """1 − squared errors / squared deviations of the reference values."""


class Confusion(Frozen):
    labels: tuple[Label, ...]
    matrix: list[list[int]]
    """A row for each reference class, a column for each predicted one."""


class ClassStatistics(Frozen):
    n: int
    accuracy: float | None
    balanced_accuracy: float | None
    """The mean of each class's own accuracy."""
    confusion: Confusion


class _Folds(Frozen):
    scheme: Scheme
    """With a `group`, leave_one_out leaves out one group at a time. The last two are a library's
    trials of its matching."""
    folds: int


class RegressionValidation(RegressionStatistics, _Folds):
    pass


class ClassValidation(ClassStatistics, _Folds):
    pass


Validation: TypeAlias = RegressionValidation | ClassValidation


def defined(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def varies(values: Floats) -> bool:
    return len(values) > 1 and bool(np.ptp(values) > 1e-14 * np.abs(values).max() + 1e-100)


def score(target: Target, y: Floats, predicted: Floats) -> RegressionStatistics | ClassStatistics:
    """Samples with no prediction (NaN) are left out."""
    answered = ~np.isnan(predicted)
    y, predicted = y[answered], predicted[answered]
    if target.task == "classification":
        return _score_classes(target, y, predicted)
    if not len(y):
        return RegressionStatistics(n=0, rmse=None, max_error=None, bias=None, r2=None)
    errors = predicted - y
    with np.errstate(over="ignore"):
        mean_square = np.mean(errors**2)
        r2 = defined(1 - mean_square / y.var()) if varies(y) else None
    return RegressionStatistics(
        n=len(y),
        rmse=defined(np.sqrt(mean_square)),
        max_error=defined(np.abs(errors).max()),
        bias=defined(errors.mean()),
        r2=r2,
    )


def _score_classes(target: Target, y: Floats, predicted: Floats) -> ClassStatistics:
    labels = target.classes
    if target.has_many_classes:
        occurring, codes = np.unique([y, predicted], return_inverse=True)
        labels = tuple(labels[int(one)] for one in occurring)
        y, predicted = codes.reshape(2, -1).astype(float)
    size = len(labels)
    matrix = np.bincount((y * size + predicted).astype(int), minlength=size**2).reshape(size, size)
    totals = matrix.sum(axis=1)
    recalls = matrix.diagonal()[totals > 0] / totals[totals > 0]
    return ClassStatistics(
        n=len(y),
        accuracy=float(matrix.trace() / len(y)) if len(y) else None,
        balanced_accuracy=float(recalls.mean()) if len(y) else None,
        confusion=Confusion(labels=labels, matrix=matrix.tolist()),
    )


def as_validation(
    statistics: RegressionStatistics | ClassStatistics, scheme: Scheme, folds: int
) -> Validation:
    kind = ClassValidation if isinstance(statistics, ClassStatistics) else RegressionValidation
    return kind(scheme=scheme, folds=folds, **dict(statistics))


class Line(NamedTuple):
    """The reference values regressed on the predictions."""

    slope: float | None = None
    intercept: float | None = None
    slope_significant: bool | None = None
    """Whether the slope differs from 1."""


def fit_line(y: Floats, predicted: Floats) -> Line:
    if not varies(predicted):
        return Line()
    across, up = predicted - predicted.mean(), y - y.mean()
    slope = across @ up / (across @ across)
    significant = None
    if freedom := len(y) - 2:
        error = np.sqrt(np.sum((up - slope * across) ** 2) / freedom / (across @ across))
        significant = _significant(slope - 1, error, freedom, scale=1)
    return Line(defined(slope), defined(y.mean() - slope * predicted.mean()), significant)


def bias_is_significant(y: Floats, predicted: Floats) -> bool | None:
    if len(y) < 2:
        return None
    errors = predicted - y
    error = errors.std(ddof=1) / np.sqrt(len(y))
    return _significant(errors.mean(), error, len(y) - 1, scale=np.abs(y).max())


def _significant(effect: float, standard_error: float, freedom: int, scale: float) -> bool:
    """Student's two-sided test at 95%. What is mere rounding beside `scale` is no effect."""
    from scipy.special import stdtrit

    return bool(abs(effect) > max(stdtrit(freedom, 0.975) * standard_error, 1e-12 * scale))


def bias_limit(sep: float, n: int) -> float:
    """ISO 12099's bias confidence limit: the most that chance gives at 95%, either way."""
    from scipy.special import stdtrit

    return float(stdtrit(n - 1, 0.975) * sep / np.sqrt(n))


def unexplained_error_limit(error: float, freedom: int, n: int) -> float:
    """ISO 12099's limit for the SEP of `n` samples: an F test at 95% against the model's error."""
    from scipy.special import fdtri

    return float(error * np.sqrt(fdtri(n - 1, freedom, 0.95)))


def group_means(values: Floats, groups: Integers) -> Floats:
    """`groups` numbers them from 0, with no gap."""
    return np.bincount(groups, values) / np.bincount(groups)


def repeatability(values: Floats, groups: Integers) -> float | None:
    """The pooled standard deviation within groups."""
    means = group_means(values, groups)
    freedom = len(values) - len(means)
    return defined(np.sqrt(np.sum((values - means[groups]) ** 2) / freedom)) if freedom else None
