from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from ...data.layout import Axis
from ...errors import InputError
from ...numerics.arrays import Arrays, Floats, divide_or_zero, row_squares
from .step import Step, divide_rows


class MultiplicativeScatterCorrection(Step):
    """Removes each spectrum's baseline and slope against the mean training spectrum.

    With an `order` above 0 this is extended MSC (Martens and Stark).
    """

    kind: Literal["msc"] = "msc"
    order: Annotated[int, Field(ge=0, le=8)] = 0
    """Of the polynomial baseline, which takes up scatter or fluorescence; 0 is an offset."""
    learns: ClassVar[bool] = True
    removes_intensity: ClassVar[bool] = True

    def fit(self, spectra: Floats, axis: Axis) -> Arrays:
        state: Arrays = {"reference": spectra.mean(axis=0, dtype=float)}
        if not self.order:
            return state
        if len(axis) < self.order + 3:
            raise InputError(
                f"An msc of order {self.order} needs {self.order + 3} channels, and there are "
                f"{len(axis)}. Use a smaller `order`."
            )
        scaled = np.interp(axis.positions, axis.positions[[0, -1]], [-1, 1])
        polynomials = np.linalg.qr(np.polynomial.legendre.legvander(scaled, self.order)).Q
        return state | {"trends": polynomials.T[1:].copy()}

    def _without_baseline(self, state: Arrays, spectra: Floats) -> Floats:
        centred: Floats = spectra - spectra.mean(axis=-1, keepdims=True)
        if self.order:
            centred -= centred @ state["trends"].T @ state["trends"]
        return centred

    def apply(self, state: Arrays, spectra: Floats, axis: Axis) -> Floats:
        reference = self._without_baseline(state, state["reference"])
        centred, size = self._without_baseline(state, spectra), row_squares(reference)
        slope = divide_or_zero(np.vecdot(centred, reference), size)
        noise = 1e-14 * np.sqrt(divide_or_zero(row_squares(spectra), size))
        corrected: Floats = divide_rows(centred, slope, noise) + (state["reference"] - reference)
        return corrected
