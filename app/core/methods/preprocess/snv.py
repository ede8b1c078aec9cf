from typing import ClassVar, Literal

import numpy as np

from ...data.layout import Axis
from ...numerics.arrays import Arrays, Floats
from .step import Step, divide_rows


class StandardNormalVariate(Step):
    """Gives each spectrum mean 0 and standard deviation 1 (Barnes, Dhanoa and Lister)."""

    kind: Literal["snv"] = "snv"
    removes_intensity: ClassVar[bool] = True

    def apply(self, state: Arrays, spectra: Floats, axis: Axis) -> Floats:
        mean = spectra.mean(axis=1)
        return divide_rows(spectra - mean[:, None], spectra.std(axis=1), 1e-14 * np.abs(mean))
