"""Intervals from a quantile of the held-out errors: the jackknife, which has no guarantee."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from ..numerics.arrays import Arrays, Floats

_FEWEST_TO_SCALE = 100


def error_growth(y: Floats, predicted: Floats) -> tuple[float, float]:
    """A power and a floor such that errors grow as max(value, floor) ** power.

    The power is 0 unless they clearly grow with a positive value, as those of prices do.
    """
    if len(y) < _FEWEST_TO_SCALE or y.min() < 0:
        return 0.0, 1.0
    errors, floor = np.abs(predicted - y), float(np.quantile(predicted, 0.1))
    if floor <= 0:
        return 0.0, 1.0

    def typical_width(power: float) -> float:
        scales = np.maximum(predicted, floor) ** power
        return float(np.quantile(errors / scales, 0.9) * np.exp(np.log(scales).mean()))

    best = min((0.5, 1.0), key=typical_width)
    return best if typical_width(best) < 0.85 * typical_width(0.0) else 0.0, floor


@dataclass(frozen=True)
class Intervals:
    state: Arrays

    @classmethod
    def fit(cls, y: Floats, predicted: Floats, n_groups: int) -> "Intervals":
        power, floor = error_growth(y, predicted)
        scores = np.sort(np.abs(predicted - y) / np.maximum(predicted, floor) ** power)
        shape = np.array([power, floor])
        return cls({"scores": scores, "shape": shape, "n_groups": np.array(n_groups)})

    @cached_property
    def n_groups(self) -> int:
        """Replicates share their error, so specimens are what counts."""
        return int(self.state["n_groups"])

    @cached_property
    def usual_error(self) -> float:
        """The root mean square, before its scale."""
        return float(np.sqrt(np.mean(np.minimum(self.state["scores"], 1e100) ** 2)))

    @cached_property
    def _shape(self) -> list[float]:
        shape: list[float] = self.state["shape"].tolist()
        return shape

    def scale(self, value: float) -> float:
        """How the error grows with the value."""
        power, floor = self._shape
        return float(max(value, floor) ** power) if power else 1.0

    def quantile(self, confidence: float) -> float:
        """The half-width, before its scale."""
        scores, n_groups = self.state["scores"], self.n_groups
        share = min(ceil((n_groups + 1) * confidence - 1e-9) / n_groups, 1)
        if n_groups >= groups_needed(confidence):
            return float(scores[max(ceil(share * len(scores) - 1e-9), 1) - 1])
        from scipy.special import stdtrit

        # Several samples of a group tell more than one, but far less than as many groups.
        student = stdtrit(min(len(scores), 2 * n_groups), (1 + confidence) / 2) * self.usual_error
        return float(max(student, scores[ceil(confidence * len(scores) - 1e-9) - 1]))


def groups_needed(confidence: float) -> int:
    """For the quantile to be one of the errors, and not an estimate."""
    return ceil(confidence / (1 - confidence) - 1e-9)
