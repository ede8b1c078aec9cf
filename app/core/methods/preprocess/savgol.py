from math import perm
from typing import Annotated, Literal, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field, model_validator

from ...data.layout import Axis
from ...errors import InputError
from ...numerics.arrays import Arrays, Flags, Floats, Integers, blocks
from .step import Step


class SavitzkyGolay(Step):
    """Smooths or differentiates by a polynomial fitted round each channel (Savitzky and Golay).

    The fit uses the true positions, so uneven axes are right, and never spans a cropped gap.
    """

    kind: Literal["savgol"] = "savgol"
    window: Annotated[int, Field(ge=3, le=501)] = 11
    """In channels; odd."""
    order: Annotated[int, Field(ge=0, le=6)] = 2
    derivative: Annotated[int, Field(ge=0, le=4)] = 0
    """Per axis unit."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.window % 2 == 0:
            raise ValueError(f"`window` must be odd; try {self.window + 1}")
        if not self.derivative <= self.order < self.window:
            raise ValueError("`order` must be at least `derivative` and less than `window`")
        return self

    def _windows(self, axis: Axis) -> Integers:
        """(channels, window): the channels that each one is computed from."""
        shortest = min(run.stop - run.start for run in axis.runs)
        if shortest < self.window:
            raise InputError(
                f"The savgol window of {self.window} is wider than a stretch of {shortest} "
                "channels. Use a smaller `window`."
            )
        starts = [
            np.clip(
                np.arange(run.start, run.stop) - self.window // 2, run.start, run.stop - self.window
            )
            for run in axis.runs
        ]
        windows: Integers = np.concatenate(starts)[:, None] + np.arange(self.window)
        return windows

    def fit(self, spectra: Floats, axis: Axis) -> Arrays:
        windows = self._windows(axis)
        parts = [
            self._coefficients(axis.positions[windows[part]], axis.positions[part])
            for part in blocks(len(axis), self.window * (self.order + 1))
        ]
        return {"coefficients": np.concatenate(parts)}

    def _coefficients(self, windows: Floats, positions: Floats) -> Floats:
        # Each window is scaled to [-1, 1], which keeps the least-squares problem well posed.
        middle, half = (windows[:, -1] + windows[:, 0]) / 2, (windows[:, -1] - windows[:, 0]) / 2
        scaled = (windows - middle[:, None]) / half[:, None]
        basis = np.polynomial.polynomial.polyvander(scaled, self.order)
        powers = np.arange(self.order + 1)
        factors = np.array([perm(power, self.derivative) for power in powers])
        at = ((positions - middle) / half)[:, None] ** np.maximum(powers - self.derivative, 0)
        solved = np.linalg.solve(basis.mT @ basis, (factors * at)[..., None])
        coefficients: Floats = (basis @ solved)[..., 0] / half[:, None] ** self.derivative
        return coefficients

    def apply(self, state: Arrays, spectra: Floats, axis: Axis) -> Floats:
        result, half = np.empty(spectra.shape), self.window // 2
        for run in axis.runs:
            windows = sliding_window_view(spectra[:, run], self.window, axis=1)
            coefficients, out = state["coefficients"][run], result[:, run]
            out[:, :half] = np.vecdot(windows[:, :1], coefficients[:half])
            out[:, half:-half] = np.vecdot(windows, coefficients[half:-half])
            out[:, -half:] = np.vecdot(windows[:, -1:], coefficients[-half:])
        return result

    def needs(self, axis: Axis, wanted: Flags) -> Flags:
        needed = np.zeros(len(axis), bool)
        needed[self._windows(axis)[wanted]] = True
        return needed
