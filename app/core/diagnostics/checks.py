"""Everything that is measured of a query, fitted on at most a thousand training samples."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data.duplicates import join_copies, originals
from ..data.folds import make_folds
from ..data.samples import Samples
from ..numerics.arrays import Arrays, Flags, Floats, Integers, nest, unnest
from ..training.pipeline import Pipeline
from ..training.predictor import Answers, Predictor
from ..training.validation import HeldOut
from .as_measured import AsMeasured
from .intervals import Intervals
from .limits import EXTRAPOLATION, MISSING, N_STATISTICAL, Limits
from .linear_estimates import LinearEstimates
from .missing_values import MissingValues
from .novelty import Novelty
from .training_neighbours import TrainingNeighbours

_INTENSITY_MARGIN = 2.5
_OVERSHOOT = 0.1
_FEWEST_GROUPS = 10


@dataclass(frozen=True)
class Measures:
    """Of the queries that have a value."""

    rows: Integers | slice
    checks: Floats
    """(queries, checks)."""
    vectors: Floats
    estimates: Floats | None
    """(queries, linear models)."""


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
        novelty = Novelty.fit(measured, samples, neighbours, k, folds, None if fine is grouped else _folds(fine))
        predicted = np.full(len(samples), np.nan)
        predicted[held.rows] = np.nan if samples.n_classes else held.values
        predicted = predicted[rows]
        scales = intervals.scales(np.where(np.isnan(predicted), samples.y[rows], predicted))
        inputs = [measured.vectors(some.values)]
        inputs += [measured.shapes(some.values)[0]] if measured.has_spectrum else []
        linear = LinearEstimates.fit(inputs, some.y, predicted, scales, folds)
        missing = MissingValues.fit(predictor, samples, rows, scales)
        state: Arrays = {"n_groups": np.array(fine.n_groups)} | nest("measured", measured.state)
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
            _INTENSITY_MARGIN if "intensities" in self.novelty.state else np.inf,
            1 + 6 / n_groups if n_groups > 1 and any(c.is_amount for c in columns) else np.inf,
            float(self.missing.state["limit"]),
            _OVERSHOOT + 3 / n_groups if self.linear.state else np.inf,
        ]
        return Limits(self.novelty.state["held_out"], np.array(fixed), n_groups)

    @cached_property
    def target_range(self) -> tuple[float, float]:
        return float(self.samples.y.min()), float(self.samples.y.max())

    def measure(self, values: Floats, answers: Answers, resampled: Flags | None) -> Measures | None:
        """None if no query has a place among the training samples."""
        lookup, placed = answers.places[0]
        if not len(lookup.features):
            return None
        rows = slice(None) if len(lookup.features) == len(values) else placed.nonzero()[0]
        values, found, estimates = values[rows], lookup.neighbours, None
        checks, vectors, shapes = self.novelty.measure(values, found.rows, found.distances)
        if resampled is not None and "interpolation" in self.novelty.state:
            checks[resampled[rows], :N_STATISTICAL] /= self.novelty.state["interpolation"]
        if self.samples.layout.columns:
            checks[:, MISSING] = self.missing.share(
                np.isnan(values[:, self.novelty.measured.named])
            )
        if self.linear.state:
            estimates = self.linear.of([vectors] if shapes is None else [vectors, shapes])
            low, high = self.target_range
            checks[:, EXTRAPOLATION] = self.linear.overshoot(estimates, low, high) / (high - low)
        return Measures(rows, checks, vectors, estimates)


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
