"""Warnings that the validation of a fit gives cause for."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats
from ..data.training import TrainingSet
from ..errors import quote, quote_some
from ..features import FeatureMaker
from ..folds import make_folds, thin
from ..recipe import Recipe
from ..samples import Samples
from ..statistics import varies
from ..strict import Notice
from ..tuning import best_trial, needs_only_a_search
from ..validation import HeldOut

_FEWEST_GROUPS = 10
_MOST_PLS_VALUES = 1_000_000
_MOST_PLS_CLASSES = 20


def check_fit(training: TrainingSet, recipe: Recipe, held: HeldOut, seed: int) -> Iterator[Notice]:
    samples = training.samples
    answered = ~np.isnan(held.values)
    if not answered.all():
        names = quote_some(samples.ids[held.rows[~answered]].tolist(), 5)
        detail = (
            f"No value could be computed for the held-out samples {names}, so the statistics "
            "leave them out. Check them, or use another `distance` or `normalise`."
        )
        yield Notice(code="unusable_samples", detail=detail)
    held = HeldOut(held.rows[answered], held.outputs[answered], held.values[answered])
    y = samples.y[held.rows]
    if not varies(y):
        return
    error = _error(samples, y, held.values)
    yield from _no_skill(samples, y, error)
    if samples.n_groups >= _FEWEST_GROUPS:
        if needs_only_a_search(recipe):
            yield from _behind_pls(samples, recipe, error, seed)
        yield from _suspect_references(training, held, y, error)


def _error(samples: Samples, y: Floats, predicted: Floats) -> float:
    if samples.n_classes:
        return float(np.mean(predicted != y))
    return float(np.sqrt(np.mean(np.minimum(np.abs(predicted - y), 1e100) ** 2)))


def _no_skill(samples: Samples, y: Floats, error: float) -> Iterator[Notice]:
    if samples.n_classes:
        guess, words = np.bincount(y.astype(int)).argmax(), "the commonest class (error rate"
    else:
        guess, words = y.mean(), "the mean (RMSE"
    if error >= 0.95 * (baseline := _error(samples, y, np.full(len(y), guess))):
        detail = (
            f"The model is no better than always answering {words} {error:.3g} against "
            f'{baseline:.3g}). Check the target and the reference values, or try the recipe "auto".'
        )
        yield Notice(code="no_skill", detail=detail)


def _behind_pls(samples: Samples, recipe: Recipe, error: float, seed: int) -> Iterator[Notice]:
    few = thin(samples, max(200, min(3000, _MOST_PLS_VALUES // samples.layout.width)), seed)
    if samples.n_classes > _MOST_PLS_CLASSES or few.n_groups < _FEWEST_GROUPS:
        return
    normalise = "zscore" if samples.layout.columns else "none"
    pls = Recipe.model_validate({"learner": "pls", "normalise": normalise})
    pls = pls.changed(preprocess=recipe.preprocess)
    folds = make_folds(few, 5, seed)
    outputs = best_trial(pls, FeatureMaker.fit(pls, few, seed)[1], folds, seed).outputs
    predicted = outputs.argmax(axis=1).astype(float) if samples.n_classes else outputs[:, 0]
    rival = _error(samples, few.y[np.concatenate(folds)], predicted)
    if error > 1.25 * rival + (0.03 if samples.n_classes else 1e-9 * samples.y.std()):
        detail = (
            f"A quick PLS has a cross-validated error of about {rival:.3g}, against {error:.3g} "
            'for this kNN. Try the recipe "auto".'
        )
        yield Notice(code="pls_is_better", detail=detail)


def _suspect_references(
    training: TrainingSet, held: HeldOut, y: Floats, error: float
) -> Iterator[Notice]:
    samples, label = training.samples, training.schema.target.label
    if samples.n_classes:
        codes = y.astype(int)
        misfit = 1 - held.outputs[np.arange(len(y)), codes]
        suspect = (misfit > 0.9) & (np.bincount(codes)[codes] >= 4) & (error < 0.15)
    else:
        misfit = np.abs(held.values - y)
        usual = np.quantile(misfit, 0.8)
        suspect = (misfit > 4.5 * usual) & (misfit > np.median(np.abs(y - np.median(y))))
    worst = [row for row in np.argsort(-misfit, kind="stable") if suspect[row]]
    if not worst:
        return

    def shown(value: float) -> str:
        return quote(label(value)) if samples.n_classes else f"{value:.4g}"

    cases = "; ".join(
        f"{quote(str(samples.ids[held.rows[row]]))} is given as {shown(y[row])} but predicted as "
        f"{shown(held.values[row])}"
        for row in worst[:5]
    )
    more = f"; and {len(worst) - 5} more" if len(worst) > 5 else ""
    detail = f"Some reference values look wrong: {cases}{more}. Check them, and retire wrong ones."
    yield Notice(code="suspect_reference", detail=detail)
