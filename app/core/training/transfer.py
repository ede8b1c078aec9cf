"""Calibration transfer: using one instrument's calibration on another, from a few standards.

Spectra are first mapped onto the first instrument's. What error remains in a target is then
corrected by a line, and under `auto` also by a second fit that has learnt to ignore how the
instruments differ.
"""

from dataclasses import dataclass, field, replace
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
"""This share of a window's sum of squares pulls the map toward a plain offset."""


@dataclass(frozen=True)
class Standards:
    """Samples measured on the other instrument, in a model's layout."""

    values: Floats
    counterparts: Floats
    """Each specimen's spectrum on the first instrument; NaN where it is not a paired standard."""

    def take(self, rows: Integers) -> "Standards":
        return Standards(self.values[rows], self.counterparts[rows])

    @property
    def spectra(self) -> Floats:
        return self.values[:, : self.counterparts.shape[1]]

    @property
    def paired(self) -> Integers:
        return np.flatnonzero(
            ~np.isnan(self.counterparts).any(axis=1) & bool(self.counterparts.shape[1])
        )

    @property
    def counterpart_values(self) -> Floats:
        """The paired standards' values, with the spectra of the first instrument."""
        return np.hstack([self.counterparts, self.values[:, self.counterparts.shape[1] :]])[
            self.paired
        ]


@dataclass(frozen=True)
class SpectralMap:
    """Maps the other instrument's spectra onto the first's."""

    offset: Floats
    centre: Floats | None = None
    slopes: Floats | None = None
    """Under `pds`, each channel's weights on its window, as (channels, window)."""

    @classmethod
    def fit(cls, method: TransferMethod, standards: Standards, usual: Floats) -> "SpectralMap":
        """Fit the map. With no paired standard, it aims at `usual`, the mean training spectrum."""
        if not len(paired := standards.paired):
            return cls(usual - standards.spectra.mean(axis=0))
        spectra = standards.spectra[paired]
        differences = standards.counterparts[paired] - spectra
        offset, centre = differences.mean(axis=0), spectra.mean(axis=0)
        if method != "pds":
            return cls(offset)
        # Piecewise direct standardisation (Wang, Veltkamp and Kowalski 1991), by ridge.
        windows = _windows(spectra - centre).transpose(1, 0, 2)
        squares, identity = windows.mT @ windows, np.eye(windows.shape[2])
        penalties = _PDS_PENALTY * np.linalg.trace(squares) / len(paired) + 1e-100
        moments = windows.mT @ (differences - offset).T[..., None]
        slopes = np.linalg.solve(squares + penalties[:, None, None] * identity, moments)
        return cls(offset, centre, slopes[..., 0])

    def apply(self, values: Floats) -> Floats:
        mapped, channels = np.array(values, float), slice(len(self.offset))
        if self.centre is not None and self.slopes is not None:
            mapped[:, channels] += np.vecdot(
                _windows(mapped[:, channels] - self.centre), self.slopes
            )
        mapped[:, channels] += self.offset
        return mapped

    def without_offset(self, mapped: Floats) -> Floats:
        spectra: Floats = mapped - np.pad(self.offset, (0, mapped.shape[1] - len(self.offset)))
        return spectra

    def residuals(self, standards: Standards) -> Floats:
        """Return how each paired standard, once mapped, still differs from its counterpart."""
        paired = standards.paired
        left: Floats = self.apply(standards.spectra[paired]) - standards.counterparts[paired]
        return left


def _windows(spectra: Floats) -> Floats:
    """Return the window round each channel, as (samples, channels, window)."""
    padded = np.pad(spectra, ((0, 0), (_HALF_WINDOW, _HALF_WINDOW)), "edge")
    return sliding_window_view(padded, 2 * _HALF_WINDOW + 1, axis=1)


def _disturbed(samples: Samples, residuals: Floats) -> Samples:
    """Add one standard's residual to each sample, as the other instrument might have.

    In a small set a residual can follow the target by chance, so each is also taken away.
    """
    count = len(samples)
    rows = np.arange(n_disturbed(count))
    copies = samples.take(rows % count, share=False)
    values, signs = np.array(copies.values, float), np.where(rows < count, 1, -1)[:, None]
    values[:, : residuals.shape[1]] += signs * residuals[rows % count % len(residuals)]
    return copies.with_values(values, copies.layout)


def n_disturbed(n_samples: int) -> int:
    return n_samples * (2 if n_samples <= _MOST_MIRRORED else 1)


@dataclass(frozen=True)
class Correction:
    """Corrects one target's answers for spectra that have been mapped."""

    method: TransferMethod
    spectral_map: SpectralMap
    predictor: Predictor
    """The predictor that was fitted on the first instrument."""
    line: Floats = field(default_factory=lambda: np.array([0.0, 1.0]))
    """The intercept and slope that are applied to its answers. At first they change nothing."""
    hardened: Predictor | None = None
    """The same recipe, fitted to disturbed samples."""

    def fitted(
        self, samples: Samples, standards: Standards, references: Floats, seed: int
    ) -> "Correction":
        """Fit a correction that is still new. `references` has each standard's value, or NaN."""
        method, spectral_map, predictor = self.method, self.spectral_map, self.predictor
        if samples.n_classes or method == "pds":
            return self
        wanted, paired = references.copy(), standards.paired
        if len(paired):
            # The counterpart's answer shows the instrument's effect free of the laboratory's error.
            counterparts = predictor.predict(standards.counterpart_values)[1]
            wanted[paired] = np.where(
                np.isnan(wanted[paired]) | (method == "auto"), counterparts, wanted[paired]
            )
        found = self.predict(spectral_map.apply(standards.values))
        known = np.isfinite(found - wanted)
        if not known.any():
            return self
        found, wanted, slope = found[known], wanted[known], 1.0
        if method == "slope_bias":
            spread = found - found.mean()
            slope = float(divide_or_zero(spread @ wanted, spread @ spread)) or 1.0
        line, hardened = np.array([np.mean(wanted - slope * found), slope]), None
        if method == "auto" and len(paired) > 1:
            disturbed = _disturbed(samples, spectral_map.residuals(standards))
            hardened = Predictor.fit(predictor.recipe, disturbed, seed, in_fold=True)
        return replace(self, line=line, hardened=hardened)

    def save(self) -> Arrays:
        return {"line": self.line} | nest("hardened", self.hardened.save() if self.hardened else {})

    def restored(self, samples: Samples, standards: Standards, state: Arrays) -> "Correction":
        """Take the line and the second fit from what `save` gave."""
        hardened = None
        if stored := unnest("hardened", state):
            disturbed = _disturbed(samples, self.spectral_map.residuals(standards))
            hardened = Predictor.load(self.predictor.recipe, stored, disturbed)
        return replace(self, line=state["line"], hardened=hardened)

    def predict(self, mapped: Floats, found: Floats | None = None) -> Floats:
        """Give the corrected answers. `found` is the first instrument's, if that is at hand."""
        if self.method in ("bias", "slope_bias") and not len(self.predictor.class_ranks):
            found = self.predictor.predict(self.spectral_map.without_offset(mapped))[1]
        elif found is None:
            found = self.predictor.predict(mapped)[1]
        values: Floats = self.line[0] + self.line[1] * found
        return (values + self.hardened.predict(mapped)[1]) / 2 if self.hardened else values
