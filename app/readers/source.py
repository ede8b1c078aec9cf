"""A source is one file being read. It checks each access to its bytes, and names it in errors."""

import codecs
import io
import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..core.data.cells import as_text
from ..core.data.form import with_missing, with_units
from ..core.data.table import Spectra, Table
from ..core.errors import InputError, quote
from ..core.frozen import Notice
from ..core.limits import Limits
from ..core.numerics.arrays import Floats
from .options import ReadOptions

_NOT_FOR_FILES = ("idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape", "utf-7")
_UNDECODED = re.compile("[\ud800-\udfff]")


@dataclass
class Budget:
    """Keeps the totals of a request, so that many small files cannot add up past a limit."""

    limits: Limits
    n_files: int = 0
    n_unpacked: int = 0

    def add_files(self, count: int, label: str) -> None:
        self.n_files += count
        self.limits.check("max_files", self.n_files, f"The number of files, with {label},")

    def add_unpacked(self, n_bytes: int, label: str) -> None:
        what = f"{label} and the files before it" if self.n_files > 1 else label
        self.n_unpacked += n_bytes
        self.limits.check_unpacked(self.n_unpacked, what)


class BadRows(dict[int, str]):
    """Holds the reason why each bad row cannot be read. Without `skip_bad`, the first is raised."""

    def __init__(self, skip_bad: bool) -> None:
        self._skip_bad = skip_bad

    def add(self, row: int, error: InputError) -> None:
        if not self._skip_bad:
            raise error
        self.setdefault(row, str(error))


@dataclass(frozen=True)
class Source:
    name: str
    content: bytes
    options: ReadOptions
    budget: Budget
    archive: "Source | None" = None

    @property
    def limits(self) -> Limits:
        return self.budget.limits

    @property
    def label(self) -> str:
        """The file as messages name it. A long path loses its start, not the file's name."""
        shown = self.name if len(self.name) <= 100 else "…" + self.name[-99:]
        label = quote(shown, 100) if shown else "the file sent"
        return f"{label} in {self.archive.label}" if self.archive else label

    def refuse(self, reason: str) -> InputError:
        return InputError(f"Cannot read {self.label}: {reason}")

    def damaged(self, reason: str) -> InputError:
        return self.refuse(f"it is cut short or damaged ({reason}). Copy or export it again.")

    def taken(self, what: str) -> Notice:
        """Say which part of a file was read, where another might be expected."""
        return Notice(code="signal_taken", detail=f"From {self.label}, {what} was taken.")

    def lines(self) -> Iterator[str]:
        """Yield the file's lines of text. Bytes that do not decode are kept as surrogates.

        An instrument's notes may thus be in any encoding. `require_text` checks what is kept.
        """
        try:
            yield from io.TextIOWrapper(io.BytesIO(self.content), self._codec, "surrogateescape")
        except UnicodeError as error:
            raise self._not_text() from error

    def require_text(self, table: Table) -> Table:
        """Refuse a table whose names or cells hold bytes that `lines` could not decode."""
        headings = (block.headings for block in table.spectra)
        texts = chain([table.columns, table.names or ()], headings, table.columns.values())
        for cells in () if self.content.isascii() else texts:
            if _UNDECODED.search("".join(cell for cell in cells if isinstance(cell, str))):
                raise self._not_text()
        return table

    @property
    def _codec(self) -> str:
        wanted = self.options.encoding or "utf-8"
        try:
            name = codecs.lookup(wanted).name
            if name not in _NOT_FOR_FILES and "a".encode(name):
                return "utf-8-sig" if name == "utf-8" else name
        except (LookupError, ValueError):
            pass
        raise self.refuse(
            f"`encoding` is {quote(wanted)}, which is not a known text encoding. "
            "Use a name such as utf-8, cp1252 or utf-16."
        )

    def _not_text(self) -> InputError:
        return self.refuse(
            f"it is not {quote(self.options.encoding or 'UTF-8')} text. If it is a table, save it "
            "as UTF-8, or name its `encoding`, such as cp1252 or utf-16."
        )

    def require(self, offset: int, n_bytes: int, what: str) -> None:
        if offset < 0 or n_bytes < 0 or offset + n_bytes > len(self.content):
            raise self.damaged(f"the file does not hold all of {what}")

    def fields(self, layout: str, offset: int, what: str) -> tuple[Any, ...]:
        self.require(offset, struct.calcsize(layout), what)
        return struct.unpack_from(layout, self.content, offset)

    def array(self, dtype: DTypeLike, count: int, offset: int, what: str) -> NDArray[Any]:
        self.require(offset, count * np.dtype(dtype).itemsize, what)
        return np.frombuffer(self.content, dtype, count, offset)

    def check_shape(self, n_samples: int, n_channels: int) -> None:
        if n_samples < 1 or n_channels < 1:
            raise self.refuse("it holds no spectrum.")
        self.limits.check("max_samples", n_samples, f"The number of samples in {self.label}")
        self.limits.check("max_channels", n_channels, f"The number of channels in {self.label}")

    def check_columns(self, n_columns: int) -> None:
        self.limits.check("max_columns", n_columns, f"The number of columns in {self.label}")

    def even_axis(self, first: float, last: float, n_channels: int) -> Floats:
        if not np.isfinite(last - first):
            raise self.damaged("the ends of its axis are not numbers")
        return np.linspace(first, last, n_channels)


def as_floats(values: NDArray[Any]) -> Floats:
    """Convert values to native float32 or float64, and copy them only if it must."""
    narrow = values.dtype.kind == "f" and values.dtype.itemsize <= 4
    floats: Floats = np.require(values, np.float32 if narrow else np.float64, "A")
    return floats


def spectra_table(
    format: str,
    blocks: Sequence[Spectra],
    headings: Sequence[str] = (),
    warnings: Sequence[Notice] = (),
) -> Table:
    """Make the table of an instrument's file. With no `headings`, the file names the spectra."""
    return Table(
        n_rows=sum(len(block.values) for block in blocks),
        spectra=tuple(blocks),
        names=headings,
        format=format,
        warnings=tuple(warnings),
    )


def image_table(source: Source, format: str, image: Spectra) -> Table:
    """Make the table of an image of shape (lines, pixels a line, channels), without a copy."""
    cube = image.values
    n_lines, width, n_channels = cube.shape
    source.check_shape(n_lines * width, n_channels)
    # Lines that do not follow each other in memory cannot be one view.
    is_flat = cube.strides[0] == width * cube.strides[1] or 1 in (n_lines, width)
    parts = [cube.reshape(-1, n_channels)] if is_flat else list(cube)
    blocks = tuple(replace(image, values=part) for part in parts)
    return Table(n_lines * width, spectra=blocks, format=format, shape=(n_lines, width))


def apply_options(table: Table, options: ReadOptions) -> Table:
    """Apply the options that hold for every format, and leave out or refuse the bad rows."""
    table = with_units(table, options.units)
    if options.skip_bad or options.day_first is not None:
        table = replace(table, skip_bad=options.skip_bad, day_first=options.day_first)
    if options.missing is not None:
        table = with_missing(table, tuple(map(as_text, options.missing)))
    return table.skip(table.faults)
