"""How far to trust each answer of one calibration.

The checks say how unusual a sample is. With the spread of an ensemble's members, that gives the
error to expect of it, and held-out errors say what multiple of that the interval must be. A sample
that fails a check is an outlier, because no held-out sample like it can vouch for its interval.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from ..data.samples import Samples
from ..frozen import Notice, read_only
from ..numerics.arrays import Flags, Floats
from ..numerics.state import Given, derived, with_derived
from ..training.predictor import Answers, Predictor
from ..training.validation import HeldOut
from . import flags as notices
from .checked_rows import CheckedRows, Predicted
from .checks import Checks
from .held_out_errors import groups_needed, has_no_skill
from .interpolation import Interpolation
from .intervals import Intervals
from .limits import CHECKS, STATISTICAL
from .odd_samples import fit_without_odd_rows
from .ranges import TrainingRanges
from .reasons import outlier_reasons
from .transfer_effects import TransferEffects

_CRITERIA_KEPT = 16


@read_only
class Assessment:
    """Every array has a row for each query."""

    half_widths: Floats
    """NaN where there is no interval."""
    imprecise: Flags
    novelty: Floats
    """The highest ratio of a check to its limit. A query above 1 is an outlier."""
    checks: Floats
    """The shape is (queries, checks), in the order of `limits`. NaN is not measured."""
    limits: dict[str, float]
    """A check that does not apply has an infinite limit."""
    flags: list[tuple[int, Notice]]
    """Each flag comes with the row of its query."""


@dataclass(frozen=True, eq=False)
class _Criteria:
    """What a confidence and an alarm rate ask of every query."""

    limits: Floats
    named_limits: dict[str, float]
    caveats: list[Notice]
    """The flags that every answer gets."""
    multiple: float = np.nan
    """The half-width of an interval, in expected errors."""
    widest: float = np.inf
    """An answer with a greater half-width is imprecise."""
    longest: float = np.inf
    """A half-width stops here, far beyond the known values, so that it stays a finite number."""


@dataclass(frozen=True, eq=False)
class Reliability:
    """All but `needed` is computed from the samples, the predictor and the held-out answers."""

    samples: Given[Samples]
    predictor: Given[Predictor]
    held: Given[HeldOut]
    """It is empty where the fit was not validated."""
    needed: Flags
    """The channels that a query must cover. Only they are judged."""
    transfer: Given[TransferEffects | None] = None

    @cached_property
    def _checked(self) -> CheckedRows:
        return CheckedRows.of(self.samples, self.predictor, self.held)

    @derived
    def checks(self) -> Checks:
        with np.errstate(all="ignore"):
            return fit_without_odd_rows(self.samples, self.predictor, self.needed, self._checked)

    @derived
    def intervals(self) -> Intervals | None:
        """The calibrated intervals, or None for classes and for a fit that was not validated."""
        if not (usual_error := self.checks.usual_error):
            return None
        predicted = self._checked.predicted.take(np.isin(self._checked.rows, self.checks.rows))
        with np.errstate(all="ignore"):
            return Intervals.fit(self.checks, usual_error, predicted)

    @derived
    def ranges(self) -> TrainingRanges:
        # The level of a spectrum means nothing if the recipe ignores it, or on another instrument.
        has_level = not (self.checks.measured.shape_only or self.transfer)
        return TrainingRanges.of(self.samples, self.needed & has_level)

    @np.errstate(all="ignore")
    def assess(
        self,
        values: Floats,
        answers: Answers,
        confidence: float,
        alarm_rate: float,
        resampled: Flags | None = None,
    ) -> Assessment:
        """Judge a block of queries. `resampled` marks the spectra that were interpolated."""
        criteria, predicted = self._criteria(confidence, alarm_rate), Predicted.of(answers)
        checks, flags = self.checks, self.ranges.flags(values, predicted.values)
        found = checks.measure(values, predicted)
        found[np.isnan(predicted.values)] = np.nan
        interpolation = None
        if resampled is not None and checks.measured.has_spectrum:
            found[resampled, : len(STATISTICAL)] /= self._interpolation.factors
            interpolation = resampled * self._interpolation.added_error
        ratios = found / criteria.limits
        novelty = np.fmax.reduce(ratios, axis=1, initial=0)
        flags += outlier_reasons(checks, values, predicted, ratios, novelty > 1)
        if intervals := self.intervals:
            expected = intervals.expected_errors(checks, found, predicted)
            added = intervals.added_errors(checks, values, predicted, interpolation)
            if added is not None:
                flags += notices.widened(np.hypot(1, added / expected))
                expected = np.hypot(expected, added)
            half_widths = np.fmin(criteria.multiple * expected, criteria.longest)
        else:
            half_widths = np.full(len(values), np.nan)
        imprecise = half_widths > criteria.widest
        if self._has_no_skill:
            imprecise[:] = True
        elif np.count_nonzero(imprecise):
            too_wide = imprecise & (novelty <= 1) & np.isfinite(predicted.values)
            flags += [(row, notices.TOO_WIDE) for row in too_wide.nonzero()[0].tolist()]
        flags += [(row, caveat) for caveat in criteria.caveats for row in range(len(values))]
        return Assessment(half_widths, imprecise, novelty, found, criteria.named_limits, flags)

    def limits(self, alarm_rate: float) -> dict[str, float]:
        """Return the limits of the checks that apply."""
        limits = self._criteria(0.95, alarm_rate).named_limits
        return {name: limit for name, limit in limits.items() if limit < np.inf}

    def usual(self, check: str) -> Floats:
        """Return a check's value for each training sample while it was held out, or NaN."""
        values = np.full(len(self.samples), np.nan)
        values[self.checks.rows] = self.checks.limits.held_out[:, STATISTICAL.index(check)]
        return np.where(np.isfinite(values), values, np.nan)

    def held_out_alarms(self, alarm_rate: float) -> Floats:
        """Give each training sample 1 if it failed a check while held out, else 0, or NaN."""
        alarms, limits = np.full(len(self.samples), np.nan), self.checks.limits
        alarms[self.checks.rows] = (limits.held_out > limits.at(alarm_rate)).any(axis=1)
        return alarms

    def warnings(self) -> list[Notice]:
        """Return what the report of the fit must say."""
        odd = self.samples.ids[self.checks.odd_rows].tolist()
        return [notices.odd_training_samples(odd)] if odd else []

    def transferred(self, standards: Floats, answers: Answers, errors: Floats) -> "Reliability":
        """Return the reliability on another instrument, from its held-out standards."""
        transfer = TransferEffects.of(self.checks, self.intervals, standards, answers, errors)
        moved = replace(self, transfer=transfer)
        return with_derived(moved, checks=self.checks, intervals=self.intervals)

    @cached_property
    def _known_criteria(self) -> dict[tuple[float, float], _Criteria]:
        return {}

    def _criteria(self, confidence: float, alarm_rate: float) -> _Criteria:
        known = self._known_criteria
        if not (criteria := known.get((confidence, alarm_rate))):
            if len(known) >= _CRITERIA_KEPT:
                known.clear()
            criteria = known[confidence, alarm_rate] = self._make_criteria(confidence, alarm_rate)
        return criteria

    def _make_criteria(self, confidence: float, alarm_rate: float) -> _Criteria:
        limits = self.checks.limits_at(alarm_rate)
        if self.transfer:
            limits = limits * self.transfer.allowances
        named = dict(zip(CHECKS, limits.tolist(), strict=True))
        caveats = [notices.NO_SKILL] if self._has_no_skill else []
        if not self.intervals:
            caveats += [] if self.samples.n_classes else [notices.NO_INTERVAL]
            return _Criteria(limits, named, caveats)
        multiples, y = self.intervals.multiples, self.samples.y
        multiple = multiples.at(confidence)
        if self.transfer:
            multiple = self.transfer.multiple(multiple, confidence)
        if multiples.n_groups < groups_needed(confidence):
            caveats.append(notices.approximate_interval(confidence, multiples.n_groups))
        longest = multiples.at(confidence) * max(float(np.ptp(y)), self.intervals.usual_error.size)
        return _Criteria(limits, named, caveats, multiple, self._widest_useful(confidence), longest)

    def _widest_useful(self, confidence: float) -> float:
        """Return the half-width round the training mean, which takes no model at all."""
        y = self.samples.y
        return NormalDist().inv_cdf((1 + confidence) / 2) * float(y.std()) if np.ptp(y) else np.inf

    @cached_property
    def _has_no_skill(self) -> bool:
        answered = ~np.isnan(self.held.values)
        y, predicted = self.samples.y[self.held.rows[answered]], self.held.values[answered]
        return has_no_skill(y, predicted, bool(self.samples.n_classes))

    @cached_property
    def _interpolation(self) -> Interpolation:
        return Interpolation.of(self.checks, self.predictor)
