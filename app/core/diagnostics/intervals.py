"""An interval is a multiple of the error that is expected of its sample.

Held-out errors, each divided by what was expected of it, say which multiple. This is normalised
conformal prediction (Papadopoulos et al. 2002) on cross-validated errors, and like the jackknife it
has no guarantee.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Floats
from .as_measured import TINY
from .checked_rows import Predicted
from .checks import Checks
from .held_out_errors import ErrorQuantiles, UsualError, root_mean_square
from .missing_values import gaps_in

_LEAST_SPREAD = 0.5
"""Members that agree can still be wrong together. This share of the usual error allows for it."""


@dataclass(frozen=True, eq=False)
class Intervals:
    usual_error: UsualError
    unit: float
    """This factor makes the expected errors of held-out samples right on average."""
    multiples: ErrorQuantiles
    """Each held-out error, as a multiple of what was expected."""

    @classmethod
    def fit(cls, checks: Checks, usual_error: UsualError, predicted: Predicted) -> "Intervals":
        """Calibrate the intervals on `predicted`, the held-out predictions for `checks.rows`."""
        known, samples = np.isfinite(predicted.values), checks.samples
        rows, predicted = checks.rows[known], predicted.take(known)
        errors = np.abs(predicted.values - samples.y[rows])
        quantiles = ErrorQuantiles(errors, len(np.unique(samples.groups[rows])))
        plain = cls(usual_error, 1.0, quantiles)
        scales = plain.expected_errors(checks, checks.limits.held_out[known], predicted)
        unit = root_mean_square(errors / scales) + TINY
        added = plain.added_errors(checks, samples.values[rows], predicted, None)
        expected = unit * scales if added is None else np.hypot(unit * scales, added)
        multiples = errors / np.maximum(expected, TINY)
        return cls(usual_error, unit, replace(quantiles, sizes=multiples))

    def expected_errors(self, checks: Checks, found: Floats, predicted: Predicted) -> Floats:
        """Return the error to expect of each complete sample, given what its checks `found`.

        It grows with how unusual the sample is, and with how far an ensemble's members differ.
        """
        least = _LEAST_SPREAD * self.usual_error.at(predicted.values)
        spreads = np.hypot(predicted.spreads, least)
        expected: Floats = self.unit * checks.limits.unusualness(found) * spreads
        return expected

    def added_errors(
        self, checks: Checks, values: Floats, predicted: Predicted, interpolation: Floats | None
    ) -> Floats | None:
        """Return what gaps and `interpolation` (in usual errors) add, or None if there are none."""
        usual = self.usual_error.at(predicted.values)
        added = None if interpolation is None else interpolation * usual
        if checks.missing and (gaps := gaps_in(values, checks.samples.layout)).any():
            of_gaps = checks.missing.added_error(gaps, usual, float(checks.samples.y.std()))
            added = of_gaps if added is None else np.hypot(added, of_gaps)
        return added
