"""The limit that a given share of ordinary values exceeds."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Floats

_LEAST_DEVIATION = 0.1


def prediction_bound(count: int, alarm_rate: float) -> float:
    """Give Student's bound, in standard deviations, on one more value after `count` of them."""
    from scipy.special import stdtrit

    return float(stdtrit(max(count - 1, 3), 1 - alarm_rate) * (1 + 1 / count) ** 0.5)


@dataclass(frozen=True)
class LogNormal:
    """The distribution of positive values, as the median and spread of their logarithms."""

    median: float
    deviation: float
    count: int

    @classmethod
    def fit(cls, values: Floats, count: int) -> "LogNormal":
        """Fit by quantiles, so that a few odd values cannot widen a limit.

        The upper decile keeps a long tail from being cut off. `count` of the values are
        independent.
        """
        low, median, high, decile = np.quantile(np.log(values + 1e-12), [0.25, 0.5, 0.75, 0.9])
        deviation = max((high - low) / 1.349, (decile - median) / 1.282, _LEAST_DEVIATION)
        return cls(float(median), float(deviation), count)

    def upper_limit(self, alarm_rate: float) -> float:
        bound = prediction_bound(self.count, alarm_rate) * self.deviation
        return float(np.exp(min(self.median + bound, 200)))
