"""From scored candidates to one recipe: a mean of each family's best."""

from collections.abc import Iterable

import numpy as np

from ...data.samples import Samples
from ...methods.recipe import Recipe, join_leaves
from .effort import Effort
from .trials import Entry

_SLACK = 1.5**2
"""A member's root mean square error may be half as high again as the best."""
_POOLED_SLACK = 1.75**2
"""Or more, where members that stray from the others lose their weight."""
_BRIER_SLACK = 0.005
_MOST_HELD_VALUES = 40_000_000
"""Each member keeps a copy of the features while it is fitted."""
_MOST_MEMBERS = 32
_FEW_SAMPLES = 45
_FEWEST_STIFF = 3
"""Enough for a faulty spectrum to make them disagree."""


def contenders(entries: list[Entry], samples: Samples, slack: float = _SLACK) -> list[Entry]:
    """Those close to the best, best first. An optimistic loss lets one in but keeps none out."""
    if not entries:
        return []
    ordered = sorted(entries, key=lambda entry: entry.fair_loss)
    limit = slack * ordered[0].fair_loss + _BRIER_SLACK * bool(samples.n_classes)
    return [entry for entry in ordered if entry.loss <= limit]


def members_among(entries: list[Entry], samples: Samples) -> list[Entry]:
    """The contenders. Those that fade need stiff ones to give way to, however little they weigh."""
    if not any(entry.recipe.fades for entry in entries):
        return contenders(entries, samples)
    chosen = contenders(entries, samples, _POOLED_SLACK)
    stiff = sorted((one for one in entries if not one.recipe.fades), key=lambda one: one.fair_loss)
    return [*chosen, *(one for one in stiff[:_FEWEST_STIFF] if one not in chosen)]


def in_turns(entries: list[Entry]) -> list[Entry]:
    """Each learner's first, then each one's second, so that a list cut short stays varied."""
    kinds = [entry.recipe.learner.kind for entry in entries]
    turns = [kinds[:number].count(kind) for number, kind in enumerate(kinds)]
    return [entries[number] for number in np.argsort(turns, kind="stable")]


def affordable(entries: Iterable[Entry], samples: Samples, effort: Effort) -> list[Entry]:
    """The first always, and the others while time and memory last."""
    most = min(_MOST_MEMBERS, _MOST_HELD_VALUES // samples.values.size)
    kept: list[Entry] = []
    seconds = 0.0
    for entry in entries:
        parts = entry.recipe.normalise, entry.recipe.learner
        cost = sum(part.cost(*samples.values.shape) for part in parts)
        if not kept or seconds + cost <= effort.fit_seconds:
            kept.append(entry)
            seconds += cost
        if len(kept) >= most:
            break
    return kept


def mean_of(entries: list[Entry], samples: Samples) -> Recipe:
    """Weighted by a power of the inverse of the loss (Bates and Granger)."""
    # The first member's k is the default of /neighbours, and that of local PLS is large.
    lead = next((one for one in entries if one.recipe.sole_learner.default_k), entries[0])
    members = [lead, *(one for one in entries if one is not lead)]
    recipes = [one.recipe for one in members]
    losses = np.array([one.loss for one in members], float)
    if any(recipe.fades for recipe in recipes):
        errors = np.clip(np.sqrt(losses), 1e-100, 1e100).tolist()
        recipes = [one.changed(tolerance=error) for one, error in zip(recipes, errors, strict=True)]
        # Few samples rank the members poorly, so their weights stay nearer to even.
        power = min(max(len(samples) / _FEW_SAMPLES, 1), 2)
    else:
        losses *= np.sqrt([one.optimism for one in members])
        power = 2 if samples.n_classes else 1
    losses += 1e-300 + _BRIER_SLACK * bool(samples.n_classes)
    shares = (losses.min() / losses) ** power
    return join_leaves(list(zip(recipes, (shares / shares.sum()).tolist(), strict=True)))
