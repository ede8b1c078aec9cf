"""Scoring a candidate recipe, each by the quickest way that its learner allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...data.folds import others
from ...data.samples import Samples
from ...methods.attribute_weights import MOST_BANDS
from ...methods.learners.kernel_ridge import KernelRidge, typical_distance
from ...methods.projection import Projection
from ...methods.recipe import Recipe
from ...methods.transform import restored, transformed
from ...numerics.arrays import Integers
from ...numerics.kernels import similarity, squared_distances
from ...numerics.ridge import judge_ridge
from ..features import FeatureMaker
from ..predictor import Predictor
from ..tuning import best_trial, fit_spaces, losses

_SCREENING = [
    KernelRidge(kernel="matern", width=width, penalty=10 ** (-step / 2))
    for width, steps in ((1.5, range(9)), (15.0, range(5, 17)))
    for step in steps
]


@dataclass(frozen=True)
class Entry:
    recipe: Recipe
    """With nothing left open."""
    loss: float
    """The held-out mean squared error, or Brier score."""
    rank: float
    """Lower is better. It compares only candidates of one learner."""
    flattery: float = 1.0
    """The factor by which `loss` may be too low, as weights were learned on the held-out rows."""


def try_recipe(recipe: Recipe, samples: Samples, folds: Sequence[Integers], seed: int) -> Entry:
    """Features are made once on all rows; the validation of the search repeats that too."""
    if recipe.select.learns:
        return refit(recipe, samples, folds, seed)
    features = FeatureMaker.fit(recipe, samples, seed)[1]
    if isinstance(recipe.learner, KernelRidge):
        return _try_kernels(recipe, recipe.learner.variants(*features.values.shape), features, seed)
    weights = None
    if recipe.attribute_weights == "learned" and not isinstance(recipe.project, Projection):
        known = transformed(features, recipe.transform)
        weights = next(fit_spaces(recipe, [recipe.project], known, seed)).metric.weights
    trial = best_trial(recipe, features, folds, seed, weights)
    flattery = 1.0 if weights is None else _flattery(len(weights), samples)
    return Entry(trial.recipe, trial.loss, trial.loss * flattery, flattery)


def refit(recipe: Recipe, samples: Samples, folds: Sequence[Integers], seed: int) -> Entry:
    """By fitting the whole recipe in each fold."""
    outputs = []
    for held in folds:
        rest = samples.take(others(held, len(samples)), share=False)
        predictor = Predictor.fit(recipe, rest, seed, in_fold=True)
        outputs.append(predictor.predict(samples.values[held])[0])
    loss = float(losses(np.concatenate(outputs), samples, np.concatenate(folds)))
    return Entry(recipe, loss, loss)


def screen(recipe: Recipe, samples: Samples, seed: int) -> float:
    """The rank of a recipe's features, by a nearly linear kernel ridge and a flexible one."""
    return _try_kernels(recipe, _SCREENING, FeatureMaker.fit(recipe, samples, seed)[1], seed).rank


def _try_kernels(
    recipe: Recipe, variants: list[KernelRidge], features: Samples, seed: int
) -> Entry:
    """The held-out error and the marginal likelihood, which is steadier, count alike."""
    known = transformed(features, recipe.transform)
    space = next(fit_spaces(recipe, [recipe.project], known, seed))
    inputs, targets = space.inputs(known.values), known.targets
    squares = squared_distances(inputs, inputs) / typical_distance(inputs) ** 2
    errors, surprises = [], []
    for width, alike in groupby(variants, key=lambda variant: float(variant.width)):
        residuals, surprise = judge_ridge(
            similarity(variants[0].kernel, squares / width**2),
            targets - targets.mean(axis=0),
            known.groups,
            np.array([variant.penalty for variant in alike]),
        )
        outputs = restored(targets - residuals, recipe.transform)
        outputs = known.task.tidy(outputs)
        errors.append(losses(outputs, features, np.arange(len(known))))
        surprises.append(surprise)
    loss = np.concatenate(errors)
    ranks = np.log(loss + 1e-300) + np.concatenate(surprises)
    best, learned = int(ranks.argmin()), recipe.attribute_weights == "learned"
    flattery = _flattery(space.layout.width, features) if learned else 1.0
    chosen = recipe.changed(learner=variants[best])
    return Entry(chosen, float(loss[best]), float(ranks[best]), flattery)


def _flattery(n_features: int, samples: Samples) -> float:
    """Akaike's allowance for fitted parameters."""
    layout = samples.layout
    return 1 + 2 * min(n_features, MOST_BANDS + len(layout.columns)) / samples.n_groups
