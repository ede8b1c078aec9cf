"""What a calibration leans on, channel by channel and column by column."""

from dataclasses import replace
from typing import Literal

import numpy as np

from ..data.cells import as_text
from ..data.folds import spread_rows
from ..data.layout import FeatureName, Layout
from ..frozen import Frozen
from ..methods.learners.pls import PartialLeastSquares
from ..numerics.arrays import Flags, Floats, Integers, divide_or_zero, row_squares, sum_by
from ..numerics.pls import fit_pls
from ..training.pipeline import Pipeline
from ..training.validation import place_apart
from .calibration import Calibration

_MOST_BANDS = 64
_FEWEST_TRIALS, _MOST_TRIALS = 24, 400
_SECONDS = 10.0
"""For queries that come singly; in a batch they are several times quicker."""
_MOST_OUTPUTS = 2_000_000


class Importance(Frozen):
    target: str
    method: Literal["permutation", "coefficients"]
    features: list[FeatureName]
    """Axis values, then column names."""
    importance: list[float]
    """Sums to 1. It is 0 for what the recipe crops or leaves out."""
    coefficients: list[float | None] | dict[str, list[float | None]] | None = None
    """Of a linear recipe, for each class if it has classes: the change in the answer for one unit
    of each feature, after `preprocess` and on the scale of `transform`. Null for a nominal one."""
    vip: list[float] | None = None
    """Of PLS: the variable importance in projection, whose mean square is 1."""


def importance(calibration: Calibration) -> Importance:
    layout, (pipeline, *others) = calibration.samples.layout, calibration.predictor.pipelines
    used = np.zeros(layout.width)
    for one in calibration.predictor.pipelines:
        used[_places(one, layout)] += one.maker.layout.weights > 0
    linear = pipeline.recipe.sole_learner.linear and not others
    amounts = _variances(pipeline, layout) if linear else _by_permutation(calibration, used > 0)
    amounts = amounts if amounts.sum() > 0 else used
    return Importance(
        target=calibration.target.name,
        method="coefficients" if linear else "permutation",
        features=layout.names,
        importance=(amounts / amounts.sum()).tolist(),
        coefficients=_coefficients(calibration) if linear else None,
        vip=_vip(pipeline, layout) if linear else None,
    )


def _places(pipeline: Pipeline, layout: Layout) -> Integers:
    """Where each of the pipeline's features stands among the training set's."""
    own, names = pipeline.maker.layout, [column.name for column in layout.columns]
    columns = [layout.n_channels + names.index(column.name) for column in own.columns]
    return np.append(own.axis.channels, np.array(columns, int))


def _by_permutation(calibration: Calibration, used: Flags) -> Floats:
    """What the squared error gains when a band or column is taken from another sample (Breiman).

    That is done after preprocessing, as a derivative would magnify the seams of a swapped band.
    """
    samples, predictor, layout = (
        calibration.samples,
        calibration.predictor,
        calibration.samples.layout,
    )
    bands = layout.bands(max(1, -(-int(used[: layout.n_channels].sum()) // _MOST_BANDS)))
    tried = np.unique(bands[used])
    count = np.clip(_SECONDS / calibration.query_seconds / len(tried), _FEWEST_TRIALS, _MOST_TRIALS)
    count = max(2, min(int(count), _MOST_OUTPUTS // max(samples.n_classes, 1) // len(tried)))
    draws = np.random.default_rng(0)
    rows = draws.permutation(np.resize(spread_rows(samples, count, 0), count))
    gains = np.zeros(bands.max() + 1)
    for part in predictor.blocks(count):
        places = [place_apart(one, samples, rows[part]) for one in predictor.pipelines]
        y, whole = samples.y[rows[part], None], predictor.combine(places).outputs
        for band in tried:
            swapped = []
            for pipeline, (lookup, usable) in zip(predictor.pipelines, places, strict=True):
                if (inside := bands[_places(pipeline, layout)] == band).any():
                    features = np.where(inside, np.roll(lookup.features, 1, 0), lookup.features)
                    swapped.append((replace(lookup, features=features), usable))
                else:
                    swapped.append((lookup, usable))
            outputs = predictor.combine(swapped).outputs
            losses = [samples.task.loss(y, one[:, None]) for one in (outputs, whole)]
            gains[band] += np.nansum(losses[0] - losses[1])
    shares: Floats = (
        divide_or_zero(np.maximum(gains, 0), sum_by(bands, used * 1.0, len(gains)))[bands] * used
    )
    return shares


def _of_design(pipeline: Pipeline, of_inputs: Floats) -> Floats:
    """(inputs, n) as (dimensions of the design, n): back through any projection."""
    space = pipeline.space
    if not space.projected:
        return of_inputs
    traced: Floats = space.state["rotations"].T @ (of_inputs * space.metric.weights[:, None] ** 0.5)
    return traced


def _by_feature(pipeline: Pipeline, layout: Layout, of_design: Floats) -> Floats:
    return sum_by(_places(pipeline, layout)[pipeline.space.design.owners], of_design, layout.width)


def _variances(pipeline: Pipeline, layout: Layout) -> Floats:
    """Of each feature's term in a linear answer: what permuting it alone would cost."""
    design = pipeline.space.design.apply(pipeline.space.known.values)
    slopes = _of_design(pipeline, pipeline.learned["coefficients"])
    return _by_feature(pipeline, layout, row_squares(slopes) * row_squares(design.T))


def _coefficients(calibration: Calibration) -> list[float | None] | dict[str, list[float | None]]:
    pipeline, layout = calibration.predictor.lead, calibration.samples.layout
    design, maker = pipeline.space.design, pipeline.maker
    spreads = maker.scaling.get("spread", np.ones(len(maker.mask)))[maker.mask]
    slopes = _of_design(pipeline, pipeline.learned["coefficients"]).T
    columns: list[list[float | None]] = [
        [
            None if index in layout.nominal else slope
            for index, slope in enumerate(_by_feature(pipeline, layout, one).tolist())
        ]
        for one in slopes * design.scales / spreads[design.owners]
    ]
    classes = calibration.target.classes
    return dict(zip(map(as_text, classes), columns, strict=True)) if classes else columns[0]


def _vip(pipeline: Pipeline, layout: Layout) -> list[float] | None:
    """Wold's: the squared NIPALS weights, weighed by what each component explains."""
    if not isinstance(learner := pipeline.recipe.learner, PartialLeastSquares):
        return None
    known = pipeline.space.known
    centred = known.targets - known.targets.mean(axis=0)
    factors = fit_pls(pipeline.space.inputs(known.values), centred, int(learner.components))
    # The weights are the orthonormal basis that the rotations span, in their order.
    weights = _of_design(pipeline, np.linalg.qr(factors.rotations.T).Q) ** 2
    explained = row_squares(factors.loadings)[: weights.shape[1]]
    sums = _by_feature(pipeline, layout, divide_or_zero(weights, weights.sum(axis=0)) @ explained)
    vip: list[float] = np.sqrt(
        divide_or_zero(sums * pipeline.maker.layout.width, sums.sum())
    ).tolist()
    return vip
