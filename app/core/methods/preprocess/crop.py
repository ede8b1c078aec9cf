from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ...data.layout import Axis
from ...errors import InputError
from ...numerics.arrays import Arrays, Flags, Floats
from .step import Step


class Crop(Step):
    """Keeps the channels in some ranges of the axis."""

    kind: Literal["crop"] = "crop"
    ranges: Annotated[list[tuple[float, float]], Field(min_length=1, max_length=100)]
    """[[from, to], ...] in axis units, ends included, in either order."""

    def _kept(self, axis: Axis) -> Flags:
        kept: Flags = np.any([within(axis, *ends) for ends in self.ranges], axis=0)
        return kept

    def fit(self, spectra: Floats, axis: Axis) -> Arrays:
        return {"kept": self._kept(axis)}

    def apply(self, state: Arrays, spectra: Floats, axis: Axis) -> Floats:
        return spectra.compress(state["kept"], axis=1)

    def output_axis(self, axis: Axis) -> Axis:
        return axis.take(self._kept(axis))

    def needs(self, axis: Axis, wanted: Flags) -> Flags:
        needed = self._kept(axis)
        needed[needed.nonzero()[0]] = wanted
        return needed


def within(axis: Axis, start: float, end: float) -> Flags:
    """The channels in a range, of which there must be some."""
    positions = axis.positions
    inside: Flags = (positions >= min(start, end)) & (positions <= max(start, end))
    if not inside.any():
        raise InputError(
            f"No channel lies between {start:g} and {end:g}. Give a range within the axis, "
            f"{positions[0]:.7g} to {positions[-1]:.7g}."
        )
    return inside
