"""What one cell of a table means: missing, a number or a level; and how names match."""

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


class _Verbatim(str):
    """A text such as NA that `missing` says is a value."""

    __slots__ = ()


def fold(name: str) -> str:
    """The spelling in which names and levels match loosely."""
    return name.strip().casefold()


def is_missing(cell: Cell) -> bool:
    # Letter case matters: Na is sodium.
    return cell is None or (
        isinstance(cell, str) and cell.strip() in _MISSING and not isinstance(cell, _Verbatim)
    )


def mark_missing(cells: Sequence[Cell], texts: Iterable[str]) -> list[Cell]:
    """The cells with just these texts, and empty ones, meaning no value. -999 is also -999.0."""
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
    """The number that a cell holds or spells with a decimal point; None for anything else."""
    if isinstance(cell, str):
        return float(cell) if _NUMBER.fullmatch(cell.strip()) else None
    return None if cell is None or isinstance(cell, bool) else float(cell)


def as_text(cell: Cell) -> str:
    """A cell as an id or a level, so that 2, 2.0 and "2" are one."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _LARGEST_EXACT_INTEGER:
        return str(int(cell))
    return "" if cell is None else str(cell)


def as_typed(cell: Cell) -> Cell:
    """A text file's cell as JSON would carry it. Codes such as 007 stay text."""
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
    """The name that equals `wanted`, or else the one that does ignoring case and outer spaces."""
    known = list(names)
    if wanted in known:
        return wanted
    matches = [name for name in known if fold(name) == fold(wanted)]
    if len(matches) > 1:
        raise InputError(
            f"{quote(wanted)} could mean any of {quote_some(matches)}. Spell it exactly."
        )
    return matches[0] if matches else None
