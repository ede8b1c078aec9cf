from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ...data.layout import Axis
from ...errors import InputError
from ...numerics.arrays import Arrays, Flags, Floats
from .step import Step

_FEWEST_CHANNELS = 10


class Baseline(Step):
    """Subtracts a slowly varying background, such as fluorescence, estimated by pybaselines."""

    kind: Literal["baseline"] = "baseline"
    method: Literal["asls", "modpoly"] = "asls"
    """Asymmetric least squares (Eilers and Boelens), or a polynomial under the peaks."""
    smoothness: Annotated[float, Field(ge=1, le=1e10)] = 1e6
    """For asls: larger gives a stiffer baseline."""
    asymmetry: Annotated[float, Field(ge=1e-4, le=0.5)] = 0.01
    """For asls: the weight of points above the baseline."""
    order: Annotated[int, Field(ge=0, le=8)] = 5
    """For modpoly: the order of the polynomial."""

    def cost(self, n_rows: int, width: int) -> float:
        return n_rows * (3e-4 + 4e-7 * width)

    def fit(self, spectra: Floats, axis: Axis) -> Arrays:
        if min(run.stop - run.start for run in axis.runs) < _FEWEST_CHANNELS:
            raise InputError(f"`baseline` needs at least {_FEWEST_CHANNELS} channels in a row.")
        return {}

    def apply(self, state: Arrays, spectra: Floats, axis: Axis) -> Floats:
        from pybaselines import Baseline as Fitter

        result = np.array(spectra, float)
        for run in axis.runs:
            positions = axis.positions[run]
            # asls counts in channels, so it is run on an even grid.
            grid = np.linspace(positions[0], positions[-1], len(positions))
            fitter = Fitter(grid)
            for spectrum in result[:, run]:
                if not 0 < np.ptp(spectrum) < np.inf:
                    spectrum -= spectrum[0]
                    continue
                even = np.interp(grid, positions, spectrum)
                if self.method == "asls":
                    baseline, _ = fitter.asls(even, lam=self.smoothness, p=self.asymmetry)
                else:
                    baseline, _ = fitter.modpoly(even, poly_order=self.order)
                spectrum -= np.interp(positions, grid, baseline)
        return result

    def needs(self, axis: Axis, wanted: Flags) -> Flags:
        needed = np.zeros(len(axis), bool)
        for run in axis.runs:
            needed[run] = wanted[run].any()
        return needed
