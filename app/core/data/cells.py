"""Tells what a cell of a table means (no value, a number or a level), and how names match."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from ..errors import InputError, quote, quote_some

Cell: TypeAlias = str | bool | int | float | None

LARGEST_NUMBER = 1e50
"""Products of squares stay finite below this."""

_MISSING = frozenset({"", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL"})
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_LEADING_ZERO = re.compile(r"[+-]?0[0-9]")
_LARGEST_EXACT_INTEGER = 2**53
_ZERO_WIDTH = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


class _Verbatim(str):
    """A text such as NA that counts as a value, because the option `missing` leaves it out."""

    __slots__ = ()


def fold(name: str) -> str:
    """Give the spelling in which names and levels match loosely, in any case and spacing."""
    return " ".join(tidy(name).casefold().split())


def tidy(text: str) -> str:
    """Strip a text, and make each line break or no-break space in it a plain space."""
    if text.isprintable():
        return text.strip()
    return " ".join(text.translate(_ZERO_WIDTH).split())


def is_missing(cell: Cell) -> bool:
    # Letter case matters: Na is sodium.
    return cell is None or (
        isinstance(cell, str) and cell.strip() in _MISSING and not isinstance(cell, _Verbatim)
    )


def mark_missing(cells: Sequence[Cell], texts: Iterable[str]) -> list[Cell]:
    """Make only these texts, and empty cells, mean no value. The text -999 covers -999.0."""
    listed = {"", *map(str.strip, texts)}
    numbers = {as_number(text) for text in listed} - {None}
    changed: dict[Cell, Cell] = {}
    for cell in set(cells):
        if as_text(cell) in listed or as_number(cell) in numbers:
            changed[cell] = None
        elif is_missing(cell):
            changed[cell] = _Verbatim(as_text(cell))
    return [changed.get(cell, cell) for cell in cells]


def as_number(cell: Cell) -> float | None:
    """Give the number that a cell holds, or spells with a decimal point, and otherwise None."""
    if isinstance(cell, str):
        return float(cell) if _NUMBER.fullmatch(cell.strip()) else None
    return None if cell is None or isinstance(cell, bool) else float(cell)


def as_text(cell: Cell) -> str:
    """Spell a cell as an id or a level, so that 2, 2.0 and "2" are the same."""
    if isinstance(cell, str):
        return tidy(cell)
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _LARGEST_EXACT_INTEGER:
        return str(int(cell))
    return "" if cell is None else str(cell)


def as_typed(cell: Cell) -> Cell:
    """Give a text file's cell the type that it would have in JSON. Codes such as 007 stay text."""
    if is_missing(cell):
        return None
    if not isinstance(cell, str):
        return cell
    text, number = cell.strip(), as_number(cell)
    if number is None or _LEADING_ZERO.match(text) or abs(number) > LARGEST_NUMBER:
        return text
    if not text.lstrip("+-").isdigit():
        return number
    return int(text) if abs(number) < _LARGEST_EXACT_INTEGER else text


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """Find the name that equals `wanted`, exactly or else in any letter case and spacing."""
    known = list(names)
    if wanted in known:
        return wanted
    matches = [name for name in known if fold(name) == fold(wanted)]
    if len(matches) > 1:
        raise InputError(
            f"{quote(wanted)} could mean any of {quote_some(matches)}. Spell it exactly."
        )
    return matches[0] if matches else None
