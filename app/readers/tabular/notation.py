"""Numbers as people write them: decimal commas, thousands separators and the minus sign."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from ...core.errors import quote
from ...core.frozen import Notice
from ...core.numerics.arrays import Floats, blocks
from ..source import Source

_CELLS_AT_ONCE = 4096
_GROUPING = " \u00a0\u202f\u2009'’"
_OTHER = {".": ",", ",": "."}
_TWO_WAYS = r"[+−-]?[1-9][0-9]{0,2}[.,][0-9]{3}"


def _number_pattern(mark: str) -> str:
    whole = rf"[1-9][0-9]{{0,2}}(?:[{_OTHER[mark]}{_GROUPING}][0-9]{{3}})+|[0-9]+"
    return rf"[+−-]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+−-]?[0-9]+)?"


_NUMBER = {mark: re.compile(_number_pattern(mark)) for mark in _OTHER}
_TO_PLAIN = {mark: str.maketrans(f"{mark}−", ".-", _OTHER[mark] + _GROUPING) for mark in _OTHER}
# These search many cells at once, joined one to a line.
_AMBIGUOUS = re.compile(rf"(?m)^{_TWO_WAYS}$")
_EVIDENCE = {
    mark: re.compile(rf"(?m)^(?=[^.,\n]*[.,])(?!{_TWO_WAYS}$){_number_pattern(mark)}$")
    for mark in _OTHER
}
_GROUPED_BY_POINTS = re.compile(r"\.[0-9]{3}\.")
_NOT_PLAIN = re.compile(rf"[,−０-９{_GROUPING}]")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．－", "0123456789.-")


def respell(cell: str, mark: str = ".") -> str | None:
    """A number's plain spelling, or None. `mark` is the decimal mark if either could be."""
    if not cell.isascii():
        cell = cell.translate(_FULL_WIDTH)
    for candidate in (mark, _OTHER[mark]):
        if _NUMBER[candidate].fullmatch(cell):
            return cell.translate(_TO_PLAIN[candidate])
    return None


def rough_number(cell: str) -> float | None:
    """A cell's value, taking a lone mark as decimal: good enough to tell a file's layout."""
    if cell.replace(".", "", 1).isdecimal():  # The usual case, and several times quicker.
        return float(cell)
    plain = respell(cell, "," if "," in cell else ".")
    return None if plain is None else float(plain)


def join_cells(cells: Sequence[str]) -> str:
    """Cells one to a line: compact, and searchable in one pass."""
    text = "\n".join(cells)
    if text.count("\n") >= len(cells):
        return "\n".join(cell.replace("\n", "\\n") for cell in cells)
    return text


def _marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some cell proves, by being a number in only one notation."""
    found: set[str] = set()
    for text in texts:
        if "." not in found and _EVIDENCE["."].search(text):
            found.add(".")
        possible = "," not in found and ("," in text or _GROUPED_BY_POINTS.search(text))
        if possible and _EVIDENCE[","].search(text):
            found.add(",")
    return found


class Notation:
    """Settles cells such as 18.457 from the option, their own column, or the rest of the file."""

    def __init__(
        self, source: Source, texts: Sequence[str], decimal: str | None, *, commas_separate: bool
    ) -> None:
        """`texts` are all the file's numeric cells, in groups made by `join_cells`."""
        self._source = source
        self._texts = texts
        self._decimal = decimal
        self._commas_separate = commas_separate
        self.notices: list[Notice] = []

    @cached_property
    def _file_marks(self) -> set[str]:
        return _marks(self._texts)

    def column(self, cells: list[str], text: str, place: Callable[[int], str]) -> list[str]:
        """A column with its numbers spelled plainly, and its other cells as they were."""
        mark = self._mark([text], lambda _, row: place(row), may_guess=False)
        if mark == "." and not _NOT_PLAIN.search(text):
            return cells
        plain = {cell: respell(cell, mark) or cell for cell in set(cells)}
        return [plain[cell] for cell in cells]

    def matrix(self, texts: Sequence[str], place: Callable[[int, int], str]) -> Floats:
        """Rows of channels as numbers. Any other cell is an error."""
        mark = self._mark(texts, place, may_guess=True)
        values = np.empty((len(texts), texts[0].count("\n") + 1))
        for block in blocks(*values.shape, _CELLS_AT_ONCE):
            text = "\n".join(texts[block])
            if _parse_quickly(text, mark, values[block]):
                continue
            for index, cell in enumerate(text.split("\n"), block.start * values.shape[1]):
                row, column = divmod(index, values.shape[1])
                number = float(respell(cell, mark) or "nan")
                if not math.isfinite(number):
                    found = f"holds {quote(cell)}" if cell else "is empty"
                    raise self._source.refuse(
                        f"{place(row, column)} {found}, but a spectrum needs a number there."
                    )
                values[row, column] = number
        return values

    def _mark(
        self, texts: Sequence[str], place: Callable[[int, int], str], *, may_guess: bool
    ) -> str:
        own = _marks(texts)
        if len(own) == 1 and self._decimal in (None, *own):
            return own.pop()
        matches = ((index, _AMBIGUOUS.search(text)) for index, text in enumerate(texts))
        index, match = next((pair for pair in matches if pair[1]), (0, None))
        if match is None:
            return "."
        cell = match[0]
        where = f"{place(index, texts[index].count(chr(10), 0, match.start()))} holds {quote(cell)}"
        if self._decimal is not None:
            if own == {_OTHER[self._decimal]}:
                raise self._source.refuse(
                    f"{where}, among numbers whose decimal mark is not the "
                    f"{quote(self._decimal)} that `decimal` names. Leave the option out."
                )
            return self._decimal
        if len(self._file_marks) == 1:
            return next(iter(self._file_marks))
        used = {mark for mark in _OTHER if any(mark in text for text in texts)}
        if not self._file_marks and used == {"."} and self._commas_separate:
            return "."
        doubt = f"{where}, which may mean {respell(cell, '.')} or {respell(cell, ',')}."
        if not may_guess or self._file_marks or len(used) > 1:
            raise self._source.refuse(f"{doubt} Set `decimal` to '.' or ','.")
        # Instruments often write three decimals, and do not group thousands.
        detail = (
            f"In {self._source.label}, {doubt} The mark was taken as decimal; "
            "if it groups thousands, set `decimal` to the other one."
        )
        self.notices.append(Notice(code="decimal_guessed", detail=detail))
        return used.pop()


def _parse_quickly(text: str, mark: str, rows: Floats) -> bool:
    """Fills `rows` if numpy can read every cell as it stands, which is the usual case."""
    if "_" in text or _OTHER[mark] in text:
        return False
    try:
        rows[:] = np.array(text.replace(mark, ".").split("\n"), np.float64).reshape(rows.shape)
    except ValueError:
        return False
    return bool(np.isfinite(rows).all())
