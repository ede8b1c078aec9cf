"""A table holds samples as they arrived, before a model gives their columns a meaning."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import field, replace
from functools import partial
from itertools import compress, islice
from typing import TypeVar, overload

import numpy as np

from ..errors import InputError, quote, quote_some
from ..frozen import Frozen, Notice, read_only
from ..numerics.arrays import Flags, Floats, Integers
from .cells import Cell, find_name
from .layout import Kind
from .units import UNSTATED, Units

Result = TypeVar("Result")


class Skipped(Frozen):
    """A file or row that `skip_bad` left out."""

    source: str
    """The file's name, or where the row stands."""
    detail: str


@read_only
class SkippedRow:
    """Where a skipped row stood among those sent, and what it may be named by."""

    reason: Skipped
    number: int
    name: str | None
    cells: Mapping[str, Cell] = field(default_factory=dict)


class Join(Frozen):
    """How a sheet of references was joined to the samples."""

    source: str
    """The name of the file that holds the sheet."""
    column: str
    """The sheet's column that names the samples."""
    matches: dict[str, int]
    """Each of its columns, with the number of samples that it names."""
    unmatched_samples: list[str]
    unmatched_rows: list[str]


class BadRowsError(InputError):
    """Rows that cannot be used, each with its reason. The message is the first reason."""

    reasons: Mapping[int, str]
    """The reason for each row, by its number as it was sent."""


class LazyTexts(Sequence[str]):
    """Texts that are made when asked for, so that a million of them cost nothing."""

    def __init__(self, length: int, make: Callable[[int], str]) -> None:
        self._rows = range(length)
        self._make = make

    def __len__(self) -> int:
        return len(self._rows)

    def __reduce__(self) -> tuple[type[list[str]], tuple[list[str]]]:
        """Make all the texts when they are sent to another process."""
        return list, (self[:],)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self._make(row) for row in self._rows[index]]
        return self._make(self._rows[index])


@read_only
class Spectra:
    """Consecutive samples that share an axis."""

    values: Floats
    """The shape is (samples, channels), as sent. An image keeps its own type of number, so that it
    need not be copied. The engine checks finiteness."""
    axis: Floats | None = None
    """The position of each channel in the order sent, or None if the source has no axis."""
    units: Units = UNSTATED
    headings: tuple[str, ...] = ()
    """The channels' names where they have a prefix (wl1), as a model may know them by those."""

    def take_channels(self, kept: Flags) -> "Spectra":
        axis = None if self.axis is None else self.axis[kept]
        headings = tuple(compress(self.headings, kept))
        return replace(self, values=self.values.compress(kept, -1), axis=axis, headings=headings)


@read_only
class Table:
    n_rows: int
    columns: dict[str, list[Cell]] = field(default_factory=dict)
    """Named values, `n_rows` each. Numbers in text cells are spelled with a decimal point."""
    spectra: tuple[Spectra, ...] = ()
    """The blocks of spectra, in the order of the rows. They cover every row, or there are none."""
    names: Sequence[str] | None = None
    """Ids for samples with no id column, made from file names."""
    places: Sequence[str] | None = None
    """Where each row stands, for messages: "line 7 of 'cars.csv'"."""
    typed: bool = True
    """It is false where the source is text, so that "1" may be the number 1."""
    format: str = "json"
    warnings: tuple[Notice, ...] = ()
    paths: Sequence[str] | None = None
    """The file that each row came from."""
    spellings: Sequence[tuple[str, ...]] | None = None
    """The other ways in which a sheet may name each row, such as by its file's full name."""
    substances: Sequence[str] | None = None
    """What each row is, going by the name of its file, folder or column."""
    specimens: Sequence[str] | None = None
    """The row of `references` that each row was joined to. Rows that share one are replicates."""
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    """The kinds of column that the file declares."""
    decimal: str | None = None
    """The file's decimal mark, if it is known; cells such as "1,250 kg" still hold it."""
    missing: tuple[str, ...] | None = None
    """The texts that were taken to mean no value. None stands for the default list."""
    day_first: bool | None = None
    """Whether 01/02/2024 is in February, where a column leaves that open."""
    shape: tuple[int, int] | None = None
    """An image's lines and pixels a line. Its pixels are the rows as sent, line by line."""
    join: Join | None = None
    sheets: Mapping[str, "Table"] = field(default_factory=dict)
    """The tables that a zip holds beside its spectra, by file name, until they are joined."""
    faults: Mapping[int, str] = field(default_factory=dict)
    """Rows of one file that could not be read, and why, until `skip_bad` leaves them out."""
    ambiguity: str | None = None
    """Why the named columns may hold a spectrum. Only a model that knows them takes the table."""
    skip_bad: bool = False
    skipped: tuple[Skipped, ...] = ()
    skipped_rows: tuple[SkippedRow, ...] = ()
    """Those of `skipped` that were samples, and not a part of a reference sheet."""
    sent: tuple[Integers, int] | None = None
    """Each row's number as it was sent, and how many were sent, if any rows were left out."""

    @property
    def row_numbers(self) -> Integers:
        return np.arange(self.n_rows) if self.sent is None else self.sent[0]

    @property
    def n_sent(self) -> int:
        return self.n_rows if self.sent is None else self.sent[1]

    def place(self, row: int) -> str:
        if self.places is not None:
            return self.places[row]
        if self.names is not None:
            return f"sample {quote(self.names[row])}"
        return f"sample {row if self.sent is None else self.sent[0][row]}"

    def warn(self, code: str, detail: str) -> "Table":
        return replace(self, warnings=(*self.warnings, Notice(code=code, detail=detail)))

    def require(self, wanted: str, option: str) -> str:
        """Find the column that an option names, or refuse the option."""
        name = find_name(wanted, self.columns)
        if name is None:
            raise InputError(
                f"`{option}` names the column {quote(wanted)}, which is absent. "
                f"The named columns are: {quote_some(self.columns, 30)}."
            )
        return name

    def take(self, rows: Integers) -> "Table":
        """Take some rows, in ascending order. They keep their ids, and no spectrum is copied."""
        kept = rows.tolist()
        return replace(
            self,
            n_rows=len(rows),
            columns={name: [cells[row] for row in kept] for name, cells in self.columns.items()},
            spectra=tuple(_take_spectra(self.spectra, rows)),
            names=_take_texts(self.names, rows),
            places=_take_texts(self.places, rows),
            paths=_take_texts(self.paths, rows),
            spellings=self.spellings and [self.spellings[row] for row in kept],
            substances=_take_texts(self.substances, rows),
            specimens=_take_texts(self.specimens, rows),
            sent=(rows if self.sent is None else self.sent[0][rows], self.n_sent),
        )

    def refuse(self, reasons: Iterable[tuple[int, str]]) -> None:
        """Raise if any row has a reason. Only under `skip_bad` are all the reasons gathered."""
        if found := dict(islice(reasons, None if self.skip_bad else 1)):
            error = BadRowsError(found[min(found)])
            numbers = self.row_numbers
            error.reasons = {int(numbers[row]): reason for row, reason in found.items()}
            raise error

    def encode(
        self, name: str, codes: Mapping[Cell, float], problems: Mapping[Cell, str]
    ) -> Floats:
        """Give the code of each cell in a column, and refuse any cell that has a problem."""
        cells = self.columns[name]
        if problems:
            self.refuse(
                (row, f"Column {quote(name)}, {self.place(row)}: {quote(cell)} {problems[cell]}.")
                for row, cell in enumerate(cells)
                if cell in problems
            )
        return np.array([codes[cell] for cell in cells], float)

    def skip(self, reasons: Mapping[int, str]) -> "Table":
        """Leave these rows out under `skip_bad`, and otherwise refuse them."""
        if not reasons:
            return self
        if not self.skip_bad or len(reasons) == self.n_rows:
            self.refuse(sorted(reasons.items()))
        rows = sorted(reasons)
        skipped = [
            SkippedRow(
                Skipped(source=self._source(row), detail=reasons[row]),
                number,
                self.names[row] if self.names else None,
                {name: cells[row] for name, cells in self.columns.items()},
            )
            for row, number in zip(rows, self.row_numbers[rows].tolist(), strict=True)
        ]
        rest = self.take(np.delete(np.arange(self.n_rows), rows))
        return replace(rest, faults={}).noting_skipped(skipped)

    def noting_skipped(self, rows: Sequence[SkippedRow]) -> "Table":
        """Note that these rows were sent, and have been left out."""
        skipped = *self.skipped, *(row.reason for row in rows)
        return replace(self, skipped=skipped, skipped_rows=(*self.skipped_rows, *rows))

    def attempt(self, work: Callable[["Table"], Result]) -> tuple["Table", Result]:
        """Run `work`. Under `skip_bad`, it is run again without the rows that it refuses."""
        table = self
        while True:
            try:
                return table, work(table)
            except BadRowsError as error:
                if not table.skip_bad:
                    raise
                rows = np.searchsorted(table.row_numbers, list(error.reasons)).tolist()
                table = table.skip(dict(zip(rows, error.reasons.values(), strict=True)))

    def _source(self, row: int) -> str:
        if self.paths is None:
            return self.place(row)
        path, beside = self.paths[row], {row - 1, row + 1}
        alone = all(self.paths[other] != path for other in beside if 0 <= other < self.n_rows)
        return path if path and alone else self.place(row)


def _take_texts(texts: Sequence[str] | None, rows: Integers) -> LazyTexts | None:
    return None if texts is None else LazyTexts(len(rows), partial(_text_at, texts, rows))


def _text_at(texts: Sequence[str], rows: Integers, index: int) -> str:
    return texts[int(rows[index])]


def _take_spectra(blocks: Sequence[Spectra], rows: Integers) -> Iterator[Spectra]:
    """Yield a view of each run of consecutive rows."""
    if not blocks or not len(rows):
        return
    ends = np.cumsum([len(block.values) for block in blocks])
    owners = np.searchsorted(ends, rows, side="right")
    starts = np.flatnonzero((np.diff(rows, prepend=-2) != 1) | (np.diff(owners, prepend=-1) != 0))
    for start, count in zip(starts, np.diff(starts, append=len(rows)), strict=True):
        block = blocks[owners[start]]
        first = rows[start] - ends[owners[start]] + len(block.values)
        yield replace(block, values=block.values[first : first + count])
