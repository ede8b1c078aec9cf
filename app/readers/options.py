"""The files and options that a caller hands to the readers."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from ..core.data.cells import fold
from ..core.data.references import LabelOptions
from ..core.data.units import UNSTATED, AxisUnit, Signal, Units
from ..core.frozen import Frozen


@dataclass(frozen=True)
class Upload:
    name: str
    """The file's name, which may include folders. A raw request body has an empty one."""
    content: bytes


class ReadOptions(Frozen):
    """How files are read."""

    encoding: str | None = None
    """The encoding of text files, such as cp1252 or utf-16. Default: UTF-8."""
    sheet: str | int | None = None
    """A workbook's sheet, by name or by number from 1. Default: the first visible one with data."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, for numbers such as 18.457 or 1,234 that can be read in two ways."""
    layout: Literal["auto", "rows", "columns"] = "auto"
    """`rows`: one sample a row. `columns`: one spectrum a column, beside an axis column."""
    spectrum_prefix: str | None = None
    """The word in the headings that hold the spectrum, as `band` for band740, where a file has
    several such runs. `none` keeps them all as named columns."""
    axis_unit: AxisUnit | None = None
    """The unit of the axis, for files that do not state it. `cm-1` is an absolute wavenumber."""
    signal: Signal | None = None
    """What the values measure, for files that do not state it."""
    missing: Annotated[list[str | float], Field(max_length=100)] | None = None
    """The cell texts that mean no value, in place of NA, N/A, NaN, null and the like."""
    day_first: bool | None = None
    """Whether 01/02/2024 is the first of February, for a column whose dates leave that open."""
    skip_bad: bool = False
    """Go on without files and rows that cannot be read, and list them in `skipped`."""
    join: str | None = None
    """The column of `references` that names the samples. Default: `id`'s, else the one that
    matches."""

    @property
    def units(self) -> Units:
        return Units(self.axis_unit, self.signal) if self.axis_unit or self.signal else UNSTATED


def named_targets(options: ReadOptions) -> set[str]:
    """Give the folded names of the columns that a request calls its targets, if it has any."""
    target = options.target if isinstance(options, LabelOptions) else None
    return set(map(fold, [target] if isinstance(target, str) else target or []))
