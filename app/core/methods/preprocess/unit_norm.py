from typing import ClassVar, Literal

import numpy as np

from ...data.layout import Axis
from ...numerics.arrays import Arrays, Floats, row_squares
from .step import Step, divide_rows


class UnitNorm(Step):
    """Scales each spectrum to Euclidean length 1."""

    kind: Literal["unit_norm"] = "unit_norm"
    removes_intensity: ClassVar[bool] = True

    def apply(self, state: Arrays, spectra: Floats, axis: Axis) -> Floats:
        return divide_rows(spectra, np.sqrt(row_squares(spectra)))
