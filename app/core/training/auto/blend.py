"""From scored candidates to one recipe: a mean of each family's best."""

from collections.abc import Iterable

import numpy as np

from ...data.samples import Samples
from ...methods.recipe import Recipe, join_leaves
from .effort import Effort
from .trials import Entry

_SLACK = 1.5**2
"""A member's root mean square error may be half as high again as the best."""
_BRIER_SLACK = 0.005
_MOST_HELD_VALUES = 40_000_000
"""Each member keeps a copy of the features while it is fitted."""
_MOST_MEMBERS = 32


def contenders(entries: list[Entry], samples: Samples, slack: float = _SLACK) -> list[Entry]:
    """Those close to the best, best first. A flattered loss lets one in but keeps none out."""
    if not entries:
        return []
    ordered = sorted(entries, key=lambda entry: entry.loss * entry.flattery)
    limit = slack * ordered[0].loss * ordered[0].flattery + _BRIER_SLACK * bool(samples.n_classes)
    return [entry for entry in ordered if entry.loss <= limit]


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
        cost = entry.recipe.learner.cost(*samples.values.shape)
        if not kept or seconds + cost <= effort.fit_seconds:
            kept.append(entry)
            seconds += cost
        if len(kept) >= most:
            break
    return kept


def mean_of(entries: list[Entry], samples: Samples) -> Recipe:
    """Weighted by the inverse of the loss (Bates and Granger); for classes, of its square."""
    # The first member's k is the default of /neighbours, and that of local PLS is large.
    lead = next((one for one in entries if one.recipe.learner.kind != "local_pls"), entries[0])
    members = [lead, *(one for one in entries if one is not lead)]
    losses = np.array([one.loss * one.flattery**0.5 for one in members]) + 1e-300
    if samples.n_classes:
        losses = (losses + _BRIER_SLACK) ** 2
    shares = losses.min() / losses
    shares /= shares.sum()
    return join_leaves(
        [(one.recipe, share) for one, share in zip(members, shares.tolist(), strict=True)]
    )
