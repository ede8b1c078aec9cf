"""Reads columns of numbers as laboratories write them: 12.3 %, $1,200, <0.5, n.d., pending."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ..errors import InputError, quote
from ..numerics.arrays import Floats
from .cells import LARGEST_NUMBER, Cell, as_number, fold, is_missing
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
_QUANTITY = re.compile(
    rf"(?P<before>[$€£¥]|(?:USD|EUR|GBP|CHF) )? ?"
    rf"(?P<number>[+−-]?[.,]?[0-9](?:[.,{GROUPING}]?[0-9])*(?:[eE][+-]?[0-9]+)?)"
    r"\s?(?P<after>[^\d\s.,+−-].{0,19})?"
)
_CENSORED = re.compile(
    r"(?:[<>]=?|[≤≥]|less than|below|above)\s*(?:[$€£¥]?[+−-]?[.,]?[0-9].*|lo[dqr]|[mr]?dl|rl)|"
    r"n\.? ?d\.?|b\.?d\.?l\.?|bl?o?q|lo[dq]|not detected|trace|below (?:the )?detection.*",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"[-–—]{1,3}|pending|tb[acd]|missing|n\.? ?[am]\.|not (?:yet )?(?:measured|tested|available)",
    re.IGNORECASE,
)
_PLAIN_TYPES = frozenset({float, type(None)})
_LONGEST_QUANTITY = 60
_MOST_NAMES = 5
"""This few cells such as "2 door" and "4 door" are classes, unless their word is a known unit."""
_MOST_GRADES = 12
_MOST_REMARKS = 3
"""A column of measurements has few different remarks, however often each one is written."""


def is_unit(text: str) -> bool:
    return len(text) <= 20 and _UNIT.fullmatch(text) is not None


def is_censored(cell: Cell) -> bool:
    """Tell whether a cell says only that its value is beyond a limit, as <0.5 and n.d. do."""
    return isinstance(cell, str) and _CENSORED.fullmatch(cell.strip()) is not None


def is_placeholder(cell: Cell) -> bool:
    """Tell whether a cell, if it stands among numbers, means that there is no value yet."""
    return isinstance(cell, str) and _PLACEHOLDER.fullmatch(cell.strip()) is not None


def holds_numbers(cells: Sequence[Cell]) -> bool:
    """Tell whether a column is meant to be numbers, though some of its cells are words."""
    counts = {cell: n for cell, n in Counter(cells).items() if not is_missing(cell)}
    numbers = {cell: value for cell in counts if (value := as_number(cell)) is not None}
    if len(numbers) == len(counts):
        return True
    unit, are_few = unit_of(counts), len(counts) <= _MOST_GRADES
    split = _split_all(counts).items() if unit else ()
    in_unit = {cell for cell, (_, own) in split if _unit_key(own) == _unit_key(unit or "")}
    may_be_grades = are_few and not unit and all(map(float.is_integer, numbers.values()))

    def is_word(cell: Cell) -> bool:
        if is_censored(cell):  # Beside 1, 2 and 3, ">3" is one more grade.
            return may_be_grades and any(map(str.isdigit, str(cell)))
        return cell not in numbers and cell not in in_unit and not is_placeholder(cell)

    words = [count for cell, count in counts.items() if is_word(cell)]
    n_numbers = sum(counts[cell] for cell in (*numbers, *in_unit))
    # Doors of 2, 3, 4 and "5more" are levels, whereas a rare word is a slip.
    are_common = bool(words) and min(words) >= max(3, 0.1 * (n_numbers + sum(words)))
    values_repeat = are_few and 2 * (len(numbers) + len(in_unit)) <= n_numbers
    if not n_numbers or (are_common and (may_be_grades or values_repeat)):
        return False
    has_remarks = not may_be_grades and len(words) <= min(_MOST_REMARKS, len(numbers) // 2)
    return unit is not None or has_remarks or sum(words) <= n_numbers


def unit_of(cells: Iterable[Cell]) -> str | None:
    """Find the unit of a column whose cells are mostly numbers with one, such as "12 kg"."""
    distinct = dict.fromkeys(cells)
    units = Counter(unit for _, unit in _split_all(distinct).values())
    if not units:
        return None
    present = [c for c in distinct if not (is_missing(c) or is_censored(c) or is_placeholder(c))]
    if 2 * (units.total() + sum(as_number(cell) is not None for cell in present)) <= len(present):
        return None
    one_word = units.total() > _MOST_NAMES and len({*map(_unit_key, units)}) == 1
    return units.most_common(1)[0][0] if one_word or all(map(is_unit, units)) else None


def read_numbers(
    table: Table, name: str, unit: str | None = None, remedy: str = "", *, censored: bool = False
) -> Floats:
    """Read a column as numbers, with NaN where a value is missing, and refuse any other cell.

    The cells may carry `unit`. With `censored`, a limit such as <0.5 counts as missing too.
    `remedy` ends the sentence that refuses a word.
    """
    cells = table.columns[name]
    if _PLAIN_TYPES.issuperset(map(type, cells)):
        values = np.array(cells, float)
        if not (np.abs(values) > LARGEST_NUMBER).any():
            return values
    distinct = dict.fromkeys(cells)
    split = _split_all(distinct) if unit else {}
    mark = _decimal_mark(table, name, "\n".join(number for number, _ in split.values()))
    numbers: dict[Cell, float] = {}
    problems: dict[Cell, str] = {}
    for cell in distinct:
        number = as_number(respell(split[cell][0], mark) if cell in split else cell)
        if unit and cell in split and _unit_key(split[cell][1]) != _unit_key(unit):
            problems[cell] = f"is not in {quote(unit)}. Give all the values in one unit{remedy}"
        elif number is not None and abs(number) > LARGEST_NUMBER:
            problems[cell] = f"is beyond ±{LARGEST_NUMBER:g}. Correct it{remedy}"
        elif number is not None:
            numbers[cell] = number
        elif is_missing(cell) or is_placeholder(cell) or (censored and is_censored(cell)):
            numbers[cell] = np.nan
        elif is_censored(cell):
            problems[cell] = (
                "is not a number but a limit. Put a number in its place, such as half the limit, "
                f"or list it in `missing`{remedy}"
            )
        elif unit_of([cell]):
            problems[cell] = "is not a number alone, as the model's were. Remove its unit"
        else:
            problems[cell] = f"is not a number. Correct it, or list it in `missing`{remedy}"
    return table.encode(name, numbers, problems)


def _split_all(cells: Iterable[Cell]) -> dict[Cell, tuple[str, str]]:
    texts = (cell for cell in cells if isinstance(cell, str) and as_number(cell) is None)
    return {cell: parts for cell in texts if (parts := _split(cell))}


def _split(cell: str) -> tuple[str, str] | None:
    """Split a cell into its number and its unit, if it has both."""
    if len(cell) > _LONGEST_QUANTITY:
        return None
    match = _QUANTITY.fullmatch(cell.strip())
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


def _decimal_mark(table: Table, name: str, numbers: str) -> str:
    marks, ambiguous = proven_marks([numbers]), AMBIGUOUS.search(numbers)
    if len(marks) == 1:
        return marks.pop()
    if ambiguous is None or (table.typed and "," not in numbers):
        return "."
    if table.decimal is None or marks:
        ways = " or ".join(str(respell(ambiguous[0], mark)) for mark in OTHER_MARK)
        raise InputError(
            f"Column {quote(name)} holds {quote(ambiguous[0])}, which may mean {ways}. "
            "Set `decimal` to '.' or ','."
        )
    return table.decimal
