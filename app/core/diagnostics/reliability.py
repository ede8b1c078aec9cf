"""How far to trust each answer of one calibration: its interval, its novelty and its flags."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..data.samples import Samples
from ..frozen import Notice
from ..numerics.arrays import Arrays, Flags, Floats, Integers, nest, unnest
from ..training.predictor import Answers, Predictor
from ..training.validation import HeldOut
from . import flags as words
from .checks import Checks
from .intervals import Intervals, groups_needed
from .limits import CHECKS, N_STATISTICAL, POWERS
from .missing_values import sparse_rows
from .training_neighbours import TrainingNeighbours
from .widening import CAUSES, widening

_USUAL_SHARE = 0.06
"""The share of ordinary samples whose interval one check may widen."""
_WORTH_A_FLAG = 1.5
_MOST_WITHHELD = 2.0
_RATES_KEPT = 16


@dataclass(frozen=True)
class Assessment:
    lower: Floats
    """NaN where there is no interval."""
    upper: Floats
    novelty: Floats
    """The highest ratio of a check to its limit. Above 1 is an outlier."""
    checks: dict[str, tuple[Floats, float]]
    """The values of each check that applies, NaN for an unusable query, and its limit."""
    flags: list[tuple[int, Notice]]
    """Each with its query's row."""


@dataclass(frozen=True, eq=False)
class Reliability:
    samples: Samples
    predictor: Predictor
    needed: Flags
    """The channels that a query must cover; only they are judged."""
    intervals: Intervals
    checks: Checks
    widens: bool = True
    """Format 1 keeps its intervals. Where one ought to be much wider, the sample is an outlier."""
    allowed: Floats = field(default_factory=lambda: np.ones(len(CHECKS)))
    """A factor on each limit."""

    @classmethod
    def fit(
        cls,
        samples: Samples,
        predictor: Predictor,
        held: HeldOut,
        neighbours: TrainingNeighbours,
        needed: Flags,
    ) -> "Reliability":
        """`held` is empty where the fit was not validated."""
        answered = np.isfinite(held.values) & (not samples.n_classes)
        rows = held.rows[answered]
        n_groups = len(np.unique(samples.groups[rows]))
        intervals = Intervals.fit(samples.y[rows], held.values[answered], n_groups)
        checks = Checks.fit(samples, predictor, held, intervals, needed, neighbours)
        return cls(samples, predictor, needed, intervals, checks)

    def save(self) -> Arrays:
        state = nest("intervals", self.intervals.state) | nest("derived", self.checks.state)
        return state | {"needed": self.needed}

    @classmethod
    def load(
        cls, state: Arrays, samples: Samples, predictor: Predictor, held: HeldOut
    ) -> "Reliability":
        intervals, format_1 = Intervals(unnest("intervals", state)), "needed" not in state
        needed = state["novelty.needed" if format_1 else "needed"]
        if derived := unnest("derived", state):
            checks = Checks.load(derived, samples, needed)
        else:
            neighbours = TrainingNeighbours.of(predictor, samples)
            checks = Checks.fit(samples, predictor, held, intervals, needed, neighbours)
        return cls(samples, predictor, needed, intervals, checks, widens=not format_1)

    @cached_property
    def _by_rate(self) -> dict[float, tuple[Floats, dict[str, tuple[int, float]]]]:
        return {}

    def _limits(self, alarm_rate: float) -> tuple[Floats, dict[str, tuple[int, float]]]:
        """Of all checks; and the place and limit of each that applies."""
        if (known := self._by_rate.get(alarm_rate)) is None:
            limits = self.checks.limits.at(alarm_rate) * self.allowed
            pairs = zip(CHECKS, enumerate(limits.tolist()), strict=True)
            known = limits, {name: pair for name, pair in pairs if pair[1] < np.inf}
            if len(self._by_rate) < _RATES_KEPT:
                self._by_rate[alarm_rate] = known
        return known

    def limits(self, alarm_rate: float) -> dict[str, float]:
        return {name: limit for name, (_, limit) in self._limits(alarm_rate)[1].items()}

    def usual(self, check: str) -> Floats:
        """For each training sample, its value while held out; NaN where it was not measured."""
        values, state = np.full(len(self.samples), np.nan), self.checks.novelty.state
        if check in CHECKS[:N_STATISTICAL] and check in self.limits(0.01):
            values[state["rows"]] = state["held_out"][:, CHECKS.index(check)]
        return np.where(np.isfinite(values), values, np.nan)

    @cached_property
    def _usual_bounds(self) -> Floats:
        return self.checks.limits.passed_by(_USUAL_SHARE) * self.allowed[:N_STATISTICAL]

    def allowances(self, values: Floats, answers: Answers) -> Floats:
        """The factor on each limit that makes these samples as ordinary as the training set."""
        factors = np.ones(len(CHECKS))
        if measures := self.checks.measure(values, answers, None):
            checks, limits = np.minimum(measures.checks, 1e100), self.checks.limits
            typical = np.median(checks[:, :N_STATISTICAL], axis=0) / limits.medians
            factors[:N_STATISTICAL] = np.maximum(typical, 1)
            # A few standards show only part of the spread, so they stay well inside the limits.
            highest = np.quantile(checks, 0.8, axis=0) / limits.at(0.01) * 1.5**POWERS
            factors = np.maximum(factors, highest)
        return factors

    def allowing(self, allowances: Floats) -> "Reliability":
        return replace(self, allowed=allowances)

    def assess(
        self,
        values: Floats,
        answers: Answers,
        confidence: float,
        alarm_rate: float,
        resampled: Flags | None = None,
    ) -> Assessment:
        """`resampled` marks the spectra that were interpolated, if there are any."""
        limits, applying = self._limits(alarm_rate)
        measures = self.checks.measure(values, answers, resampled)
        checks, novelty = np.full((len(values), len(CHECKS)), np.nan), np.zeros(len(values))
        flags = words.out_of_range(self.checks.novelty.measured, values)
        if measures:
            checks[measures.rows] = measures.checks
            ratios = np.minimum(checks, 1e300) / limits
            novelty = np.fmax.reduce(ratios, axis=1, initial=0.0)
            for row in (novelty > 1).nonzero()[0].tolist():
                reasons = words.outlier_reasons(self.checks.novelty, values[row], ratios[row])
                flags += [(row, reason) for reason in reasons]
            flags += self._incomplete_neighbours(answers)
        named = {name: (checks[:, place], limit) for name, (place, limit) in applying.items()}
        widths = np.full(len(values), np.nan)
        if not self.samples.n_classes:
            flags += self._notes_on_values(answers.values, confidence)
        if self.intervals.n_groups and measures and not self.samples.n_classes:
            scales = self.intervals.scales(answers.values)
            widths = self.intervals.quantile(confidence) * scales
            causes = np.ones((len(values), len(CAUSES)))
            causes[measures.rows] = widening(
                self.checks, self.intervals, self._usual_bounds, values, answers, scales, measures
            )
            factors = np.fmax.reduce(causes, axis=1, initial=1.0)
            if self.widens:
                widths *= factors
                notice, rows = words.wide_interval, (factors > _WORTH_A_FLAG).nonzero()[0]
            else:
                notice, rows = words.narrow_interval, (factors > _MOST_WITHHELD).nonzero()[0]
                rows, named["widening"] = rows[novelty[rows] <= 1], (factors, _MOST_WITHHELD)
                novelty = np.maximum(novelty, factors / _MOST_WITHHELD)
            for row in rows.tolist():
                flags.append((row, notice(factors[row], CAUSES[np.nanargmax(causes[row])])))
        return Assessment(answers.values - widths, answers.values + widths, novelty, named, flags)

    def _notes_on_values(self, values: Floats, confidence: float) -> list[tuple[int, Notice]]:
        (low, high), n_groups = self.checks.target_range, self.intervals.n_groups
        margin = 0.05 * (high - low) + 1e-9 * max(-low, high)
        flags = [
            (row, words.EXTRAPOLATED)
            for row, value in enumerate(values.tolist())
            if value < low - margin or value > high + margin
        ]
        if n_groups >= groups_needed(confidence):
            return flags
        notice = words.approximate_interval(confidence, n_groups) if n_groups else words.NO_INTERVAL
        return flags + [(row, notice) for row in range(len(values))]

    @cached_property
    def _sparse_rows(self) -> Integers:
        """Training samples that can mislead a kNN: on few values, they are near to much."""
        recipe = self.predictor.lead.recipe
        misled = recipe.sole_learner.averages_neighbours and recipe.missing_values == "skip"
        return sparse_rows(self.samples) if misled else np.empty(0, int)

    def _incomplete_neighbours(self, answers: Answers) -> list[tuple[int, Notice]]:
        if not len(self._sparse_rows):
            return []
        lookup, placed = answers.places[0]
        found, rows, ids = lookup.neighbours, placed.nonzero()[0].tolist(), self.samples.ids
        sparse = np.isin(found.rows, self._sparse_rows) & (found.distances < np.inf)
        # A perfect match takes all the weight, and leaves the others none.
        sparse &= (found.distances == 0) | (found.distances[:, :1] > 0)
        return [
            (rows[own], words.incomplete_neighbour(min(ids[found.rows[own, near]].tolist())))
            for own, near in enumerate(sparse)
            if near.any()
        ]
