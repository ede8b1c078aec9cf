"""How far to trust each answer of one calibration: its interval, its novelty and its flags."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.samples import Samples
from ..errors import quote
from ..frozen import Notice
from ..numerics.arrays import Arrays, Flags, Floats, Integers, nest, unnest
from ..training.pipeline import Pipeline
from ..training.predictor import Answers, Predictor
from ..training.validation import HeldOut
from .data_warnings import sparse_rows
from .intervals import Intervals
from .novelty import Novelty
from .training_neighbours import TrainingNeighbours

_INCOMPLETE = (
    "The nearest training sample, {}, lacks most of its values, so the answer rests on little. "
    "Fill that sample in, or retire it."
)


@dataclass(frozen=True)
class Assessment:
    lower: Floats
    """NaN where there is no interval."""
    upper: Floats
    novelty: Floats
    """The highest ratio of a check to its limit. Above 1 is an outlier."""
    checks: dict[str, tuple[Floats, float]]
    """Each check's values, and its limit."""
    flags: list[tuple[int, Notice]]
    """Each with its query's row."""


@dataclass(frozen=True, eq=False)
class Reliability:
    samples: Samples
    predictor: Predictor
    novelty: Novelty
    intervals: Intervals

    @classmethod
    def fit(
        cls,
        samples: Samples,
        predictor: Predictor,
        held: HeldOut,
        neighbours: TrainingNeighbours,
        needed: Flags,
        seed: int,
    ) -> "Reliability":
        """`held` is empty where the fit was not validated."""
        shape_only = all(map(_ignores_intensity, predictor.pipelines))
        novelty = Novelty.fit(samples, needed, shape_only, neighbours, seed)
        answered = np.isfinite(held.values)
        rows = held.rows[answered]
        n_groups = len(np.unique(samples.groups[rows]))
        intervals = Intervals.fit(samples.y[rows], held.values[answered], n_groups)
        return cls(samples, predictor, novelty, intervals)

    def save(self) -> Arrays:
        return nest("novelty", self.novelty.state) | nest("intervals", self.intervals.state)

    @classmethod
    def load(
        cls, state: Arrays, samples: Samples, predictor: Predictor, held: HeldOut
    ) -> "Reliability":
        novelty = Novelty(unnest("novelty", state), samples)
        return cls(samples, predictor, novelty, Intervals(unnest("intervals", state)))

    @property
    def needed(self) -> Flags:
        """The channels that a query must cover."""
        return self.novelty.needed

    def assess(
        self, values: Floats, answers: Answers, confidence: float, alarm_rate: float
    ) -> Assessment:
        widths, flags = self._half_widths(answers.values, confidence)
        flags += self.novelty.out_of_range(values)
        novelty = np.zeros(len(values))
        lookup, placed = answers.places[0]
        if len(lookup.features):
            found, rows = lookup.neighbours, placed.nonzero()[0]
            for own, reasons in self.novelty.judge(
                values[rows], found.rows, found.distances
            ).items():
                novelty[rows[own]] = 2.0
                flags += [(rows[own], reason) for reason in reasons]
            if len(self._sparse_rows):
                nearest = found.nearest(1)
                sparse = np.isin(nearest.rows, self._sparse_rows) & (nearest.distances < np.inf)
                for own in np.flatnonzero(sparse.any(axis=1)).tolist():
                    name = min(self.samples.ids[nearest.rows[own, sparse[own]]].tolist())
                    detail = _INCOMPLETE.format(quote(name))
                    flags.append((rows[own], Notice(code="incomplete_neighbour", detail=detail)))
        return Assessment(answers.values - widths, answers.values + widths, novelty, {}, flags)

    @cached_property
    def _target_range(self) -> tuple[float, float]:
        y = self.samples.y
        margin = 0.05 * float(np.ptp(y)) + 1e-9 * float(np.abs(y).max())
        return float(y.min()) - margin, float(y.max()) + margin

    def _half_widths(
        self, values: Floats, confidence: float
    ) -> tuple[Floats, list[tuple[int, Notice]]]:
        widths: Floats = np.full(len(values), np.nan)
        flags: list[tuple[int, Notice]] = []
        if self.samples.n_classes:
            return widths, flags
        if reason := self.intervals.why_not(confidence):
            flags += [
                (row, Notice(code="no_interval", detail=reason)) for row in range(len(values))
            ]
        else:
            widths = self.intervals.half_widths(values, confidence)
        low, high = self._target_range
        for row in ((values < low) | (values > high)).nonzero()[0].tolist():
            detail = "The value lies beyond the reference values of the training set."
            flags.append((row, Notice(code="extrapolated", detail=detail)))
        return widths, flags

    @cached_property
    def _sparse_rows(self) -> Integers:
        """Training samples that can mislead a kNN: on few values, they are near to much."""
        samples, is_knn = self.samples, self.predictor.lead.recipe.learner.kind == "knn"
        return sparse_rows(samples) if is_knn and samples.layout.columns else np.empty(0, int)


def _ignores_intensity(pipeline: Pipeline) -> bool:
    recipe = pipeline.recipe
    angular = pipeline.space.metric.angular and recipe.normalise.kind == "none"
    scaled = any(step.removes_intensity for step in recipe.preprocess)
    return bool(pipeline.maker.chain.layout.n_channels) and (angular or scaled)
