"""Finds the decimal mark that a file uses, and turns its cells into numbers."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from ...core.data.cells import fold, is_missing
from ...core.data.numerals import AMBIGUOUS, GROUPING, OTHER_MARK, proven_marks, respell
from ...core.data.quantities import is_censored, is_placeholder
from ...core.errors import InputError, quote
from ...core.frozen import Notice
from ...core.numerics.arrays import Floats, blocks
from ..source import Source

_CELLS_AT_ONCE = 4096
_CELLS_EXAMINED = 200
_PER_CENT = re.compile(r"(?m)(?<=[0-9])[^\S\n]?%$")
_NOT_PLAIN = re.compile(rf"[,−０-９{GROUPING}]")


def rough_number(cell: str) -> float | None:
    """Read a cell, taking a lone mark as decimal. That is good enough to tell a file's layout."""
    if cell.replace(".", "", 1).isdecimal():  # The usual case, and several times quicker.
        return float(cell)
    plain = respell(cell, "," if "," in cell else ".")
    return None if plain is None else float(plain)


def rough_value(cell: str) -> float | None:
    """Do the same as `rough_number` for a value of a spectrum, which may be in per cent."""
    return rough_number(cell[:-1].rstrip() if cell.endswith("%") else cell)


def join_cells(cells: Sequence[str]) -> str:
    """Join cells, one to a line, which takes little memory and can be searched in one pass."""
    text = "\n".join(cells)
    if text.count("\n") >= len(cells):
        return "\n".join(cell.replace("\n", "\\n") for cell in cells)
    return text


def holds_numbers(source: Source, name: str, cells: list[str]) -> bool:
    """Tell whether a column's decimal marks need reading. A remark counts once, however often."""
    absent = source.options.missing or ()
    present = (cell for cell in dict.fromkeys(cells) if not is_missing(cell) and cell not in absent)
    values = (cell for cell in present if not is_censored(cell) and not is_placeholder(cell))
    examined = list(islice(values, _CELLS_EXAMINED))
    n_numbers = sum(rough_number(cell) is not None for cell in examined)
    return fold(name) != "id" and 2 * n_numbers >= len(examined)


class Notation:
    """Settles cells such as 18.457 from the option, their own column, or the rest of the file."""

    def __init__(
        self, source: Source, texts: Sequence[str], decimal: str | None, *, commas_separate: bool
    ) -> None:
        """Take all the file's numeric cells as `texts`, in groups made by `join_cells`."""
        self._source = source
        self._texts = texts
        self._decimal = decimal
        self._commas_separate = commas_separate
        self.notices: list[Notice] = []

    @cached_property
    def _file_marks(self) -> set[str]:
        return proven_marks(self._texts)

    def column(self, cells: list[str], text: str, place: Callable[[int], str]) -> list[str]:
        """Spell a column's numbers with a decimal point, and leave its other cells alone."""
        mark = self._mark([text], lambda _, row: place(row), may_guess=False)
        if mark == "." and not _NOT_PLAIN.search(text):
            return cells
        plain = {cell: respell(cell, mark) or cell for cell in set(cells)}
        return [plain[cell] for cell in cells]

    def named(self, name: str, cells: list[str], place: Callable[[int], str]) -> list[str]:
        """Spell the numbers of a column as `column` does, if it holds numbers."""
        numeric = holds_numbers(self._source, name, cells)
        return self.column(cells, join_cells(cells), place) if numeric else cells

    @property
    def file_mark(self) -> str | None:
        """The decimal mark of the whole file, where that is plain."""
        if self._decimal is None and len(self._file_marks) == 1:
            return next(iter(self._file_marks))
        return self._decimal or ("." if self._commas_separate and not self._file_marks else None)

    def matrix(self, texts: Sequence[str], place: Callable[[int, int], str]) -> Floats:
        """Read rows of channels as numbers, with NaN for any other cell."""
        texts = [_PER_CENT.sub("", text) if "%" in text else text for text in texts]
        mark = self._mark(texts, place, may_guess=True)
        values = np.empty((len(texts), texts[0].count("\n") + 1))
        for block in blocks(*values.shape, _CELLS_AT_ONCE):
            text = "\n".join(texts[block])
            if not _parse_quickly(text, mark, values[block]):
                cells = text.split("\n")
                numbers = {cell: float(respell(cell, mark) or "nan") for cell in set(cells)}
                values[block].flat[:] = [numbers[cell] for cell in cells]
                values[block][np.isinf(values[block])] = np.nan
        return values

    def not_a_number(self, cell: str, place: str) -> InputError:
        found = f"holds {quote(cell)}" if cell else "is empty"
        return self._source.refuse(f"{place} {found}, but a spectrum needs a number there.")

    def _mark(
        self, texts: Sequence[str], place: Callable[[int, int], str], *, may_guess: bool
    ) -> str:
        own = proven_marks(texts)
        if len(own) == 1 and self._decimal in (None, *own):
            return own.pop()
        matches = ((index, AMBIGUOUS.search(text)) for index, text in enumerate(texts))
        index, match = next((pair for pair in matches if pair[1]), (0, None))
        if match is None:
            return "."
        cell = match[0]
        where = f"{place(index, texts[index].count(chr(10), 0, match.start()))} holds {quote(cell)}"
        if self._decimal is not None:
            if own == {OTHER_MARK[self._decimal]}:
                raise self._source.refuse(
                    f"{where}, among numbers whose decimal mark is not the "
                    f"{quote(self._decimal)} that `decimal` names. Leave the option out."
                )
            return self._decimal
        if len(self._file_marks) == 1:
            return next(iter(self._file_marks))
        used = {mark for mark in OTHER_MARK if any(mark in text for text in texts)}
        if not self._file_marks and used == {"."} and self._commas_separate:
            return "."
        ambiguity = f"{where}, which may mean {respell(cell, '.')} or {respell(cell, ',')}."
        if not may_guess or self._file_marks or len(used) > 1:
            raise self._source.refuse(f"{ambiguity} Set `decimal` to '.' or ','.")
        # Instruments often write three decimals, and do not group thousands.
        detail = (
            f"In {self._source.label}, {ambiguity} The mark was taken as decimal; "
            "if it groups thousands, set `decimal` to the other one."
        )
        self.notices.append(Notice(code="decimal_guessed", detail=detail))
        return used.pop()


def _parse_quickly(text: str, mark: str, rows: Floats) -> bool:
    """Fill `rows` if numpy can read every cell as it stands, which is the usual case."""
    if "_" in text or OTHER_MARK[mark] in text:
        return False
    try:
        rows[:] = np.array(text.replace(mark, ".").split("\n"), np.float64).reshape(rows.shape)
    except ValueError:
        return False
    return bool(np.isfinite(rows).all())
