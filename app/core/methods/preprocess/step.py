from abc import abstractmethod
from typing import ClassVar

import numpy as np

from ...data.layout import Axis
from ...numerics.arrays import Arrays, Flags, Floats
from ..method import Method


class Step(Method):
    """Changes spectra of shape (samples, channels), on an ascending axis."""

    learns: ClassVar[bool] = False
    """Whether `fit` looks at the spectra. If not, all folds can share the step's output."""
    removes_intensity: ClassVar[bool] = False

    def fit(self, spectra: Floats, axis: Axis) -> Arrays:
        return {}

    @abstractmethod
    def apply(self, state: Arrays, spectra: Floats, axis: Axis) -> Floats:
        """The changed spectra. A row for which the step is undefined becomes NaN."""

    def output_axis(self, axis: Axis) -> Axis:
        return axis

    def needs(self, axis: Axis, wanted: Flags) -> Flags:
        """The channels of `axis` that the `wanted` output channels depend on."""
        return np.ones(len(axis), bool)


def divide_rows(rows: Floats, divisors: Floats, noise: Floats | float = 0.0) -> Floats:
    """Each row over its divisor; NaN where that is no larger than rounding `noise`."""
    return rows / np.where(np.abs(divisors) > noise, divisors, np.nan)[:, None]
