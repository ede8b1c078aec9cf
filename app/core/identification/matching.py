"""Spectra as unit vectors that ignore baseline, brightness and fine detail."""

from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from ..data.layout import Axis
from ..frozen import Frozen
from ..numerics.arrays import Flags, Floats, Integers, blocks, divide_or_zero, row_squares

FEWEST_CHANNELS = 16

_SMOOTHING = 1 / 160
_SHIFT = 1 / 160
"""The standard smoothing and the largest shift are these shares of the axis."""
_SMOOTHING_OF_BANDS = 0.6
"""More smoothing than this share of a band's width at half height blurs bands together."""
_SHIFTS_EACH_WAY = 8
_WIDEST_BAND = 18
"""Anything broader than this many smoothing widths is baseline."""
_FLOOR = 0.003
"""This share of the tallest band keeps the root from magnifying noise without bound."""
_BAND_DEGREE, _BAND_WINDOW = 5, 31
"""Mixtures are fitted less a polynomial of this degree, and a running mean of so many places."""
_CACHED_VALUES = 1 << 16


class Matching(Frozen):
    """How two spectra are compared: the cosine of their smoothed slopes, at the best shift."""

    root: bool
    """Whether the square root is taken above the baseline, so that weak bands count too."""
    smoothing: float
    """The Gaussian's standard deviation, in channels."""
    shift: float
    """The most that a query's axis may be off, in channels."""
    gaps: tuple[int, ...] = ()
    """The channels before which the axis jumps. No filter reaches across one."""

    @classmethod
    def standard(cls, n_channels: int, gaps: tuple[int, ...] = ()) -> "Matching":
        smoothing, shift = max(1.0, _SMOOTHING * n_channels), max(2.0, _SHIFT * n_channels)
        return cls(root=True, smoothing=round(smoothing, 1), shift=round(shift, 1), gaps=gaps)

    def for_bands_of(self, spectra: Floats, used: Flags) -> "Matching":
        """Give this matching with as little as half its smoothing, if the bands are narrow."""
        from scipy.signal import find_peaks

        peaks = (
            find_peaks(one, prominence=0.15 * np.ptp(one), width=0)[1]["widths"]
            for one in spectra[:: 1 + len(spectra) // 40, used]
        )
        widths = [np.median(own) for own in peaks if len(own)]
        wanted = _SMOOTHING_OF_BANDS * float(np.median(widths or [np.inf]))
        smoothing = min(max(wanted, self.smoothing / 2, 1.0), self.smoothing)
        return self.model_copy(update={"smoothing": round(smoothing, 1)})


class Matcher:
    """Turns spectra into the curves that are compared.

    It works on the `used` channels, and never across a gap in them.
    """

    def __init__(self, matching: Matching, used: Flags) -> None:
        self.matching, self.used = matching, used
        axis = replace(Axis.of(np.arange(float(len(used)))), gaps=matching.gaps).take(used)
        self._runs = axis.runs
        self._channels = slice(None) if used.all() else axis.channels
        self.shifts = np.linspace(-1, 1, 2 * _SHIFTS_EACH_WAY + 1) * matching.shift

    def shapes(self, spectra: Floats) -> Floats:
        """Give the unit vectors that a library keeps: (spectra, width). A flat one is zero."""
        shapes = np.empty((len(spectra), len(self._places)), np.float32)
        for rows in blocks(len(spectra), len(self.used), _CACHED_VALUES):
            shapes[rows] = unit(self._slopes(spectra[rows])[:, self._places])
        return shapes

    def shifted_shapes(self, spectra: Floats) -> Floats:
        """Give the shapes of queries at each shift of their axis: (spectra, shifts, width)."""
        slopes = self._slopes(spectra).astype(np.float32)
        return unit(_interpolate(slopes, *self._shifted_places)).astype(np.float32, copy=False)

    def bands(self, spectra: Floats) -> Floats:
        """Give spectra without their baselines: (spectra, width). These add up in a mixture."""
        return self._band_passed(spectra)[:, self._band_places]

    def shifted_bands(self, spectrum: Floats) -> Floats:
        """Give the bands of one query at each shift of its axis: (shifts, width)."""
        return _interpolate(self._band_passed(spectrum[None])[0], *self._shift(self._band_places))

    def signals(self, spectra: Floats, degree: int, detail: float) -> Floats:
        """Give spectra smoothed and thinned, less a polynomial of this degree.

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
        return self._every(max(1, int(0.9 * self.matching.smoothing)))

    @cached_property
    def _band_places(self) -> Integers:
        return self._every(self._band_step)

    @property
    def _band_step(self) -> int:
        return max(1, round(self.matching.smoothing / 2))

    def _every(self, step: int) -> Integers:
        margin = int(self.matching.shift) + 1
        places = [np.arange(run.start + margin, run.stop - margin, step) for run in self._runs]
        return np.concatenate(places)

    @cached_property
    def _shifted_places(self) -> tuple[Integers, Floats]:
        return self._shift(self._places)

    def _shift(self, places: Integers) -> tuple[Integers, Floats]:
        """Give the channel below each place at each shift, and the share of the way to the next."""
        whole = np.floor(self.shifts)[:, None]
        return places + whole.astype(int), (self.shifts[:, None] - whole).astype(np.float32)

    def _band_passed(self, spectra: Floats) -> Floats:
        from scipy.ndimage import uniform_filter1d

        step, runs = self._band_step, self._levelled(spectra, _BAND_DEGREE)
        broad = (uniform_filter1d(run, _BAND_WINDOW * step | 1) for run in runs)
        return np.hstack(
            [smooth(run - own, 0.6 * step) for run, own in zip(runs, broad, strict=True)]
        )

    @property
    def has_room(self) -> bool:
        return self.used.sum() >= FEWEST_CHANNELS and len(self._places) >= FEWEST_CHANNELS // 2

    def finds_bands(self, spectra: Floats) -> bool:
        """Tell whether any of the spectra is more than a baseline."""
        return any(run.any() for run in self._levelled(spectra, 3))

    def _levelled(self, spectra: Floats, degree: int) -> list[Floats]:
        """Take a polynomial from each run of channels. Where only rounding is left, give zero."""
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


def _interpolate(curves: Floats, below: Integers, share: Floats) -> Floats:
    values: Floats = curves.take(below, axis=-1)
    values += np.diff(curves).take(below, axis=-1) * share
    return values


def unit(vectors: Floats) -> Floats:
    """Scale each vector, along the last axis, to a length of 1. One of zeros stays so."""
    return divide_or_zero(vectors, np.sqrt(row_squares(vectors))[..., None])


@lru_cache(64)
def _polynomials(length: int, degree: int) -> Floats:
    """Give an orthonormal basis. A short run gets a lower degree, which leaves it some signal."""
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
    """Subtract what a flat bar reaches from below (an opening), with its steps rounded."""
    from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

    bar = int(_WIDEST_BAND * smoothing) | 1
    baseline = uniform_filter1d(maximum_filter1d(minimum_filter1d(rows, bar), bar), bar // 2 | 1)
    above: Floats = np.maximum(rows - baseline, 0)
    return above
