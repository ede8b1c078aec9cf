"""By how much an interval must grow for a sample that is harder than the validated ones."""

from dataclasses import dataclass
from math import hypot, sqrt
from operator import truediv

from .checks import Reading
from .linear_estimates import Estimator

_USUAL_DISSENT, _PER_DISSENT = 1.25, 4.0
_COMPARABLE = 1.5
"""A linear model with a larger error than this many half-widths is not believed at the ends."""
_BEHIND, _MOST_BEHIND = 15.0, 3.0
_PER_SPREAD = 3.0
_CAUSES = (
    "values are missing, new or interpolated",
    "the sample is less like the training set than most",
    "the recipe's members disagree",
    "the model erred more on samples like it",
    "a linear estimate differs from the value, or lies beyond the known range",
)


@dataclass(frozen=True)
class Widening:
    bounds: list[float]
    """Of the distance, T², Q and the tallest band: what few ordinary samples exceed."""
    estimators: list[Estimator]
    error: float
    """The usual root mean square, before its scale."""
    half_width: float
    """The usual one at 95%, before its scale."""
    span: float
    """Of the reference values."""

    def of(self, reading: Reading, value: float, scale: float, spread: float) -> tuple[float, str]:
        """The factor, and its chief cause. `spread` is that of the members' answers."""
        width = self.half_width * scale
        distance, t2, q, peak = map(truediv, reading.checks, self.bounds)
        dissent = 1.0
        for number, estimate in enumerate(reading.estimates):
            usual, gap = self.estimators[number], abs(estimate - value)
            if (excess := gap / (usual.gap * scale) - _USUAL_DISSENT) > 0:
                dissent = max(dissent, 1 + _PER_DISSENT * excess)
            if not usual.low <= estimate <= usual.high and usual.error < _COMPARABLE * width:
                beyond = max(estimate - usual.high, usual.low - estimate)
                # A line fitted to part of the range falls behind, the more so if it is rough.
                behind = beyond * min(_MOST_BEHIND, _BEHIND * usual.error / self.span)
                dissent = max(dissent, (gap + usual.error + behind) / width)
        factors = (
            hypot(1, reading.gap_error / self.error),
            max(distance, t2, sqrt(q), peak),
            _PER_SPREAD * spread / width,
            reading.hard / self.half_width,
            dissent,
        )
        factor = max(factors)
        # Wider than the known range says nothing more.
        return min(factor, 2 + 2 * self.span / width), _CAUSES[factors.index(factor)]
