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
from .checks import Checks, Measures
from .intervals import Intervals, groups_needed
from .limits import CHECKS, N_STATISTICAL, POWERS
from .missing_values import sparse_rows
from .training_neighbours import TrainingNeighbours
from .widening import CAUSES, widening

_USUAL_SHARE = 0.03
"""The share of ordinary samples whose interval one check may widen."""
_WORTH_A_FLAG = 1.5
_FORMAT_1_LEAST_WIDENING = 2.0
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
        intervals = unnest("intervals", state)
        if "needed" not in state:
            # Format 1: its ordinary samples keep the intervals that they always had.
            intervals["least_widening"] = np.array(_FORMAT_1_LEAST_WIDENING)
        needed = state["needed" if "needed" in state else "novelty.needed"]
        if derived := unnest("derived", state):
            checks = Checks.load(derived, samples, needed)
        else:
            neighbours = TrainingNeighbours.of(predictor, samples)
            checks = Checks.fit(samples, predictor, held, Intervals(intervals), needed, neighbours)
        return cls(samples, predictor, needed, Intervals(intervals), checks)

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
        widths = self._half_widths(values, answers, measures, confidence, flags)
        named = {name: (checks[:, place], limit) for name, (place, limit) in applying.items()}
        return Assessment(answers.values - widths, answers.values + widths, novelty, named, flags)

    def _half_widths(
        self,
        values: Floats,
        answers: Answers,
        measures: Measures | None,
        confidence: float,
        flags: list[tuple[int, Notice]],
    ) -> Floats:
        intervals, rows = self.intervals, range(len(values))
        if self.samples.n_classes:
            return np.full(len(values), np.nan)
        low, high = self.checks.target_range
        margin = 0.05 * (high - low) + 1e-9 * max(-low, high)
        beyond = np.abs(answers.values - (low + high) / 2) > (high - low) / 2 + margin
        flags += [(row, words.EXTRAPOLATED) for row in beyond.nonzero()[0].tolist()]
        if not intervals.n_groups:
            flags += [(row, words.NO_INTERVAL) for row in rows]
            return np.full(len(values), np.nan)
        if intervals.n_groups < groups_needed(confidence):
            notice = words.approximate_interval(confidence, intervals.n_groups)
            flags += [(row, notice) for row in rows]
        scales = intervals.scales(answers.values)
        widths = intervals.quantile(confidence) * scales
        if measures:
            causes = np.ones((len(values), len(CAUSES)))
            causes[measures.rows] = widening(
                self.checks, intervals, self._usual_bounds, values, answers, scales, measures
            )
            factors = np.fmax.reduce(causes, axis=1, initial=1.0)
            if "least_widening" in intervals.state:
                factors[factors < intervals.state["least_widening"]] = 1.0
            widths *= factors
            for row in (factors > _WORTH_A_FLAG).nonzero()[0].tolist():
                cause = CAUSES[np.nanargmax(causes[row])]
                flags.append((row, words.wide_interval(factors[row], cause)))
        return widths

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
