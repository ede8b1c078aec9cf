"""What a spectrum's axis and values measure, and the conversions that physics allows."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

AxisUnit: TypeAlias = Literal["nm", "um", "cm-1", "raman_shift"]
Signal: TypeAlias = Literal["absorbance", "transmittance", "reflectance", "intensity"]


@dataclass(frozen=True)
class Units:
    """None stands for not stated."""

    axis_unit: AxisUnit | None = None
    signal: Signal | None = None
    full_scale: float | None = None
    """The transmittance or reflectance that stands for all the light: 1, or 100 for per cent."""


UNSTATED = Units()
