"""The limit that a given share of ordinary values exceeds."""

import numpy as np

from ..numerics.arrays import Floats

_LEAST_SPREAD = 0.1


def log_spread(values: Floats) -> Floats:
    """The median of the logarithms, their spread above it, and their count.

    Quantiles keep a few odd samples from widening a limit, and the upper decile keeps a long tail
    from being cut off.
    """
    low, median, high, decile = np.quantile(np.log(values + 1e-12), [0.25, 0.5, 0.75, 0.9])
    spread = max((high - low) / 1.349, (decile - median) / 1.282, _LEAST_SPREAD)
    return np.array([median, spread, len(values)])


def upper_limit(spread: Floats, alarm_rate: float) -> float:
    """Student's bound on one more log-normal value: wider where there were few."""
    from scipy.special import stdtrit

    median, deviation, count = spread.tolist()
    reach = stdtrit(max(count - 1, 3), 1 - alarm_rate) * (1 + 1 / count) ** 0.5
    return float(np.exp(min(median + reach * deviation, 200)))
