from typing import ClassVar, Literal

import numpy as np

from ...data.layout import Axis
from ...numerics.arrays import Arrays, Floats, divide_or_zero, row_squares
from .step import Step, divide_rows


class MultiplicativeScatterCorrection(Step):
    """Removes each spectrum's offset and slope against the mean training spectrum."""

    kind: Literal["msc"] = "msc"
    learns: ClassVar[bool] = True
    removes_intensity: ClassVar[bool] = True

    def fit(self, spectra: Floats, axis: Axis) -> Arrays:
        return {"reference": spectra.mean(axis=0, dtype=float)}

    def apply(self, state: Arrays, spectra: Floats, axis: Axis) -> Floats:
        level = state["reference"].mean()
        reference = state["reference"] - level
        centred = spectra - spectra.mean(axis=1, keepdims=True)
        size = row_squares(reference)
        slope = divide_or_zero(np.vecdot(centred, reference), size)
        noise = 1e-14 * np.sqrt(divide_or_zero(row_squares(spectra), size))
        corrected: Floats = divide_rows(centred, slope, noise) + level
        return corrected
