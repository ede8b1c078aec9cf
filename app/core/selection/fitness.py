"""Cross-validated errors of a whole population of masks at once.

These steer a search and are never reported, so they may cut corners: large sets are thinned, and
a missing value counts as the mean.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Flags, Floats, Integers, blocks, divide_or_zero, row_squares, sum_by
from ..folds import make_folds, others, thin
from ..learners.learner import as_shares
from ..learners.neural_net import NeuralNet, read_outputs
from ..numerics.network import train
from ..numerics.pls import fit_pls
from ..samples import Samples
from ..search.metric import Distance
from ..space.design import Design
from ..space.space import Weighting
from .selector import Fitness

_MOST_ROWS = 600
_MOST_NETWORK_ROWS = 240
_NETWORK_ITERATIONS = 20
_NETWORK_PENALTY = 0.003


def _batched(
    samples: Samples, score: Callable[[Floats, Flags], Floats], size: int, *, centred: bool = True
) -> Fitness:
    """`score` gets (masks, kept columns, rows), padded with zeros, and which are not padding."""
    design = Design.fit(samples.layout, samples.layout.weights, samples.values)
    origin = 0.0 if centred else design.apply(np.zeros((1, samples.layout.width)))
    columns = np.vstack([(design.apply(samples.values) - origin).T, np.zeros(len(samples))])

    def fitness(masks: Flags) -> Floats:
        errors = np.empty(len(masks))
        # Masks of like size go together, so that little is padding.
        order = masks.sum(axis=1).argsort(kind="stable")
        for part in blocks(len(masks), size + len(samples) * int(masks[order[-1]].sum()), 1 << 17):
            kept = masks[order[part]][:, design.owners]
            counts = kept.sum(axis=1, keepdims=True)
            real = np.arange(counts.max()) < counts
            chosen = np.full(real.shape, len(columns) - 1)
            chosen[real] = np.flatnonzero(kept) % kept.shape[1]
            errors[order[part]] = score(columns[chosen], real)
        return errors

    return fitness


def _errors(outputs: Floats, samples: Samples) -> Floats:
    """The RMSE, or the root of the Brier score, of outputs (..., rows, outputs)."""
    outputs = as_shares(outputs) if samples.n_classes else outputs
    errors: Floats = np.sqrt(row_squares(outputs - samples.targets).mean(axis=-1))
    return errors


def neighbour_fitness(
    samples: Samples, distance: Distance, k: int, weighting: Weighting, seed: int
) -> Fitness:
    """Leave-one-group-out kNN."""
    samples = thin(samples, _MOST_ROWS, seed)
    n_rows, n_outputs = len(samples), max(1, samples.n_classes)
    barred = np.flatnonzero(samples.groups[:, None] == samples.groups)
    k = max(1, min(k, n_rows - int(np.unique(samples.groups, return_counts=True)[1].max())))

    def score(columns: Floats, real: Flags) -> Floats:
        sums = _pair_sums(columns, real, distance)
        sums.reshape(len(sums), -1)[:, barred] = np.inf
        reach = np.partition(sums, k - 1, axis=-1)[..., k - 1, None]
        pairs = np.flatnonzero(sums <= np.minimum(reach * (1 + 1e-6) + 1e-12, 1e30))
        queries, rows = np.divmod(pairs, n_rows)
        weights = np.ones(len(pairs))
        if weighting == "inverse_distance":
            near = np.maximum(sums.ravel()[pairs], 1e-12, dtype=float)
            near[near == 1e-12] = 1e-24
            weights /= np.sqrt(near) if distance == "euclidean" else near
        size = len(sums) * n_rows
        if samples.n_classes:
            cells = queries * n_outputs + samples.y[rows].astype(int)
            outputs = sum_by(cells, weights, size * n_outputs)
        else:
            totals = sum_by(queries, weights, size)
            outputs = divide_or_zero(sum_by(queries, weights * samples.y[rows], size), totals)
        return _errors(outputs.reshape(len(sums), n_rows, n_outputs), samples)

    return _batched(samples, score, n_rows**2, centred=distance in ("euclidean", "manhattan"))


def _pair_sums(columns: Floats, real: Flags, distance: Distance) -> Floats:
    """(masks, rows, rows), rising with the distance and at most about 1."""
    if distance == "manhattan":
        from scipy.spatial.distance import cdist

        sums = np.array([cdist(kept.T, kept.T, "cityblock") for kept in columns])
        return divide_or_zero(sums, sums.max(axis=(1, 2), keepdims=True)).astype(np.float32)
    if distance == "correlation":
        means = columns.sum(axis=1, keepdims=True) / real.sum(axis=1)[:, None, None]
        columns = columns - means * real[..., None]
    squares = np.einsum("mcr,mcr->mr", columns, columns)[:, None]
    ones = np.ones_like(squares)
    if distance == "euclidean":
        scale = divide_or_zero(1.0, squares.max(axis=2, keepdims=True))
        left = np.concatenate([columns, squares, ones], axis=1)
        right = np.concatenate([columns * (-2 * scale), ones * scale, squares * scale], axis=1)
    else:
        unit = divide_or_zero(columns, np.sqrt(squares))
        left, right = np.concatenate([unit, ones], axis=1), np.concatenate([-unit, ones], axis=1)
    return (left.mT @ right).astype(np.float32)


def _folded(
    samples: Samples, folds: Sequence[Integers], predict: Callable[[Floats, Floats, Floats], Floats]
) -> Fitness:
    """`predict` maps training inputs, their targets and queries to (masks, variants, ...)."""
    held_order = np.concatenate(folds).argsort()
    splits = [(others(held, len(samples)), held) for held in folds]
    targets = samples.targets

    def score(columns: Floats, real: Flags) -> Floats:
        inputs = columns.mT
        parts = [predict(inputs[:, rest], targets[rest], inputs[:, held]) for rest, held in splits]
        errors: Floats = _errors(np.concatenate(parts, axis=2)[:, :, held_order], samples).min(1)
        return errors

    return _batched(samples, score, 0)


def pls_fitness(samples: Samples, components: int | None, seed: int) -> Fitness:
    """Five-fold PLS, at the best of up to 12 components unless their number is given."""
    samples = thin(samples, _MOST_ROWS, seed)
    count = components or max(1, min(12, len(samples) // 4))

    def predict(inputs: Floats, targets: Floats, queries: Floats) -> Floats:
        centre, mean = inputs.mean(axis=1, keepdims=True), targets.mean(axis=0)
        factors = fit_pls(inputs - centre, targets - mean, count)
        outputs: Floats = factors.predict(queries - centre) + mean
        return outputs[:, -1:] if components else outputs

    return _folded(samples, make_folds(samples, 5, seed), predict)


def network_fitness(samples: Samples, network: NeuralNet, seed: int) -> Fitness:
    """Three-fold, with a short training from one start."""
    samples = thin(samples, _MOST_NETWORK_ROWS, seed)
    penalty = _NETWORK_PENALTY if network.penalty == "auto" else network.penalty
    iterations = min(network.iterations, _NETWORK_ITERATIONS)

    def predict(inputs: Floats, targets: Floats, queries: Floats) -> Floats:
        penalties, draws = np.full(len(inputs), penalty), np.random.default_rng(seed)
        networks, _ = train(
            inputs, targets, penalties, network.hidden, iterations, draws, same_start=True
        )
        return read_outputs(networks, queries)[:, None]

    return _folded(samples, make_folds(samples, 3, seed), predict)
