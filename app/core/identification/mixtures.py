"""A spectrum as a sum of library spectra, and what no substance of the library accounts for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data.samples import Samples
from ..numerics.arrays import Floats, Integers, row_squares
from .library import Library
from .matching import smooth, unit
from .trials import some

_DEGREE, _DETAIL = 14, 2
"""The degree is high enough for a hump of fluorescence."""
_SPARE_ROWS = 400
_ROUNDS, _SHORTLIST = 4, 60
_LEAST_SHARE = 0.04
_LEAST_GAIN = 1.15
"""Without a component, the squared residual must be this many times as large."""
_LEAST_ROBUST_GAIN = 3.5
"""The same beside an unknown ingredient, which lookalikes explain in part."""
_MOST_NOISE_CORRELATION = 0.3
_REWEIGHTINGS = 6
_SPARE_CLASSES = 3


@dataclass(frozen=True)
class Mixture:
    rows: Integers
    """A library spectrum of each component, largest first."""
    shares: Floats
    unexplained: float
    """The length of the residual over that of the spectrum, both less their baseline."""


@dataclass(frozen=True)
class _Blend:
    """Library spectra whose sum, in amounts that are not negative, is nearest to a query."""

    rows: Integers
    classes: Integers
    signals: Floats
    query: Floats

    @cached_property
    def amounts(self) -> Floats:
        from scipy.optimize import nnls

        if not len(self.rows):
            return np.empty(0)
        amounts: Floats = nnls(self.signals.T, self.query, maxiter=100 * len(self.rows))[0]
        return amounts

    @cached_property
    def residual(self) -> Floats:
        return self.query - self.amounts @ self.signals

    @property
    def error(self) -> float:
        return float(self.residual @ self.residual)

    @cached_property
    def present(self) -> Integers:
        return np.unique(self.classes[self.amounts > 0])

    @property
    def sizes(self) -> Floats:
        """Of each class that is `present`."""
        own = (self.classes == self.present[:, None]) * self.amounts
        return np.sqrt(row_squares(own @ self.signals))

    def of(self, classes: Integers) -> "_Blend":
        kept = np.isin(self.classes, classes)
        return _Blend(self.rows[kept], self.classes[kept], self.signals[kept], self.query)

    def without_each(self) -> list["_Blend"]:
        return [self.of(np.delete(self.present, place)) for place in range(len(self.present))]

    def largest(self, count: int) -> "_Blend":
        return self.of(self.present[self.sizes.argsort()[-count:]])

    def slopes(self) -> "_Blend":
        """In which broad bands hide narrow ones less."""
        slopes = smooth(np.vstack([self.query, self.signals]), 0.8, slope=True)
        return replace(self, signals=slopes[1:], query=slopes[0])

    def robust(self) -> "_Blend":
        """Weighted away from where bands are left unexplained."""
        from scipy.ndimage import uniform_filter1d

        blend = self
        for _ in range(_REWEIGHTINGS):
            local = uniform_filter1d((self.query - blend.amounts @ self.signals) ** 2, 5).clip(
                1e-30
            )
            weights = 1 / np.sqrt(local + np.quantile(local, 0.2))
            blend = replace(self, signals=self.signals * weights, query=self.query * weights)
        return blend

    @property
    def _band_error(self) -> float:
        """Noise adds nothing to this, as it is unrelated two places on."""
        return max(float(self.residual[2:] @ self.residual[:-2]), 0.0)

    @property
    def leaves_only_noise(self) -> bool:
        return self.error < 1e-8 or self._band_error < _MOST_NOISE_CORRELATION * self.error

    @property
    def unexplained(self) -> float:
        return float(min(self._band_error if self.leaves_only_noise else self.error, 1) ** 0.5)


class Unmixer:
    def __init__(self, samples: Samples, library: Library) -> None:
        self._spectra, self._library = samples.spectra, library

    def _signals(self, spectra: Floats) -> Floats:
        return self._library.matcher.signals(spectra, _DEGREE, _DETAIL)

    @cached_property
    def _whole(self) -> tuple[Integers, Integers, Floats]:
        """Every substance, and as many more spectra as there is room for."""
        classes = self._library.classes
        firsts = np.unique(classes, return_index=True)[1]
        return self._entries(np.union1d(firsts, some(np.arange(len(classes)), _SPARE_ROWS)))

    def _entries(self, rows: Integers) -> tuple[Integers, Integers, Floats]:
        return rows, self._library.classes[rows], unit(self._signals(self._spectra[rows]))

    def unmix(self, spectrum: Floats, most: int, fitting: Integers) -> Mixture:
        """`fitting` are the classes that the whole spectrum fits, which are no mere lookalikes."""
        rows = self._candidates(spectrum) if self._library.is_large else None
        whole = self._at_best_shift(rows, spectrum)
        blend = _needed(whole, most)
        if len(blend.present) and not blend.leaves_only_noise:
            blend = _needed(whole.of(np.append(_credible(whole, most), fitting)), most)
        if not len(blend.present):
            return Mixture(np.empty(0, int), np.empty(0), 1.0)
        places = [(blend.amounts * (blend.classes == one)).argmax() for one in blend.present]
        spectra = self._spectra[leads := blend.rows[places]]
        # The polynomial took some of each component's broad bands, which count toward its share.
        broad = self._library.matcher.signals(spectra, 1, _DETAIL)
        sizes = blend.sizes * np.sqrt(row_squares(broad) / row_squares(self._signals(spectra)))
        order = (-sizes).argsort()
        return Mixture(leads[order], sizes[order] / sizes.sum(), blend.unexplained)

    def _at_best_shift(self, rows: Integers | None, spectrum: Floats) -> _Blend:
        channels, reach = np.arange(len(spectrum)), self._library.matcher.matching.shift
        shifts = np.linspace(-reach, reach, 65)
        moved = np.array([np.interp(channels + shift, channels, spectrum) for shift in shifts])
        tries, place = unit(self._signals(moved)), len(shifts) // 2
        blend = _Blend(*(self._whole if rows is None else self._entries(rows)), tries[place])
        for _ in range(6):
            if (best := int((tries @ (blend.query - blend.residual)).argmax())) == place:
                break
            blend = replace(blend, query=tries[place := best])
        return blend

    def _candidates(self, spectrum: Floats) -> Integers:
        """In a large library: the spectrum's hits, then those of what they leave, a few times."""
        library, rows, left = self._library, np.empty(0, int), spectrum
        for count in range(1, _ROUNDS + 1):
            tries = library.matcher.shifted_shapes(left[None])[0]
            rows = np.union1d(rows, library.shortlist(tries, _SHORTLIST))
            leads = self._spectra[_needed(self._at_best_shift(rows, spectrum), count).rows]
            if len(leads):
                amounts = np.linalg.lstsq(self._signals(leads).T, self._signals(spectrum[None])[0])
                left = spectrum - amounts[0] @ leads
        return rows


def _needed(blend: _Blend, most: int) -> _Blend:
    """Drops the substance that is missed least, until all that are left are needed."""
    blend = blend.largest(most + 2 * _SPARE_CLASSES)
    while len(blend.present) > 1:
        smaller, sizes = blend.without_each(), blend.sizes
        best = min(smaller, key=lambda one: one.error)
        if best.error < _LEAST_GAIN * blend.error or len(smaller) > most:
            blend = best
        elif sizes.min() < _LEAST_SHARE * sizes.sum():
            blend = smaller[sizes.argmin()]
        else:
            break
    return blend


def _credible(whole: _Blend, most: int) -> Integers:
    """The classes that other ones cannot stand in for, where something is left unexplained.

    A true component still fits some of its bands closely. An unknown ingredient is shared among
    lookalikes, none of which is missed much.
    """
    robust = whole.slopes().largest(most + _SPARE_CLASSES).robust()
    errors = np.array([one.error for one in robust.without_each()])
    return robust.present[errors > _LEAST_ROBUST_GAIN * robust.error]
