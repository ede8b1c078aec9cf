"""What a caller hands to the readers."""

from dataclasses import dataclass
from typing import Literal

from ..core.frozen import Frozen


@dataclass(frozen=True)
class Upload:
    name: str
    """The file's name, which may include folders; empty for a raw request body."""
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
