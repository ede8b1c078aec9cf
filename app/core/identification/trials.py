"""Queries with known answers, made from the library itself, and the matching that they favour."""

from dataclasses import dataclass

import numpy as np

from ..data.samples import Samples
from ..numerics.arrays import Flags, Floats, Integers
from .distortions import on_another_instrument
from .library import Hits, Library
from .matching import Matcher, Matching
from .rows import draw_rows, groups_by_class

_MOST_TRIALS = 200
_FEWEST_SIMULATED = 60
_FEWEST_REPEATS = 10
_MOST_COMPARED_ROWS = 1000


@dataclass(frozen=True)
class Trials:
    rows: Integers
    """The library's row that each trial stands for."""
    spectra: Floats
    labels: Integers | None = None
    """A label for each row of the library. A trial is not matched to rows with its own label."""

    @classmethod
    def simulated(cls, samples: Samples) -> "Trials":
        """Distort the library's spectra as another instrument might."""
        rows = cls.simulated_rows(samples)
        return cls(rows, on_another_instrument(samples.spectra[rows], np.random.default_rng(0)))

    @staticmethod
    def simulated_rows(samples: Samples) -> Integers:
        rows = draw_rows(np.arange(len(samples)), _MOST_TRIALS)
        return np.tile(rows, -(-_FEWEST_SIMULATED // len(rows)))

    @classmethod
    def repeats(cls, samples: Samples) -> "Trials | None":
        """Take the spectra whose substance has another specimen, unless they are too few."""
        repeated = groups_by_class(samples)[samples.y.astype(int)] > 1
        rows = draw_rows(np.flatnonzero(repeated), _MOST_TRIALS)
        if len(rows) < min(_FEWEST_REPEATS, len(samples)):
            return None
        return cls(rows, samples.spectra[rows], samples.groups)

    @classmethod
    def unknowns(cls, samples: Samples) -> "Trials":
        """Take spectra that are to be searched for without their own substance."""
        rows = draw_rows(np.arange(len(samples)), _MOST_TRIALS)
        return cls(rows, samples.spectra[rows], samples.y.astype(int))

    def run(self, library: Library, count: int) -> list[Hits]:
        labels, shifted = self.labels, library.matcher.shifted_shapes(self.spectra)
        return [
            library.search(
                one, count, None if labels is None else np.flatnonzero(labels == labels[row])
            )
            for row, one in zip(self.rows, shifted, strict=True)
        ]

    def named(self, library: Library) -> Floats:
        """Give the class that each trial puts first, or NaN where there is none."""
        found = self.run(library, 1)
        return np.array([one.classes[0] if len(one.rows) else np.nan for one in found], float)


def choose_matching(samples: Samples, standard: Matcher) -> Matching:
    """Take the matching that suits the bands, unless another wins clearly more of the trials."""
    if len(samples) > _MOST_COMPARED_ROWS:
        # Whole substances are drawn, so that repeats stay together.
        order = np.random.default_rng(0).permutation(samples.n_classes)[samples.y.astype(int)]
        samples = samples.take(np.sort(order.argsort()[:_MOST_COMPARED_ROWS]), share=False)
    trials = Trials.repeats(samples) or Trials.simulated(samples)
    used = standard.used
    usual = standard.matching.for_bands_of(samples.spectra, used)

    def right(matching: Matching) -> Flags:
        if not (matcher := Matcher(matching, used)).has_room:
            return np.zeros(len(trials.rows), bool)
        is_right: Flags = trials.named(Library.of(samples, matcher)) == samples.y[trials.rows]
        return is_right

    usually_right, best, most = right(usual), usual, 0
    if np.count_nonzero(~usually_right) <= 4:  # No rival could pass the test below.
        return usual
    for root, factor in (True, 0.5), (True, 2), (False, 1), (False, 0.5), (False, 2):
        rival = usual.model_copy(
            update={"root": root, "smoothing": max(1.0, factor * usual.smoothing)}
        )
        own = right(rival)
        gain = int(own.sum() - usually_right.sum())
        # This is McNemar's test: the gain must be over two standard errors.
        if gain > max(most, 2 * np.count_nonzero(own != usually_right) ** 0.5):
            best, most = rival, gain
    return best
