"""Calibration transfer: using one instrument's calibration on another, from a few standards.

Spectra are first mapped onto the first instrument's. What error remains in a target is then
corrected by a line, and under `auto` also by a second fit that has learnt to ignore how the
instruments differ.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..data.samples import Samples
from ..numerics.arrays import Arrays, Floats, Integers, divide_or_zero, nest, unnest
from .predictor import Predictor

TransferMethod: TypeAlias = Literal["auto", "bias", "slope_bias", "pds"]

_MOST_MIRRORED = 500
_HALF_WINDOW = 5
_PDS_PENALTY = 0.01
"""As a share of a window's sum of squares. It pulls the map toward a plain offset."""


@dataclass(frozen=True)
class Standards:
    """Samples measured on the other instrument, in a model's layout."""

    values: Floats
    twins: Floats
    """Each specimen's spectrum on the first instrument; NaN where it is not a paired standard."""

    def take(self, rows: Integers) -> "Standards":
        return Standards(self.values[rows], self.twins[rows])

    @property
    def spectra(self) -> Floats:
        return self.values[:, : self.twins.shape[1]]

    @property
    def paired(self) -> Integers:
        return np.flatnonzero(~np.isnan(self.twins).any(axis=1) & bool(self.twins.shape[1]))

    @property
    def twin_values(self) -> Floats:
        """Of the paired ones."""
        return np.hstack([self.twins, self.values[:, self.twins.shape[1] :]])[self.paired]


@dataclass(frozen=True)
class SpectralMap:
    """From the other instrument's spectra to the first's."""

    state: Arrays

    @classmethod
    def fit(cls, method: TransferMethod, standards: Standards, usual: Floats) -> "SpectralMap":
        """`usual` is the first instrument's mean spectrum, which stands in where none is paired."""
        if not len(paired := standards.paired):
            return cls({"offset": usual - standards.spectra.mean(axis=0)})
        spectra = standards.spectra[paired]
        differences = standards.twins[paired] - spectra
        state: Arrays = {"offset": differences.mean(axis=0)}
        if method == "pds":
            # Piecewise direct standardisation (Wang, Veltkamp and Kowalski 1991), by ridge.
            state["centre"] = spectra.mean(axis=0)
            windows = _windows(spectra - state["centre"]).transpose(1, 0, 2)
            squares, identity = windows.mT @ windows, np.eye(windows.shape[2])
            penalties = _PDS_PENALTY * np.linalg.trace(squares) / len(paired) + 1e-100
            moments = windows.mT @ (differences - state["offset"]).T[..., None]
            state["slopes"] = np.linalg.solve(
                squares + penalties[:, None, None] * identity, moments
            )[..., 0]
        return cls(state)

    def apply(self, values: Floats) -> Floats:
        mapped, channels = np.array(values, float), slice(len(self.state["offset"]))
        if "slopes" in self.state:
            windows = _windows(mapped[:, channels] - self.state["centre"])
            mapped[:, channels] += np.vecdot(windows, self.state["slopes"])
        mapped[:, channels] += self.state["offset"]
        return mapped

    def without_offset(self, mapped: Floats) -> Floats:
        offset = self.state["offset"]
        spectra: Floats = mapped - np.pad(offset, (0, mapped.shape[1] - len(offset)))
        return spectra

    def leftovers(self, standards: Standards) -> Floats:
        """How each paired standard still differs from its twin."""
        paired = standards.paired
        left: Floats = self.apply(standards.spectra[paired]) - standards.twins[paired]
        return left


def _windows(spectra: Floats) -> Floats:
    """(samples, channels, window)."""
    padded = np.pad(spectra, ((0, 0), (_HALF_WINDOW, _HALF_WINDOW)), "edge")
    return sliding_window_view(padded, 2 * _HALF_WINDOW + 1, axis=1)


def _disturbed(samples: Samples, leftovers: Floats) -> Samples:
    """As the other instrument might have measured them: each takes one standard's leftover.

    In a small set a leftover can follow the target by chance, so each is also taken away.
    """
    count = len(samples)
    rows = np.arange(n_disturbed(count))
    copies = samples.take(rows % count, share=False)
    values, signs = np.array(copies.values, float), np.where(rows < count, 1, -1)[:, None]
    values[:, : leftovers.shape[1]] += signs * leftovers[rows % count % len(leftovers)]
    return copies.with_values(values, copies.layout)


def n_disturbed(n_samples: int) -> int:
    return n_samples * (2 if n_samples <= _MOST_MIRRORED else 1)


@dataclass(frozen=True)
class Correction:
    """Of one target's answers for mapped spectra."""

    method: TransferMethod
    spectral_map: SpectralMap
    predictor: Predictor
    """The first instrument's."""
    line: Floats
    """Intercept and slope."""
    hardened: Predictor | None = None
    """The same recipe, fitted to disturbed samples."""

    @classmethod
    def fit(
        cls,
        method: TransferMethod,
        spectral_map: SpectralMap,
        predictor: Predictor,
        samples: Samples,
        standards: Standards,
        references: Floats,
        seed: int,
    ) -> "Correction":
        """`references` has one for each standard, or NaN."""
        plain = cls(method, spectral_map, predictor, np.array([0.0, 1.0]))
        if samples.n_classes or method == "pds":
            return plain
        wanted, paired = references.copy(), standards.paired
        if len(paired):
            # The twin's answer shows the instrument's effect free of the laboratory's error.
            twins = predictor.predict(standards.twin_values)[1]
            wanted[paired] = np.where(
                np.isnan(wanted[paired]) | (method == "auto"), twins, wanted[paired]
            )
        found = plain.predict(spectral_map.apply(standards.values))
        known = np.isfinite(found - wanted)
        if not known.any():
            return plain
        found, wanted, slope = found[known], wanted[known], 1.0
        if method == "slope_bias":
            spread = found - found.mean()
            slope = float(divide_or_zero(spread @ wanted, spread @ spread)) or 1.0
        line, hardened = np.array([np.mean(wanted - slope * found), slope]), None
        if method == "auto" and len(paired) > 1:
            disturbed = _disturbed(samples, spectral_map.leftovers(standards))
            hardened = Predictor.fit(predictor.recipe, disturbed, seed, in_fold=True)
        return cls(method, spectral_map, predictor, line, hardened)

    def save(self) -> Arrays:
        return {"line": self.line} | nest("hardened", self.hardened.save() if self.hardened else {})

    @classmethod
    def load(
        cls,
        method: TransferMethod,
        spectral_map: SpectralMap,
        predictor: Predictor,
        samples: Samples,
        standards: Standards,
        state: Arrays,
    ) -> "Correction":
        hardened = None
        if stored := unnest("hardened", state):
            disturbed = _disturbed(samples, spectral_map.leftovers(standards))
            hardened = Predictor.load(predictor.recipe, stored, disturbed)
        return cls(method, spectral_map, predictor, state["line"], hardened)

    def predict(self, mapped: Floats, found: Floats | None = None) -> Floats:
        """`found` is the first instrument's answer for `mapped`, if that is at hand."""
        if self.method in ("bias", "slope_bias") and not len(self.predictor.ranks):
            found = self.predictor.predict(self.spectral_map.without_offset(mapped))[1]
        elif found is None:
            found = self.predictor.predict(mapped)[1]
        values: Floats = self.line[0] + self.line[1] * found
        return (values + self.hardened.predict(mapped)[1]) / 2 if self.hardened else values
