"""Deciding what a named column is, and turning its cells into numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field, StrictBool, StrictInt, model_validator

from ..errors import InputError, quote, quote_some
from ..frozen import Frozen, Notice
from ..numerics.arrays import Floats
from .amounts import unit_of
from .cells import LARGEST_NUMBER, Cell, as_number, as_text, find_name, fold, is_missing
from .dates import as_days, day_order, holds_dates, spell_date
from .layout import Feature, Kind
from .table import Table

Label = StrictBool | StrictInt | float | str

_MOST_NUMBERED_LEVELS = 12
_MOST_PARTLY_ORDERED_LEVELS = 1000
_PLAIN_NUMBERS = frozenset({float, type(None)})
_FEW_LEVELS = 5
_CODE = re.compile("[A-Z]{2,5}")
_OR_NOMINAL = ', leave it empty, or fit with the kind "nominal"'


class ColumnOptions(Frozen):
    kind: Kind | None = None
    """Default: by content."""
    levels: Annotated[list[Label], Field(min_length=1, max_length=1000)] | None = None
    """The levels of an ordinal column, in order."""
    differences: Annotated[
        list[tuple[Label, Label, Annotated[float, Field(ge=0, le=1e6)]]], Field(max_length=10_000)
    ] = []
    """A partial order on a nominal column: [[a, b, difference], ...]. Other pairs differ by 1."""
    weight: Annotated[float, Field(ge=0, le=1e12)] | None = None
    """Multiplies the column's squared difference."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.levels and (self.differences or self.kind not in (None, "ordinal")):
            raise ValueError("`levels` is for ordinal columns only")
        if self.differences and self.kind not in (None, "nominal"):
            raise ValueError("`differences` is for nominal columns only")
        if self.levels and len(set(map(as_text, self.levels))) < len(self.levels):
            raise ValueError("`levels` names a level twice")
        return self


def holds_numbers(cells: Sequence[Cell]) -> bool:
    """Whether a column is meant to be numbers, even if it has a few stray words."""
    counts = Counter(cells)
    present = {cell: count for cell, count in counts.items() if not is_missing(cell)}
    words = [count for cell, count in present.items() if as_number(cell) is None]
    total = sum(present.values())
    if 2 * sum(words) > total:
        return False
    # Doors of 2, 3, 4 and "5more" are levels: few values, and each word is a common one.
    few_values = len(present) <= _MOST_NUMBERED_LEVELS
    return not (words and few_values and min(words) >= max(3, 0.1 * total))


def kind_by_content(table: Table, name: str) -> Kind:
    cells = table.columns[name]
    if name in table.kinds:
        return table.kinds[name]
    return "continuous" if holds_numbers(cells) else "date" if holds_dates(cells) else "nominal"


def _encode_cells(
    table: Table, name: str, codes: Mapping[Cell, float], problems: Mapping[Cell, str]
) -> Floats:
    """Each row's code. The rows of a cell that has a problem are refused."""
    cells = table.columns[name]
    if problems:
        table.refuse(
            (row, f"Column {quote(name)}, {table.place(row)}: {quote(cell)} {problems[cell]}.")
            for row, cell in enumerate(cells)
            if cell in problems
        )
    return np.array([codes[cell] for cell in cells], float)


def read_numbers(
    table: Table, name: str, remedy: str = "", respelled: Mapping[Cell, Cell] | None = None
) -> Floats:
    """A column as numbers, NaN where missing. Cells in `respelled` are read as it has them."""
    if _PLAIN_NUMBERS.issuperset(map(type, cells := table.columns[name])):
        values = np.array(cells, float)
        if not (np.abs(values) > LARGEST_NUMBER).any():
            return values
    numbers: dict[Cell, float] = {}
    problems: dict[Cell, str] = {}
    for cell in dict.fromkeys(cells):
        plain = respelled.get(cell, cell) if respelled else cell
        number = np.nan if is_missing(plain) else as_number(plain)
        if number is None or abs(number) > LARGEST_NUMBER:
            problem = "is not a number" if number is None else f"is beyond ±{LARGEST_NUMBER:g}"
            problems[cell] = f"{problem}. Correct it{remedy}"
        else:
            numbers[cell] = number
    return _encode_cells(table, name, numbers, problems)


def _read_dates(table: Table, name: str) -> Floats:
    cells = dict.fromkeys(table.columns[name])
    proven, doubtful = day_order(cells)
    day_first = table.day_first if proven is None else proven
    if day_first is None and doubtful:
        raise InputError(
            f"Column {quote(name)} holds dates such as {quote(doubtful)}, which may start with "
            "the day or the month. Set `day_first` to true or false, or write them as 2024-01-31."
        )
    days = {cell: np.nan if is_missing(cell) else as_days(cell, bool(day_first)) for cell in cells}
    problem = f"is not a date like the others, or like 2024-01-31. Correct it{_OR_NOMINAL}"
    known = {cell: number for cell, number in days.items() if number is not None}
    return _encode_cells(table, name, known, dict.fromkeys(days.keys() - known.keys(), problem))


def describe_column(table: Table, name: str, options: ColumnOptions) -> Feature:
    cells = table.columns[name]
    implied: Kind | None = (
        "ordinal" if options.levels else "nominal" if options.differences else None
    )
    kind = options.kind or implied or kind_by_content(table, name)
    if kind in ("continuous", "date"):
        return Feature(name=name, kind=kind, weight=options.weight)
    seen = sorted({as_text(cell) for cell in set(cells) if not is_missing(cell)})
    if kind == "ordinal":
        levels = list(map(as_text, options.levels)) if options.levels else _by_value(name, seen)
        return Feature(name=name, kind=kind, levels=tuple(levels), weight=options.weight)
    differences = _name_pairs(name, options, seen)
    return Feature(
        name=name, kind=kind, levels=tuple(seen), differences=differences, weight=options.weight
    )


def doubts_about_text(table: Table, name: str) -> list[Notice]:
    """For a column that was taken as nominal by its content."""
    distinct = dict.fromkeys(table.columns[name])
    present = [as_text(cell) for cell in distinct if not is_missing(cell)]
    if len(present) > _FEW_LEVELS and unit_of(distinct):
        detail = (
            f"Column {quote(name)} has a unit in its cells, as in {quote(present[0])}, so it is "
            "text, unless it is the target. For numbers, move the unit to the header."
        )
        return [Notice(code="units_in_cells", detail=detail)]
    if "NA" in distinct and table.missing is None and all(map(_CODE.fullmatch, present)):
        detail = (
            f"In column {quote(name)}, 'NA' counts as no value. If it is a code like "
            f'{quote_some(present, 2)}, set `missing` to [""].'
        )
        return [Notice(code="missing_guessed", detail=detail)] if present else []
    return []


def _by_value(name: str, levels: list[str]) -> list[str]:
    if any(as_number(level) is None for level in levels):
        raise InputError(
            f"The ordinal column {quote(name)} needs `levels`, in order. "
            f"It holds {quote_some(levels)}."
        )
    return sorted(levels, key=float)


def _name_pairs(
    name: str, options: ColumnOptions, levels: list[str]
) -> tuple[tuple[str, str, float], ...]:
    """The listed pairs in the data's own spelling. Levels that only they name join `levels`."""

    def known(label: Label) -> str:
        if len(levels) > _MOST_PARTLY_ORDERED_LEVELS:
            raise InputError(
                f"Column {quote(name)} has more than {_MOST_PARTLY_ORDERED_LEVELS} levels, "
                "the most for which `differences` can be given."
            )
        level = find_name(as_text(label), levels)
        if level is None:
            levels.append(level := as_text(label))
        return level

    pairs: dict[tuple[str, ...], float] = {}
    for first, second, difference in options.differences:
        pair = tuple(sorted((known(first), known(second))))
        expected = 0 if pair[0] == pair[1] else pairs.setdefault(pair, difference)
        if difference != expected:
            raise InputError(
                f"Column {quote(name)}: {quote(first)} and {quote(second)} cannot differ by "
                f"both {expected:g} and {difference:g}. Correct `differences`."
            )
    return tuple((first, second, difference) for (first, second), difference in pairs.items())


class Levels:
    """Finds a cell's level: exactly, else ignoring case, else as the same number."""

    def __init__(self, levels: Iterable[str]) -> None:
        self._exact = {level: index for index, level in enumerate(levels)}
        self._loose: dict[str | float, list[str]] = {}
        for level in self._exact:
            self._loose.setdefault(self._loose_key(level), []).append(level)

    @staticmethod
    def _loose_key(text: str) -> str | float:
        number = as_number(text)
        return fold(text) if number is None else number

    def find(self, cell: Cell) -> int | None:
        text = as_text(cell)
        if text in self._exact:
            return self._exact[text]
        matches = self._loose.get(self._loose_key(text), [])
        if len(matches) > 1:
            raise InputError(
                f"{quote(text)} could mean any of {quote_some(matches)}. Spell it exactly."
            )
        return self._exact[matches[0]] if matches else None

    def warnings(self, name: str) -> list[Notice]:
        alike = [level for group in self._loose.values() if len(group) > 1 for level in group]
        detail = (
            f"Column {quote(name)} has levels that differ only in spelling: {quote_some(alike)}. "
            "They are kept apart; respell them if they mean the same."
        )
        return [Notice(code="similar_levels", detail=detail)] if alike else []


def encode_column(table: Table, name: str, feature: Feature, levels: Levels) -> Floats:
    """The column `name` as `feature` holds it. An unseen nominal level is one past the last."""
    if feature.kind == "continuous":
        return read_numbers(table, name, _OR_NOMINAL)
    if feature.kind == "date":
        return _read_dates(table, name)
    step = 1 / max(1, len(feature.levels) - 1) if feature.kind == "ordinal" else 1.0
    codes: dict[Cell, float] = {}
    problems: dict[Cell, str] = {}
    for cell in dict.fromkeys(table.columns[name]):
        index = np.nan if is_missing(cell) else levels.find(cell)
        if index is None and feature.kind == "ordinal":
            problems[cell] = f"is not one of its levels. Use one of {quote_some(feature.levels)}"
        codes[cell] = len(feature.levels) if index is None else index * step
    return _encode_cells(table, name, codes, problems)


def decode_column(feature: Feature, values: Floats) -> list[Cell]:
    if feature.is_amount:
        spell = spell_date if feature.kind == "date" else float
        return [None if np.isnan(value) else spell(value) for value in values.tolist()]
    scale = len(feature.levels) - 1 if feature.kind == "ordinal" else 1
    return [None if np.isnan(code) else feature.levels[round(code * scale)] for code in values]
