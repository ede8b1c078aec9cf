"""Fitting a spectrum as a sum of library spectra, and testing whether each substance is needed.

Such a sum is called a blend. Its curves are read at places, which are every few channels.

The fit is by non-negative least squares. What it leaves is partly noise and partly bands, which
another instrument or an unknown ingredient causes. A substance is needed if it explains more than
the luckiest substance of the library would explain of either.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..numerics.arrays import Flags, Floats, Integers, divide_or_zero, row_squares
from .matching import smooth, unit

_WEIGHT_WIDTH, _WEIGHT_FLOOR = 4, 0.3
"""Emphasis follows the energy over this many places, plus this share of its mean."""
_CHANCE_IN_NOISE = 3.2
"""Chance explains up to this many noise variances, times the logarithm of 20 times the number of
substances. It is the tail of the largest of them, widened as neighbouring places share noise."""
_CHANCE_IN_BANDS = 0.28
"""Chance explains up to this share of the length of the bands that are left, times the logarithm
of the number of substances."""
_MOST_RELATIVES = 300
"""Beyond this many substances, more of them add little to what chance explains."""
_LEAST_PART = 0.01
"""No smaller part of the signal is believed, however little is left."""
_CLEARLY = 1.5
"""To overrule a single substance, a mixture must gain this many times the two limits above."""
_LEAST_STEP = 0.1
"""Selection stops where no spectrum is correlated so much with what is left."""
_SHIFT_ROUNDS = 4
_LOCAL_WIDTH = 2
_LEAST_FOREIGN, _SURELY_FOREIGN = 0.04, 0.4
"""What is left between the components' bands is never foreign under the first share of their
signal, and always above the second."""


@dataclass(frozen=True, eq=False)
class Entries:
    """Some spectra of a library."""

    rows: Integers
    classes: Integers
    bands: Floats

    def __getitem__(self, kept: Flags) -> "Entries":
        return Entries(self.rows[kept], self.classes[kept], self.bands[kept])


@dataclass(frozen=True, eq=False)
class QueryBands:
    """A query without its baseline, ready to be fitted by library spectra."""

    shifted: Floats
    """The spectrum's bands at each shift of its axis: (shifts, width)."""
    background: Floats
    """The bands of each background substance: (substances, width)."""
    n_substances: int

    @cached_property
    def emphasis(self) -> Floats:
        """A weight for each place, low where bands are tall, as instruments differ most there."""
        energy = smooth(self.shifted[len(self.shifted) // 2] ** 2, _WEIGHT_WIDTH)
        weights: Floats = (energy / (energy.mean() or 1) + _WEIGHT_FLOOR) ** -0.5
        return weights

    def blend(self, entries: Entries) -> "Blend":
        """Fit these library spectra at the best shift, allowing for another instrument."""
        place, shapes = len(self.shifted) // 2, unit(self.shifted)
        for _ in range(_SHIFT_ROUNDS):
            measured = self.shifted[place]
            fitted = Blend.fit(self, entries, measured, self.emphasis, self.background).fitted
            if (agreement := shapes @ fitted).max() <= agreement[place]:
                break
            place = int(agreement.argmax())
        slope, ramp = _slope(fitted), np.linspace(-1, 1, len(fitted))
        # These are the effects of a shift, a blur, a stretched axis and a tilted response.
        effects = slope, _slope(slope), slope * ramp, fitted * ramp
        nuisance = np.vstack([self.background, *effects])
        return Blend.fit(self, entries, measured, self.emphasis, nuisance)

    def select(self, entries: Entries, count: int) -> "Blend":
        """Fit the `count` substances that forward selection takes from these library spectra."""
        background = self.background * self.emphasis
        weighted = unit(_project_out(entries.bands * self.emphasis, background))
        shifted = _project_out(self.shifted * self.emphasis, background)
        left = shifted[(unit(shifted) @ weighted.T).max(axis=1, initial=0).argmax()]
        axes, chosen = np.zeros((min(2 * count, len(weighted)), len(left))), set[int]()
        squares = np.ones(len(weighted))  # What the chosen spectra leave of each of the others.
        rounding = 1e-6 * np.linalg.norm(shifted[0])
        for step in range(len(axes)):
            gains = weighted @ left / np.sqrt(np.maximum(squares, 1e-9))
            best = int(gains.argmax())
            if len(chosen) == count or gains[best] <= _LEAST_STEP * np.linalg.norm(left) + rounding:
                break
            axis = weighted[best] - axes @ weighted[best] @ axes
            axes[step] = axis = axis / np.linalg.norm(axis)
            left, squares = left - (left @ axis) * axis, squares - (weighted @ axis) ** 2
            chosen.add(entries.classes[best])
        return self.blend(entries[np.isin(entries.classes, list(chosen))])


@dataclass(frozen=True, eq=False)
class Blend:
    """The sum of some library spectra, with no negative weight, that is nearest to a query."""

    query: QueryBands
    entries: Entries
    measured: Floats
    """The query's bands at the shift that fits."""
    emphasis: Floats
    nuisance: Floats
    """Curves that are fitted freely. The backgrounds come first."""
    observed: Floats
    curves: Floats
    """`observed` and `curves` are the query and the entries, emphasised and less the nuisance."""

    @classmethod
    def fit(
        cls,
        query: QueryBands,
        entries: Entries,
        measured: Floats,
        emphasis: Floats,
        nuisance: Floats,
    ) -> "Blend":
        both = _project_out(np.vstack([measured, entries.bands]) * emphasis, nuisance * emphasis)
        return cls(query, entries, measured, emphasis, nuisance, both[0], both[1:])

    def plain(self, entries: Entries | None = None) -> "Blend":
        """Fit the same substances, or these entries, evenly and with no distortion but a shift."""
        entries = entries or self.entries[np.isin(self.entries.classes, self.present)]
        nuisance = self.nuisance[: len(self.query.background) + 1]
        return Blend.fit(self.query, entries, self.measured, np.ones(len(self.measured)), nuisance)

    def without_least_certain(self) -> "Blend":
        others = np.delete(self._by_class, self.evidence.argmin(), axis=0)
        kept = others.sum(axis=0) > 0
        return replace(self, entries=self.entries[kept], curves=self.curves[kept])

    def pruned(self) -> "Blend":
        """Drop substances until all that remain are needed."""
        blend = self
        while len(blend.present) and blend.evidence.min() < 1:
            blend = blend.without_least_certain()
        return blend

    @cached_property
    def weights(self) -> Floats:
        from scipy.optimize import nnls

        scale = np.linalg.norm(self.observed)
        if not len(self.curves) or not scale:
            return np.zeros(len(self.curves))
        lengths = np.sqrt(row_squares(self.curves)) + 1e-300
        found = nnls(self.curves.T / lengths, self.observed / scale, maxiter=100 * len(lengths))[0]
        weights: Floats = np.where(found > 1e-9, found, 0) * scale / lengths
        return weights

    @cached_property
    def present(self) -> Integers:
        return np.unique(self.entries.classes[self.weights > 0])

    @cached_property
    def _by_class(self) -> Flags:
        marks: Flags = self.entries.classes == self.present[:, None]
        return marks

    @property
    def weights_by_class(self) -> Floats:
        """The weights of each substance that is present: (present, entries)."""
        return self._by_class * self.weights

    @property
    def background_weights(self) -> Floats:
        left = (self.measured - self.weights @ self.entries.bands) * self.emphasis
        weights = np.linalg.lstsq((self.nuisance * self.emphasis).T, left)[0]
        return weights[: len(self.query.background)]

    @cached_property
    def _residual(self) -> Floats:
        residual: Floats = self.observed - self.weights @ self.curves
        return residual

    @property
    def fitted(self) -> Floats:
        fitted: Floats = self.measured - self._residual / self.emphasis
        return fitted

    @cached_property
    def evidence(self) -> Floats:
        """What only each present substance explains, over what chance could. 1 is the limit."""
        parts = self.weights_by_class @ self.curves
        # Each row of the pseudo-inverse points to what the other parts cannot stand in for.
        duals = _pseudo_inverse(parts)
        own = duals / row_squares(duals)[:, None]
        return self._over_chance(row_squares(own), own)

    def evidence_over(self, other: "Blend") -> float:
        """Compare what this explains beyond another blend with what chance could."""
        gain = other._residual @ other._residual - self._residual @ self._residual
        return float(self._over_chance(gain, (other._residual - self._residual)[None], _CLEARLY)[0])

    def _over_chance(self, gains: Floats, curves: Floats, margin: float = 1) -> Floats:
        n_substances, plain = self.query.n_substances, self._residual / self.emphasis
        variance = (plain @ plain - _band_energy(plain)) / len(plain)
        noise = variance * divide_or_zero(row_squares(curves * self.emphasis), row_squares(curves))
        share = _CHANCE_IN_BANDS * np.log(min(n_substances, _MOST_RELATIVES))
        bands = share**2 * _band_energy(self._residual) + _LEAST_PART**2 * row_squares(
            self.observed
        )
        chance = _CHANCE_IN_NOISE * np.log(20 * n_substances) * noise + margin * bands
        return divide_or_zero(gains, chance)

    @property
    def unexplained(self) -> float:
        """The length of the bands that are surely left, over that of the query's.

        Backgrounds are no part of the query, unless it holds nothing else.
        """
        if not len(self.present) and not len(self.query.background):
            return 1.0
        whole = self.observed if len(self.present) else self.measured * self.emphasis
        return math.sqrt(min(_sure_band_energy(self._residual) / (whole @ whole or 1), 1))

    @property
    def has_foreign_bands(self) -> bool:
        """Whether more is left between the components' bands than on the tallest of them.

        Another instrument changes the bands that are there, and an unknown ingredient adds others.
        """
        # A free stretch or tilt would bend the fit toward the foreign bands.
        nuisance = self.nuisance[: len(self.query.background) + 2]
        fitted = Blend.fit(self.query, self.entries, self.measured, self.emphasis, nuisance).fitted
        left = self.measured - fitted
        energy, misfit = smooth(np.array([fitted, left]) ** 2, _LOCAL_WIDTH)
        order = energy.argsort()
        tall, between = order[-len(order) // 3 :], energy < energy[order[len(order) // 2]]
        on_bands = np.sort(misfit[tall] / (energy[tall] + 1e-300))[len(tall) // 4]
        foreign = _sure_band_energy(left * between) / (fitted @ fitted or 1)
        return bool(foreign > min(max(on_bands, _LEAST_FOREIGN**2), _SURELY_FOREIGN**2))


def left_by(measured: Floats, bands: Floats) -> float:
    """Give the share of a query's length that one library spectrum surely leaves as bands."""
    left = measured
    for curve in bands, _slope(bands):  # A curve is orthogonal to its slope.
        left = left - (left @ curve) / (curve @ curve or 1) * curve
    return math.sqrt(_sure_band_energy(left) / (measured @ measured or 1))


def _band_energy(curve: Floats) -> float:
    """Sum the squares of a curve without its noise, which is unrelated two places on."""
    return max(float(curve[2:] @ curve[:-2]), 0.0)


def _sure_band_energy(curve: Floats) -> float:
    """Take from the bands' energy the three standard errors that noise could have added."""
    bands = _band_energy(curve)
    return max(bands - 3 * float(curve @ curve - bands) / math.sqrt(len(curve)), 0.0)


def _slope(curve: Floats) -> Floats:
    return np.convolve(curve, [1, 0, -1], "same")


def _pseudo_inverse(curves: Floats) -> Floats:
    """Give the rows whose products with any curve are its least-squares weights for `curves`."""
    lengths = np.sqrt(row_squares(curves))[:, None] + 1e-300
    shapes = curves / lengths
    inverse: Floats = np.linalg.inv(shapes @ shapes.T + 1e-12 * np.eye(len(shapes))) @ shapes
    return inverse / lengths


def _project_out(curves: Floats, nuisance: Floats) -> Floats:
    """Take from each curve its least-squares fit by the nuisance curves."""
    return curves - curves @ _pseudo_inverse(nuisance).T @ nuisance if len(nuisance) else curves
