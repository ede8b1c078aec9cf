"""Reference values as laboratories report them: 12.3 %, $1,200, <0.5, n.d."""

import re
from collections import Counter
from collections.abc import Iterable

from ..errors import InputError, quote
from .cells import Cell, as_number, fold, is_missing
from .numerals import AMBIGUOUS, GROUPING, OTHER_MARK, proven_marks, respell
from .table import Table

_SIMPLE_UNIT = (
    r"(?:[kcdmuµμnp]?(?:g|l|m|mol|s|pa|j|w|v|a|hz|eq|cal|bar|wh)|ppm|ppb|ppt|wt|vol|w/w|v/v|t|"
    r"°? ?(?:c|f|brix|bx)|°|k|h|min|d|days?|years?|lbs?|oz|mi|miles|mph|hp|rpm|ha|cp|cst|iu|cfu|"
    r"au|a\.u\.|counts?|cts|usd|eur|gbp|chf|[$€£¥%‰])(?:\^?-?[1-3]|[²³])?"
)
_UNIT = re.compile(
    rf"(?:1/)?{_SIMPLE_UNIT}"
    rf"(?:[ ./·]{{0,3}}(?<=[ ./·])(?:100 ?)?{_SIMPLE_UNIT}|\.? ?%){{0,2}}",
    re.IGNORECASE,
)
_AMOUNT = re.compile(
    rf"(?P<before>[$€£¥]|(?:USD|EUR|GBP|CHF) )? ?"
    rf"(?P<number>[+−-]?[.,]?[0-9](?:[.,{GROUPING}]?[0-9])*(?:[eE][+-]?[0-9]+)?)"
    r"\s?(?P<after>[^\d\s.,+−-].{0,19})?"
)
_CENSORED = re.compile(
    r"(?:[<>]=?|[≤≥]|less than|below|above)\s*(?:[$€£¥]?[+−-]?[.,]?[0-9].*|lo[dqr]|[mr]?dl|rl)|"
    r"n\.? ?d\.?|b\.?d\.?l\.?|bl?o?q|lo[dq]|not detected|trace|below (?:the )?detection.*",
    re.IGNORECASE,
)
_LONGEST_AMOUNT = 60
_MOST_NAMES = 5
"""So few cells such as "2 door" and "4 door" are classes, unless their word is a known unit."""


def is_unit(text: str) -> bool:
    return len(text) <= 20 and _UNIT.fullmatch(text) is not None


def is_censored(cell: Cell) -> bool:
    """Whether a cell says only that the value is beyond a limit."""
    return isinstance(cell, str) and _CENSORED.fullmatch(cell.strip()) is not None


def _texts(cells: Iterable[Cell]) -> list[str]:
    return [cell for cell in cells if isinstance(cell, str) and as_number(cell) is None]


def _split(cell: str) -> tuple[str, str] | None:
    """The number and the unit of a cell that has both."""
    if len(cell) > _LONGEST_AMOUNT:
        return None
    match = _AMOUNT.fullmatch(cell.strip())
    if match is None or respell(match["number"]) is None:
        return None
    before, after = (match["before"] or "").strip(), match["after"] or ""
    # A letter or word stuck to a number is more often a code: 3A, 5more.
    spaced = match.end("number") < match.start("after")
    if not (spaced or not after or (is_unit(after) and not (len(after) == 1 and after.isupper()))):
        return None
    return (match["number"], before + after) if before or after else None


def _unit_key(unit: str) -> str:
    return fold(unit).replace(" ", "")


def unit_of(cells: Iterable[Cell]) -> str | None:
    """The unit of a column that is mostly numbers with one, not names that start with a number."""
    distinct = dict.fromkeys(cells)
    units = Counter(parts[1] for parts in map(_split, _texts(distinct)) if parts)
    if not units:
        return None
    present = [cell for cell in distinct if not is_missing(cell) and not is_censored(cell)]
    if 2 * (units.total() + sum(as_number(cell) is not None for cell in present)) <= len(present):
        return None
    one_word = units.total() > _MOST_NAMES and len({*map(_unit_key, units)}) == 1
    return units.most_common(1)[0][0] if one_word or all(map(is_unit, units)) else None


def read_amounts(table: Table, name: str, known_unit: str | None) -> dict[Cell, Cell]:
    """The number in each cell that has a unit, and None for each limit. Two units are refused."""
    cells = table.columns[name]
    split = {cell: parts for cell in _texts(dict.fromkeys(cells)) if (parts := _split(cell))}
    censored: dict[Cell, Cell] = dict.fromkeys(filter(is_censored, _texts(set(cells))))
    if not split or (unit := known_unit or unit_of(cells)) is None:
        return censored
    if others := {cell for cell, (_, own) in split.items() if _unit_key(own) != _unit_key(unit)}:
        table.refuse(
            (
                row,
                f"Column {quote(name)} is in {quote(unit)}, but {table.place(row)} holds "
                f"{quote(cell)}. Give all its values in one unit.",
            )
            for row, cell in enumerate(cells)
            if cell in others
        )
    mark = _decimal_mark(table, name, "\n".join(number for number, _ in split.values()))
    return censored | {cell: respell(number, mark) for cell, (number, _) in split.items()}


def _decimal_mark(table: Table, name: str, numbers: str) -> str:
    marks, doubtful = proven_marks([numbers]), AMBIGUOUS.search(numbers)
    if len(marks) == 1:
        return marks.pop()
    if doubtful is None or (table.typed and "," not in numbers):
        return "."
    if table.decimal is None or marks:
        ways = " or ".join(str(respell(doubtful[0], mark)) for mark in OTHER_MARK)
        raise InputError(
            f"Column {quote(name)} holds {quote(doubtful[0])}, which may mean {ways}. "
            "Set `decimal` to '.' or ','."
        )
    return table.decimal
