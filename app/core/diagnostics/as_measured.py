"""Samples as vectors, as they were measured.

A recipe's clipping, masking and projection hide exactly the samples that matter, so the checks
look at samples before those steps.
"""

import numpy as np

from ..data.layout import Layout
from ..data.samples import Samples
from ..methods.design import Design
from ..methods.normalise import MinMax
from ..numerics.arrays import Arrays, Flags, Floats, column_range, row_squares

FEWEST_CHANNELS = 16
"""Fewer are not judged as a spectrum."""
TINY = 1e-100


class AsMeasured:
    """The channels come first. Beside named columns, everything is scaled by its range."""

    def __init__(self, state: Arrays, layout: Layout, needed: Flags) -> None:
        self.state, self.shape_only = state, bool(state["shape_only"])
        self.layout = layout.take(np.append(needed, np.ones(len(layout.columns), bool)))
        self.channels = slice(len(needed)) if needed.all() else needed.nonzero()[0]
        self.low, self.high = state["low"][None], state["high"][None]
        """The training range, as rows."""
        self.named = slice(len(needed), None)
        self.has_spectrum = self.layout.n_channels >= FEWEST_CHANNELS
        self.n_amounts = self.layout.width - len(self.layout.nominal)
        """The first dimensions of a vector; the levels of nominal columns follow them."""
        self._mean = np.ones(self.layout.n_channels) / max(1, self.layout.n_channels)
        self._design = Design(self.layout, self.layout.weights, state["centre"])

    @classmethod
    def fit(cls, samples: Samples, values: Floats, needed: Flags, shape_only: bool) -> "AsMeasured":
        """`values` are some of the samples'. With `shape_only`, spectra get unit length."""
        low, high = column_range(samples.values)
        spread = MinMax().of_range(samples.layout, low, high)["spread"][len(needed) :]
        state: Arrays = {"low": low, "high": high, "shape_only": np.array(shape_only)}
        first = cls(state | {"centre": np.zeros(0)}, samples.layout, needed)
        spectra, layout = first._spectra(values), first.layout
        reach = np.sqrt(row_squares(spectra - spectra.mean(axis=0)).max() / max(needed.sum(), 1))
        unit = 2 * reach if reach > TINY else 1.0
        first.state["spread"] = np.append(np.full(layout.n_channels, unit), spread)
        centre = Design.fit(layout, layout.weights, first._scaled(values)).centre
        return cls(first.state | {"centre": centre}, samples.layout, needed)

    def _channels_of(self, values: Floats) -> Floats:
        """In one type and order, so that a row is rounded alike in any batch."""
        whole = values.shape[-1] == self.layout.n_channels
        return np.ascontiguousarray(values if whole else values[..., self.channels], float)

    def _spectra(self, values: Floats) -> Floats:
        spectra = self._channels_of(values)
        if not self.shape_only:
            return spectra
        shapes: Floats = spectra / (np.sqrt(row_squares(spectra)) + TINY)[..., None]
        return shapes

    def _scaled(self, values: Floats) -> Floats:
        spectra = self._spectra(values)
        if not self.layout.columns:
            return spectra
        scaled: Floats = np.concatenate([spectra, values[..., self.named]], -1)
        scaled /= self.state["spread"]
        return scaled

    def vectors(self, values: Floats) -> Floats:
        """Along the last axis. Beside named columns they are centred and weighted, and a missing
        value is the mean."""
        if not self.layout.columns:
            return self._spectra(values)
        scaled = self._scaled(values).reshape(-1, self.layout.width)
        return self._design.apply(scaled).reshape(*values.shape[:-1], -1)

    def coarser(self, values: Floats) -> Floats:
        """With every second channel interpolated."""
        coarse, end = values.astype(float), self.named.start
        coarse[:, 1 : end - 1 : 2] = (coarse[:, : end - 2 : 2] + coarse[:, 2:end:2]) / 2
        return coarse

    def without_offset(self, values: Floats) -> tuple[Floats, Floats]:
        """Spectra less their own means, and their squared lengths: the squares of intensities."""
        spectra = self._channels_of(values)
        centred = spectra - np.vecdot(spectra, self._mean)[:, None]
        return centred, row_squares(centred)
