"""Everything that is measured of a query, fitted on at most a thousand training samples."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt

import numpy as np

from ..data.duplicates import join_copies, originals
from ..data.folds import make_folds
from ..data.samples import Samples
from ..frozen import read_only
from ..numerics.arrays import Arrays, Flags, Floats, Integers, nest, unnest
from ..training.pipeline import Pipeline
from ..training.predictor import Answers, Predictor
from ..training.validation import HeldOut
from .as_measured import TINY, AsMeasured
from .intervals import Intervals
from .limits import Limits
from .linear_estimates import LinearEstimates
from .missing_values import MissingValues
from .novelty import Novelty
from .training_neighbours import TrainingNeighbours, answer_apart

_INTENSITY_MARGIN = 2.5
_OVERSHOOT = 0.1
_FEWEST_GROUPS = 10
_MOST_INTERPOLATED = 40


@read_only
class Reading:
    """Of one query. Plain numbers, as numpy's calls would cost more than all their arithmetic."""

    checks: tuple[float, ...]
    estimates: tuple[float, ...]
    """One for each linear model."""
    hard: float
    """The half-width, before its scale, of samples like it that had large errors; else 0."""
    gap_error: float
    """What missing values, unseen levels and interpolation add to the error, before its scale."""


@dataclass(frozen=True, eq=False)
class Checks:
    state: Arrays
    samples: Samples
    novelty: Novelty
    linear: LinearEstimates
    missing: MissingValues

    @classmethod
    def fit(
        cls,
        samples: Samples,
        predictor: Predictor,
        held: HeldOut,
        intervals: Intervals,
        needed: Flags,
        neighbours: TrainingNeighbours,
    ) -> "Checks":
        rows, shape_only = neighbours.rows, all(map(_ignores_intensity, predictor.pipelines))
        some = samples.take(rows if len(rows) else np.arange(1), share=False)
        fine, grouped = _in_groups(some)
        folds = _folds(grouped)
        measured = AsMeasured.fit(samples, some.values, needed, shape_only)
        k = int(predictor.lead.recipe.k or 1)
        finer = None if fine is grouped else _folds(fine)
        novelty = Novelty.fit(measured, samples, neighbours, k, folds, finer)
        predicted = np.full(len(samples), np.nan)
        predicted[held.rows] = np.nan if samples.n_classes else held.values
        predicted = predicted[rows]
        likely = np.where(np.isnan(predicted), samples.y[rows], predicted)
        scales = np.array([intervals.scale(value) for value in likely.tolist()])
        state: Arrays = {"n_groups": np.array(fine.n_groups)} | nest("measured", measured.state)
        inputs = [measured.vectors(some.values)]
        if measured.has_spectrum:
            centred, squares = measured.without_offset(some.values)
            inputs.append(centred / (np.sqrt(squares) + TINY)[:, None])
            weak, strong = np.sqrt(np.quantile(squares, [0.02, 0.98]))
            state["intensities"] = np.array([weak, strong] if strong and len(rows) else [0, np.inf])
            if np.isfinite(predicted).any():
                few = slice(None, None, -(-len(rows) // _MOST_INTERPOLATED))
                both = some.values[few], measured.coarser(some.values[few])
                whole, coarse = (answer_apart(predictor, samples, rows[few], one) for one in both)
                changes = np.nan_to_num((coarse - whole)[:, 0] / scales[few])
                state["interpolation_error"] = np.array(np.sqrt(np.mean(changes**2)))
        linear = LinearEstimates.fit(inputs, some.y, predicted, scales, folds)
        missing = MissingValues.fit(predictor, samples, rows, scales)
        state |= nest("novelty", novelty.state) | nest("linear", linear.state)
        return cls.load(state | nest("missing", missing.state), samples, needed)

    @classmethod
    def load(cls, state: Arrays, samples: Samples, needed: Flags) -> "Checks":
        measured = AsMeasured(unnest("measured", state), samples.layout, needed)
        novelty = Novelty(unnest("novelty", state), measured, samples)
        linear, missing = unnest("linear", state), unnest("missing", state)
        return cls(state, samples, novelty, LinearEstimates(linear), MissingValues(missing))

    @cached_property
    def limits(self) -> Limits:
        n_groups, columns = int(self.state["n_groups"]), self.samples.layout.columns
        fixed = [
            _INTENSITY_MARGIN if "intensities" in self.state else np.inf,
            1 + 6 / n_groups if n_groups > 1 and any(c.is_amount for c in columns) else np.inf,
            float(self.missing.state["limit"]),
            _OVERSHOOT + 3 / n_groups if self.linear.state else np.inf,
        ]
        return Limits(self.novelty.state["held_out"], np.array(fixed), n_groups)

    @cached_property
    def target_range(self) -> tuple[float, float]:
        return float(self.samples.y.min()), float(self.samples.y.max())

    @cached_property
    def intensities(self) -> list[float]:
        """The weakest and strongest that are usual."""
        usual: list[float] = self.state["intensities"].tolist()
        return usual

    def read(self, values: Floats, answers: Answers, resampled: Flags | None) -> dict[int, Reading]:
        """By row, for the queries that have a place among the training samples."""
        lookup, placed = answers.places[0]
        if not (count := len(lookup.features)):
            return {}
        rows: Iterable[int] = range(count)
        if count < len(values):
            rows, values = placed.nonzero()[0].tolist(), values[placed]
        novelty, measured, linear = self.novelty, self.novelty.measured, self.linear
        vectors, statistical = novelty.measure(values, lookup.neighbours.rows)
        estimates = [linear.estimate(vectors)] if linear.state else []
        unusual = beyond = missing = gap_errors = [0.0] * count
        if measured.has_spectrum:
            centred, squares = measured.without_offset(values)
            sizes = list(map(_intensity, squares.tolist()))
            unusual = list(map(self._unusual, sizes))
            if linear.state:
                estimates.append(linear.estimate_by_shape(centred, sizes))
        if measured.layout.columns:
            named = values[:, measured.named]
            gaps, beyond = np.isnan(named), novelty.beyond_range(values).max(axis=1).tolist()
            missing = self.missing.share(gaps).tolist()
            gap_errors = self.missing.added_error(gaps | (named == self._unseen)).tolist()
        if resampled is not None:
            if "interpolation" in novelty.state:
                growth = np.where(resampled[placed], novelty.state["interpolation"][:, None], 1)
                statistical = (statistical / growth).tolist()
            added = resampled[placed] * self.state.get("interpolation_error", 0.0)
            gap_errors = np.hypot(gap_errors, added).tolist()
        each = list(zip(*estimates, strict=True)) or [()] * count
        overshoots = map(self._overshoot, each)
        checks = zip(*statistical, unusual, beyond, missing, overshoots, strict=True)
        readings = map(Reading, checks, each, linear.hard(vectors), gap_errors)
        return dict(zip(rows, readings, strict=True))

    def _unusual(self, intensity: float) -> float:
        weak, strong = self.intensities
        return max(intensity / strong, weak / intensity)

    @cached_property
    def _unseen(self) -> Floats:
        """For each named column, the code of a level that no training sample has."""
        columns = self.samples.layout.columns
        return np.array([len(one.levels) if one.kind == "nominal" else np.nan for one in columns])

    def _overshoot(self, estimates: tuple[float, ...]) -> float:
        """How far one lies outside the target's range, past its own error, as a share of it."""
        (low, high), most = self.target_range, 0.0
        for number, estimate in enumerate(estimates):
            if not low <= estimate <= high:
                error = self.linear.estimators[number].error
                most = max(most, (max(estimate - high, low - estimate) - error) / (high - low))
        return most


def _intensity(square: float) -> float:
    return sqrt(square) + TINY


def _in_groups(samples: Samples) -> tuple[Samples, Samples]:
    """In the groups that the components hold out, and in their own.

    A few groups can differ so much that nothing would seem foreign, so their rows are held out.
    Format 1 did not keep duplicates together, so that is done here.
    """
    sources = originals(samples.values, samples.y[:, None], samples.layout)
    grouped = replace(samples, groups=join_copies(sources, samples.groups))
    if grouped.n_groups >= _FEWEST_GROUPS:
        return grouped, grouped
    return replace(samples, groups=sources), grouped


def _folds(samples: Samples) -> list[Integers]:
    return make_folds(samples, 10 if len(samples) < 100 else 4, 0)


def _ignores_intensity(pipeline: Pipeline) -> bool:
    recipe = pipeline.recipe
    angular = pipeline.space.metric.angular and recipe.normalise.kind == "none"
    scaled = any(step.removes_intensity for step in recipe.preprocess)
    return bool(pipeline.maker.chain.layout.n_channels) and (angular or scaled)
