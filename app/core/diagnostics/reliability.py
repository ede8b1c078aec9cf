"""How far to trust each answer of one calibration: its interval, its novelty and its flags."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf, nan
from operator import truediv

import numpy as np

from ..data.samples import Samples
from ..frozen import Notice
from ..numerics.arrays import Arrays, Flags, Floats, Integers, nest, unnest
from ..training.predictor import Answers, Predictor
from ..training.validation import HeldOut
from . import flags as words
from .as_measured import TINY
from .checks import Checks
from .intervals import Intervals, groups_needed
from .limits import CHECKS, N_STATISTICAL, POWERS
from .missing_values import sparse_rows
from .training_neighbours import TrainingNeighbours
from .widening import Widening

_USUAL_SHARE = 0.06
"""The share of ordinary samples whose interval one check may widen."""
_WORTH_A_FLAG = 1.5
_MOST_WITHHELD = 2.0
_FORMAT_1_NEEDED = "novelty.needed"
_RATES_KEPT = 16
_UNPLACED = [nan, nan, 0.0, nan, *[nan] * len(CHECKS)]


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
        return state | {"needed" if self.widens else _FORMAT_1_NEEDED: self.needed}

    @classmethod
    def load(
        cls, state: Arrays, samples: Samples, predictor: Predictor, held: HeldOut
    ) -> "Reliability":
        intervals, format_1 = Intervals(unnest("intervals", state)), _FORMAT_1_NEEDED in state
        needed = state[_FORMAT_1_NEEDED if format_1 else "needed"]
        if derived := unnest("derived", state):
            checks = Checks.load(derived, samples, needed)
        else:
            neighbours = TrainingNeighbours.of(predictor, samples)
            checks = Checks.fit(samples, predictor, held, intervals, needed, neighbours)
        return cls(samples, predictor, needed, intervals, checks, widens=not format_1)

    @cached_property
    def _by_rate(self) -> dict[float, list[float]]:
        return {}

    def _limits(self, alarm_rate: float) -> list[float]:
        if (limits := self._by_rate.get(alarm_rate)) is None:
            limits = (self.checks.limits.at(alarm_rate) * self.allowed).tolist()
            if len(self._by_rate) < _RATES_KEPT:
                self._by_rate[alarm_rate] = limits
        return limits

    def limits(self, alarm_rate: float) -> dict[str, float]:
        """Of the checks that apply."""
        pairs = zip(CHECKS, self._limits(alarm_rate), strict=True)
        return {name: limit for name, limit in pairs if limit < inf}

    def usual(self, check: str) -> Floats:
        """For each training sample, its value while held out; NaN where it was not measured."""
        values, state = np.full(len(self.samples), np.nan), self.checks.novelty.state
        if check in CHECKS[:N_STATISTICAL] and check in self.limits(0.01):
            values[state["rows"]] = state["held_out"][:, CHECKS.index(check)]
        return np.where(np.isfinite(values), values, np.nan)

    def allowances(self, values: Floats, answers: Answers) -> Floats:
        """The factor on each limit that makes these samples as ordinary as the training set."""
        factors, limits = np.ones(len(CHECKS)), self.checks.limits
        if readings := self.checks.read(values, answers, None):
            checks = np.minimum([one.checks for one in readings.values()], 1 / TINY)
            typical = np.median(checks[:, :N_STATISTICAL], axis=0) / limits.medians
            factors[:N_STATISTICAL] = np.maximum(typical, 1)
            # A few standards show only part of the spread, so they stay well inside the limits.
            highest = np.quantile(checks, 0.8, axis=0) / limits.at(0.01) * 1.5**POWERS
            factors = np.maximum(factors, highest)
        return factors

    def allowing(self, allowances: Floats) -> "Reliability":
        return replace(self, allowed=allowances)

    @cached_property
    def _widening(self) -> Widening | None:
        """None where there are no intervals."""
        intervals, (low, high) = self.intervals, self.checks.target_range
        if self.samples.n_classes or not intervals.n_groups:
            return None
        bounds = self.checks.limits.passed_by(_USUAL_SHARE) * self.allowed[:N_STATISTICAL]
        error, half_width = intervals.usual_error + TINY, intervals.quantile(0.95) + TINY
        return Widening(
            bounds.tolist(), self.checks.linear.estimators, error, half_width, high - low
        )

    def assess(
        self,
        values: Floats,
        answers: Answers,
        confidence: float,
        alarm_rate: float,
        resampled: Flags | None = None,
    ) -> Assessment:
        """`resampled` marks the spectra that were interpolated, if there are any."""
        limits, widening, checks = self._limits(alarm_rate), self._widening, self.checks
        flags = words.out_of_range(checks.novelty.measured, values)
        flags += self._incomplete_neighbours(answers)
        predicted, members = answers.values.tolist(), answers.members
        spreads = [0.0] * len(values) if members is None else members[..., 0].std(axis=0).tolist()
        quantile = self.intervals.quantile(confidence) if widening else nan
        rows = [_UNPLACED] * len(values)
        for row, reading in checks.read(values, answers, resampled).items():
            value, width, factor = predicted[row], nan, 1.0
            ratios = list(map(truediv, reading.checks, limits))
            if (novelty := max(ratios)) > 1:
                reasons = words.outlier_reasons(checks, values[row], ratios)
                flags += [(row, reason) for reason in reasons]
            if widening:
                scale = self.intervals.scale(value)
                factor, cause = widening.of(reading, value, scale, spreads[row])
                width = quantile * scale * (factor if self.widens else 1)
                if self.widens and factor > _WORTH_A_FLAG:
                    flags.append((row, words.wide_interval(factor, cause)))
                elif not self.widens:
                    if factor > _MOST_WITHHELD and novelty <= 1:
                        flags.append((row, words.narrow_interval(factor, cause)))
                    novelty = max(novelty, factor / _MOST_WITHHELD)
            rows[row] = [value - width, value + width, novelty, factor, *reading.checks]
        if not self.samples.n_classes:
            flags += self._notes_on_values(predicted, confidence)
        lower, upper, highest, factors, *columns = np.array(rows).T
        named = zip(CHECKS, columns, limits, strict=True)
        applying = {name: (column, limit) for name, column, limit in named if limit < inf}
        if widening and not self.widens:
            applying["widening"] = factors, _MOST_WITHHELD
        return Assessment(lower, upper, highest, applying, flags)

    def _notes_on_values(self, values: list[float], confidence: float) -> list[tuple[int, Notice]]:
        (low, high), n_groups = self.checks.target_range, self.intervals.n_groups
        margin = 0.05 * (high - low) + 1e-9 * max(-low, high)
        flags = [
            (row, words.EXTRAPOLATED)
            for row, value in enumerate(values)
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
        lookup, placed = answers.places[0]
        if not len(self._sparse_rows) or not len(lookup.features):
            return []
        found, rows, ids = lookup.neighbours, placed.nonzero()[0].tolist(), self.samples.ids
        sparse = np.isin(found.rows, self._sparse_rows) & (found.distances < np.inf)
        # A perfect match takes all the weight, and leaves the others none.
        sparse &= (found.distances == 0) | (found.distances[:, :1] > 0)
        return [
            (rows[own], words.incomplete_neighbour(min(ids[found.rows[own, near]].tolist())))
            for own, near in enumerate(sparse)
            if near.any()
        ]
