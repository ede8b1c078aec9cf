"""Queries with known answers, made from the library itself, and the matching that they favour."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ..data.samples import Samples
from ..numerics.arrays import Flags, Floats, Integers
from .distortions import on_another_instrument
from .library import Hits, Library
from .matching import Matcher, Matching

Evidence: TypeAlias = Literal["repeats", "simulated_distortions"]

_MOST_TRIALS = 200
_FEWEST_SIMULATED = 60
_FEWEST_REPEATS = 10
_MOST_COMPARED_ROWS = 1000


def some(rows: Integers, most: int) -> Integers:
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def groups_by_class(samples: Samples) -> Integers:
    """How many specimens each class has."""
    pairs = np.unique(samples.groups * samples.n_classes + samples.y.astype(int))
    return np.bincount(pairs % samples.n_classes, minlength=samples.n_classes)


@dataclass(frozen=True)
class Trials:
    rows: Integers
    """The library's row that each one stands for."""
    spectra: Floats
    labels: Integers | None = None
    """Of the library's rows. A trial may not be matched to rows that share its own row's label."""

    @classmethod
    def simulated(cls, samples: Samples) -> "Trials":
        rows = some(np.arange(len(samples)), _MOST_TRIALS)
        rows = np.tile(rows, -(-_FEWEST_SIMULATED // len(rows)))
        return cls(rows, on_another_instrument(samples.spectra[rows], np.random.default_rng(0)))

    @classmethod
    def repeats(cls, samples: Samples) -> "Trials":
        """Spectra of substances that have another specimen to be found."""
        repeated = groups_by_class(samples)[samples.y.astype(int)] > 1
        rows = some(np.flatnonzero(repeated), _MOST_TRIALS)
        return cls(rows, samples.spectra[rows], samples.groups)

    @classmethod
    def strangers(cls, samples: Samples) -> "Trials":
        """Spectra against the library without their own substance."""
        rows = some(np.arange(len(samples)), _MOST_TRIALS)
        return cls(rows, samples.spectra[rows], samples.y.astype(int))

    @classmethod
    def best_evidence(cls, samples: Samples) -> tuple["Trials", Evidence]:
        repeats = cls.repeats(samples)
        if len(repeats.rows) >= min(_FEWEST_REPEATS, len(samples)):
            return repeats, "repeats"
        return cls.simulated(samples), "simulated_distortions"

    def run(self, library: Library, count: int) -> list[Hits]:
        labels, tries = self.labels, library.matcher.shifted_shapes(self.spectra)
        return [
            library.search(
                one, count, None if labels is None else np.flatnonzero(labels == labels[row])
            )
            for row, one in zip(self.rows, tries, strict=True)
        ]

    def named(self, library: Library) -> Floats:
        """The class that each trial puts first; NaN where there is none."""
        found = self.run(library, 1)
        return np.array(
            [library.classes[one.rows[0]] if len(one.rows) else np.nan for one in found]
        )


def choose_matching(samples: Samples, used: Flags) -> Matching:
    """The standard one, unless another puts clearly more of the trials' substances first."""
    if len(samples) > _MOST_COMPARED_ROWS:
        # Whole substances, so that repeats stay together.
        order = np.random.default_rng(0).permutation(samples.n_classes)[samples.y.astype(int)]
        samples = samples.take(np.sort(order.argsort()[:_MOST_COMPARED_ROWS]), share=False)
    trials, standard = Trials.best_evidence(samples)[0], Matching.standard(len(used))

    def right(matching: Matching) -> Flags:
        if not (matcher := Matcher(matching, used)).has_room:
            return np.zeros(len(trials.rows), bool)
        state = {"shapes": matcher.shapes(samples.spectra)}
        named = trials.named(Library(matcher, samples.y.astype(int), state))
        is_right: Flags = named == samples.y[trials.rows]
        return is_right

    usual, best, most = right(standard), standard, 0
    if np.count_nonzero(~usual) <= 4:  # No rival could pass the test below.
        return standard
    for root, factor in (True, 0.5), (True, 2), (False, 1), (False, 0.5), (False, 2):
        smoothing = max(1.0, factor * standard.smoothing)
        rival = Matching(root=root, smoothing=smoothing, shift=standard.shift)
        own = right(rival)
        gain = int(own.sum() - usual.sum())
        # McNemar's test: the gain must be over two standard errors.
        if gain > max(most, 2 * np.count_nonzero(own != usual) ** 0.5):
            best, most = rival, gain
    return best
