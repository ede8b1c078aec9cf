"""The checks of a sample, and the limit that each must keep."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Floats

CHECKS = ("distance", "t2", "q", "peak", "intensity", "range", "missing", "extrapolation")
DISTANCE, T2, Q, PEAK, INTENSITY, RANGE, MISSING, EXTRAPOLATION = range(len(CHECKS))
N_STATISTICAL = 4
"""The first checks get their limits from held-out samples and the alarm rate."""
POWERS = np.array([1, 2, 2, 1, 1, 1, 1, 1])
"""T² and Q are squares of lengths."""

_ANCHOR = 0.85
"""The highest quantile that sets a limit, so that a few odd training samples cannot widen it."""
_LEAST_SPREAD = 0.1
_MOST_BEYOND = 4
_FEW = 14


def _log_odds(share: float) -> float:
    return float(np.log(share / (1 - share)))


@dataclass(frozen=True, eq=False)
class Limits:
    """A log-logistic tail through two quantiles of each check's held-out values."""

    held_out: Floats
    """(samples, statistical checks); 0 where a check does not apply."""
    fixed: Floats
    """The limits of the other checks; infinite where one does not apply."""
    n_groups: int

    @cached_property
    def _values(self) -> list[Floats]:
        return [one[(one > 0) & (one < np.inf)] for one in self.held_out.T]

    @cached_property
    def medians(self) -> Floats:
        return np.array([np.median(one) if len(one) else np.inf for one in self._values])

    def at(self, alarm_rate: float) -> Floats:
        """Of all checks. They share the alarm rate equally."""
        share = alarm_rate / max(1, sum(len(one) > 0 for one in self._values))
        return np.append(self.passed_by(share), self.fixed)

    def passed_by(self, share: float) -> Floats:
        """For each statistical check, what this share of ordinary samples exceeds."""
        bounds = np.full(N_STATISTICAL, np.inf)
        for check, values in enumerate(self._values):
            if not len(values):
                continue
            median, anchor, counted = np.quantile(values, [0.5, _ANCHOR, 1 - share])
            spread = max(
                np.log(anchor / median) / _log_odds(_ANCHOR), _LEAST_SPREAD * POWERS[check]
            )
            spread *= 1 + _FEW / max(self.n_groups, 20)
            fitted = median * np.exp(min(spread * _log_odds(1 - share), 50))
            fitted = min(fitted, values.max() * _MOST_BEYOND ** POWERS[check])
            # Where enough samples show a longer tail, it is believed, within reason.
            longer = min(counted, fitted * 2 ** POWERS[check]) if share * len(values) >= 1 else 0
            bounds[check] = max(fitted, longer)
        return bounds
