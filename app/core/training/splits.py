"""Choosing how a fit is validated."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from ..data.folds import make_folds
from ..data.samples import Samples
from ..data.statistics import Scheme
from ..methods.preprocess.chain import Chain
from ..methods.recipe import Recipe
from ..numerics.arrays import Flags, Integers
from .cost import fit_seconds, search_seconds, shared_seconds
from .plan import Plan
from .tuning import needs_only_a_search

ValidationOption: TypeAlias = (
    Literal["auto", "leave_one_out", "none"] | Annotated[int, Field(ge=2, le=10**9)]
)

_CHEAP_SECONDS = 4.0
_MOST_HELD_OUT = 50_000
_FEWEST_FOR_SHORTCUT = 100


@dataclass(frozen=True)
class Splits:
    scheme: Scheme
    n_folds: int
    refitted: list[Integers]
    """The rows of each fold that needs a fit of its own."""
    searched: Integers
    """Rows whose absence would change nothing but the search, so that one fit serves them all."""
    seconds: float
    """A rough total for the folds and the final fit."""


def choose_splits(
    option: ValidationOption, plans: list[Plan], samples: Samples, seed: int
) -> Splits:
    n_rows, width = samples.values.shape
    each = fit_seconds(plans, n_rows, width)
    per_fold = each * (1 if len(plans) == 1 else 1 + inner_folds(each))
    whole = each + shared_seconds(plans, n_rows, width)
    search = search_seconds(_MOST_HELD_OUT, n_rows, width)
    nothing = np.empty(0, int)
    if (option == "none" and len(plans) == 1) or samples.n_groups < 2:
        return Splits("k_fold", 0, [], nothing, whole)
    if option == "leave_one_out" or (option == "auto" and search <= _CHEAP_SECONDS):
        alone = _must_refit(plans, samples)
        seconds = search + per_fold * len(np.unique(samples.groups[alone]))
        if option == "leave_one_out" or seconds <= _CHEAP_SECONDS or samples.n_groups <= 5:
            rows = np.flatnonzero(alone)
            rows = rows[samples.groups[rows].argsort(kind="stable")]
            ends = np.flatnonzero(np.diff(samples.groups[rows])) + 1
            folds: list[Integers] = np.split(rows, ends) if len(rows) else []
            searched = np.flatnonzero(~alone)
            return Splits("leave_one_out", samples.n_groups, folds, searched, whole + seconds)
    usual = 10 if 10 * per_fold <= _CHEAP_SECONDS else 5
    folds = make_folds(samples, option if isinstance(option, int) else usual, seed)
    n_folds = len(folds)
    if not isinstance(option, int) and n_rows > _MOST_HELD_OUT:
        # This many errors pin down the statistics; more would only cost time.
        folds = make_folds(samples, max(n_folds, n_rows // _MOST_HELD_OUT), seed)
        n_folds, folds = len(folds), folds[: max(1, _MOST_HELD_OUT // len(folds[0]))]
    return Splits("k_fold", n_folds, folds, nothing, whole + search + per_fold * len(folds))


def inner_folds(seconds_a_fit: float) -> int:
    """For choosing among recipes inside a fold."""
    return 5 if seconds_a_fit < 1 else 3


def _must_refit(plans: list[Plan], samples: Samples) -> Flags:
    """The rows that leave-one-out cannot answer by a search of the whole set."""
    recipe = plans[0]
    if (
        len(plans) > 1
        or samples.n_groups < _FEWEST_FOR_SHORTCUT
        or not isinstance(recipe, Recipe)
        or not needs_only_a_search(recipe)
        or not isinstance(recipe.k, int)
        or recipe.k > len(samples) - np.bincount(samples.groups).max()
        or recipe.select.learns
        or any(step.learns for step in recipe.preprocess)
        or recipe.missing_values != "skip"
    ):
        return np.ones(len(samples), bool)
    return recipe.normalise.decisive(Chain.fit(recipe.preprocess, samples)[1])
