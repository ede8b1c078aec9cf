"""Samples as they arrived, before a model gives their columns a meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..errors import InputError, quote, quote_some
from ..frozen import Notice
from ..numerics.arrays import Floats
from .cells import Cell, find_name


@dataclass(frozen=True)
class Spectra:
    """Consecutive samples that share an axis."""

    values: Floats
    """(samples, channels), float32 or float64, in the order sent. The engine checks finiteness."""
    axis: Floats | None = None
    """(channels,) in the order sent; None where the source has no axis."""


@dataclass(frozen=True)
class Table:
    n_rows: int
    columns: dict[str, list[Cell]] = field(default_factory=dict)
    """Named values, `n_rows` each. Numbers in text cells are spelled with a decimal point."""
    spectra: tuple[Spectra, ...] = ()
    """In row order; covers every row, or is empty."""
    names: Sequence[str] | None = None
    """Ids for samples with no id column, made from file names."""
    places: Sequence[str] | None = None
    """Where each row stands, for messages: "line 7 of 'cars.csv'"."""
    typed: bool = True
    """False where the source is text, so that "1" may be the number 1."""
    format: str = "json"
    warnings: tuple[Notice, ...] = ()

    def place(self, row: int) -> str:
        if self.places is not None:
            return self.places[row]
        return f"sample {row}" if self.names is None else f"sample {quote(self.names[row])}"

    def require(self, wanted: str, option: str) -> str:
        """The column that an option names."""
        name = find_name(wanted, self.columns)
        if name is None:
            raise InputError(
                f"`{option}` names the column {quote(wanted)}, which is absent. "
                f"The named columns are: {quote_some(self.columns, 30)}."
            )
        return name
