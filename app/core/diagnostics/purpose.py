"""Whether a calibration is fit for its purpose, judged by its held-out answers."""

from typing import Literal, NamedTuple

import numpy as np

from ..data.samples import Samples
from ..data.statistics import defined, varies
from ..data.target import Target
from ..frozen import Frozen
from ..numerics.arrays import Floats, Integers
from ..training.validation import HeldOut
from .held_out_errors import ErrorQuantiles, has_no_skill, root_mean_square

_CONFIDENCE = 0.95
_NEAR_ZERO = 0.2
"""A range reaches zero if its lowest value is within this share of its highest."""
_FEWEST_LOW_SAMPLES = 20


class FitnessForPurpose(Frozen):
    rpd: float | None
    """The standard deviation of the reference values over the validated RMSE."""
    detection_limit: float | None
    """The least true value that is told from a blank, with 5% false positives and 5% false
    negatives. It is null where the range is far from zero."""
    own_error: float | None
    """The root of the validated RMSE² less `reference_error`², or null if that is not given."""
    usable: float | None
    """The share of held-out answers within `allowed_error`, or null if that is not given."""
    summary: str
    """One sentence on whether the model serves its purpose."""


class Judgement(NamedTuple):
    outcome: Literal["serves", "does_not_serve", "no_skill", "not_judged"]
    half_width: float
    """The size within which 95% of the errors are expected."""
    summary: str


def _answers(target: Target, held: HeldOut) -> tuple[Integers, Floats] | None:
    """Return the rows that have a held-out value, and those values, if there are enough."""
    answered = np.isfinite(held.values)
    if target.task != "regression" or np.count_nonzero(answered) < 2:
        return None
    return held.rows[answered], held.values[answered]


def judge_purpose(target: Target, samples: Samples, held: HeldOut) -> Judgement | None:
    """Return None for classes, and for a fit that was not validated."""
    return (answers := _answers(target, held)) and _judge(target, samples, *answers)


def judge_fitness(target: Target, samples: Samples, held: HeldOut) -> FitnessForPurpose | None:
    """Return None for classes, and for a fit that was not validated."""
    if not (answers := _answers(target, held)):
        return None
    rows, predicted = answers
    y = samples.y[rows]
    errors = np.abs(predicted - y)
    rmse = root_mean_square(errors)
    allowed, reference = target.allowed_error, target.reference_error
    return FitnessForPurpose(
        rpd=defined(y.std(ddof=1) / rmse) if rmse and varies(y) else None,
        detection_limit=detection_limit(y, predicted),
        own_error=None if reference is None else np.sqrt(rmse**2 - min(reference, rmse) ** 2),
        usable=None if allowed is None else np.mean(errors <= allowed),
        summary=_judge(target, samples, rows, predicted).summary,
    )


def detection_limit(y: Floats, predicted: Floats) -> float | None:
    """Return the minimum detectable value of the line of held-out answers on reference values.

    This is the calibration-line method of DIN 32645 (ISO 11843), with the answer as the signal.
    Errors often grow with the value, so only the lowest third of the samples is used.
    """
    from scipy.special import stdtrit

    highest, count = y.max(), max(len(y) // 3, min(len(y), _FEWEST_LOW_SAMPLES))
    # A set with many blanks needs the next level too, or it shows no slope.
    ordered = np.sort(y)
    low = y <= max(ordered[count - 1], y[y > ordered[0]].min(initial=highest))
    y, predicted = y[low], predicted[low]
    if abs(ordered[0]) > _NEAR_ZERO * highest or len(y) < 3 or not varies(y):
        return None
    across, up, freedom = y - y.mean(), predicted - predicted.mean(), len(y) - 2
    slope = across @ up / (across @ across)
    scatter = np.sqrt(np.sum((up - slope * across) ** 2) / freedom)
    at_blank = scatter * np.sqrt(1 + 1 / len(y) + y.mean() ** 2 / (across @ across))
    gap = 2 * stdtrit(freedom, _CONFIDENCE) * at_blank
    # A limit beyond the highest sample is no limit that these samples can show.
    return float(gap / slope) if gap < slope * highest else None


def _judge(target: Target, samples: Samples, rows: Integers, predicted: Floats) -> Judgement:
    y, allowed = samples.y[rows], target.allowed_error
    errors = np.abs(predicted - y)
    half_width = ErrorQuantiles(errors, len(np.unique(samples.groups[rows]))).at(_CONFIDENCE)
    if has_no_skill(y, predicted, of_classes=False):
        words = "The model serves no purpose, as it does no better than always giving the mean."
        return Judgement("no_skill", half_width, words)
    unit = f" {target.unit}" if target.unit else ""
    expected = f"95% of its answers should be within ±{_rounded(half_width)}{unit}"
    reference = _share_of_reference(target.reference_error, root_mean_square(errors))
    if allowed is None:
        words = f"No allowed error is stated to judge the model by, but {expected}{reference}."
        return Judgement("not_judged", half_width, words)
    reason = f"its purpose, as {expected} where ±{allowed:g}{unit} is allowed{reference}."
    if half_width <= allowed:
        return Judgement("serves", half_width, f"The model serves {reason}")
    return Judgement("does_not_serve", half_width, f"The model does not serve {reason}")


def _rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"


def _share_of_reference(reference_error: float | None, rmse: float) -> str:
    if not reference_error:
        return ""
    if reference_error >= rmse:
        return ", and the reference method's own error is enough to explain all of its error"
    share = (reference_error / rmse) ** 2
    return f", and the reference method causes {share:.0%} of its squared error"
