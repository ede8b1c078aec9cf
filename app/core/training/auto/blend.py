"""From scored candidates to one recipe: a mean of each family's best."""

from collections.abc import Iterable

import numpy as np

from ...data.samples import Samples
from ...methods.recipe import Recipe, join_leaves
from .effort import Effort
from .preparations import is_spectral
from .trials import Entry

_SLACK = 1.5**2
"""A member's root mean square error may be half as high again as the best."""
_BRIER_SLACK = 0.005
_MOST_HELD_VALUES = 40_000_000
"""Each member keeps a copy of the features while it is fitted."""
_MOST_MEMBERS = 32


def contenders(entries: list[Entry], samples: Samples, slack: float = _SLACK) -> list[Entry]:
    """Those close to the best, best first. An optimistic loss lets one in but keeps none out."""
    if not entries:
        return []
    ordered = sorted(entries, key=lambda entry: entry.loss * entry.optimism)
    limit = slack * ordered[0].loss * ordered[0].optimism + _BRIER_SLACK * bool(samples.n_classes)
    return [entry for entry in ordered if entry.loss <= limit]


def with_a_stiff_one(chosen: list[Entry], entries: list[Entry]) -> list[Entry]:
    """Members that fade need one to give way to, however little it weighs near the data."""
    stiff = [entry for entry in entries if not entry.recipe.fades]
    if not stiff or not all(entry.recipe.fades for entry in chosen):
        return chosen
    return [*chosen, min(stiff, key=lambda entry: entry.loss * entry.optimism)]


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


def _sharpness(samples: Samples) -> float:
    """Few samples rank the members poorly, so their weights stay nearer to even."""
    if samples.n_classes:
        return 2.0
    return min(max(len(samples) / 45, 1.0), 2.0) if is_spectral(samples.layout) else 1.0


def mean_of(entries: list[Entry], samples: Samples) -> Recipe:
    """Weighted by the inverse of the loss (Bates and Granger), or of a power of it."""
    # The first member's k is the default of /neighbours, and that of local PLS is large.
    lead = next((one for one in entries if one.recipe.sole_learner.default_k), entries[0])
    members = [lead, *(one for one in entries if one is not lead)]
    losses = np.array([one.loss * one.optimism**0.5 for one in members]) + 1e-300
    losses += _BRIER_SLACK * bool(samples.n_classes)
    shares = (losses.min() / losses) ** _sharpness(samples)
    shares /= shares.sum()
    return join_leaves(
        [(one.recipe, share) for one, share in zip(members, shares.tolist(), strict=True)]
    )
