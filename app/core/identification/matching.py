"""Spectra as unit vectors that ignore baseline, brightness and fine detail."""

from functools import cached_property, lru_cache

import numpy as np

from ..data.layout import Axis
from ..frozen import Frozen
from ..numerics.arrays import Flags, Floats, Integers, blocks, divide_or_zero, row_squares

FEWEST_CHANNELS = 16

_SMOOTHING = 1 / 160
_SHIFT = 1 / 160
"""Both as shares of the axis."""
_SHIFTS_EACH_WAY = 8
_WIDEST_BAND = 18
"""In smoothing widths. Anything broader is baseline."""
_FLOOR = 0.003
"""Of the tallest band. It keeps the root from magnifying noise without bound."""
_CACHED_VALUES = 1 << 16


class Matching(Frozen):
    """How two spectra are compared: the cosine of their smoothed slopes, at the best shift."""

    root: bool
    """Whether the square root is taken above the baseline, so that weak bands count too."""
    smoothing: float
    """The Gaussian's standard deviation, in channels."""
    shift: float
    """The most that a query's axis may be off, in channels."""

    @classmethod
    def standard(cls, n_channels: int) -> "Matching":
        smoothing, shift = max(1.0, _SMOOTHING * n_channels), max(2.0, _SHIFT * n_channels)
        return cls(root=True, smoothing=round(smoothing, 1), shift=round(shift, 1))


class Matcher:
    """Works on the `used` channels, and never across a gap in them."""

    def __init__(self, matching: Matching, used: Flags) -> None:
        self.matching, self.used = matching, used
        axis = Axis.of(np.arange(float(len(used)))).take(used)
        self._runs = axis.runs
        self._channels = slice(None) if used.all() else axis.channels
        self.shifts = np.linspace(-1, 1, 2 * _SHIFTS_EACH_WAY + 1) * matching.shift

    def shapes(self, spectra: Floats) -> Floats:
        """(spectra, width), as a library keeps them; zero where a spectrum is flat."""
        shapes = np.empty((len(spectra), len(self._places)), np.float32)
        for rows in blocks(len(spectra), len(self.used), _CACHED_VALUES):
            shapes[rows] = unit(self._slopes(spectra[rows])[:, self._places])
        return shapes

    def shifted_shapes(self, spectra: Floats) -> Floats:
        """(spectra, shifts, width), as queries are tried."""
        slopes, (below, share) = self._slopes(spectra), self._shifted_places
        lower = slopes.take(below, axis=1)
        lower += (slopes.take(below + 1, axis=1) - lower) * share
        return unit(lower).astype(np.float32)

    def signals(self, spectra: Floats, degree: int, detail: float) -> Floats:
        """Smoothed and thinned, less a polynomial. Unlike shapes, they add up in a mixture.

        `detail` is how many times finer than the matching they are.
        """
        step = max(1, round(self.matching.smoothing / detail))
        parts = [
            np.hstack([smooth(run, 0.6 * step)[:, step // 2 :: step] for run in runs])
            for rows in blocks(len(spectra), len(self.used), _CACHED_VALUES)
            for runs in [self._levelled(spectra[rows], degree)]
        ]
        return np.vstack(parts)

    @cached_property
    def _places(self) -> Integers:
        """Smooth curves lose nothing by being read once a smoothing width."""
        margin, step = int(self.matching.shift) + 1, max(1, int(0.9 * self.matching.smoothing))
        places = [np.arange(run.start + margin, run.stop - margin, step) for run in self._runs]
        return np.concatenate(places)

    @cached_property
    def _shifted_places(self) -> tuple[Integers, Floats]:
        whole = np.floor(self.shifts)[:, None]
        return self._places + whole.astype(int), self.shifts[:, None] - whole

    @property
    def has_room(self) -> bool:
        return self.used.sum() >= FEWEST_CHANNELS and len(self._places) >= FEWEST_CHANNELS // 2

    def finds_bands(self, spectra: Floats) -> bool:
        """Whether any of them is more than a baseline."""
        return any(run.any() for run in self._levelled(spectra, 3))

    def _levelled(self, spectra: Floats, degree: int) -> list[Floats]:
        """Each run less its own polynomial; zero where only rounding is left."""
        spectra, runs = np.asarray(spectra[:, self._channels], float), list[Floats]()
        for run in self._runs:
            basis = _polynomials(run.stop - run.start, degree)
            left = spectra[:, run] - spectra[:, run] @ basis @ basis.T
            left[row_squares(left) <= 1e-14 * row_squares(spectra[:, run])] = 0
            runs.append(left)
        return runs

    def _slopes(self, spectra: Floats) -> Floats:
        width, runs = self.matching.smoothing, self._levelled(spectra, 3)
        if self.matching.root:
            runs = [_above_baseline(smooth(run, width / 4), width) for run in runs]
            tallest = np.max([run.max(axis=1, keepdims=True) for run in runs], axis=0)
            runs = [np.sqrt(divide_or_zero(run, tallest) + _FLOOR) - _FLOOR**0.5 for run in runs]
        return np.hstack([smooth(run, width, slope=True) for run in runs])


def unit(vectors: Floats) -> Floats:
    return divide_or_zero(vectors, np.sqrt(row_squares(vectors))[..., None])


@lru_cache(64)
def _polynomials(length: int, degree: int) -> Floats:
    """An orthonormal basis. A short run gets a lower degree, which leaves it some signal."""
    degree = min(degree, length // 12)
    return np.linalg.qr(np.polynomial.legendre.legvander(np.linspace(-1, 1, length), degree)).Q


def smooth(rows: Floats, width: float, *, slope: bool = False) -> Floats:
    from scipy.ndimage import correlate1d

    smoothed: Floats = correlate1d(rows, _gaussian(width, slope), mode="nearest")
    return smoothed


@lru_cache(64)
def _gaussian(width: float, slope: bool) -> Floats:
    steps = np.arange(-int(3 * width + 1), int(3 * width + 1) + 1) / width
    bell = np.exp(-(steps**2) / 2)
    weights: Floats = (bell * steps if slope else bell) / bell.sum()
    return weights


def _above_baseline(rows: Floats, smoothing: float) -> Floats:
    """The baseline is what a flat bar reaches from below (an opening), with its steps rounded."""
    from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

    bar = int(_WIDEST_BAND * smoothing) | 1
    baseline = uniform_filter1d(maximum_filter1d(minimum_filter1d(rows, bar), bar), bar // 2 | 1)
    above: Floats = np.maximum(rows - baseline, 0)
    return above
