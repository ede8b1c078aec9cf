"""Deciding what a named column is, and turning its cells into numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field, StrictBool, StrictInt, model_validator

from ..errors import InputError, quote, quote_some
from ..frozen import Frozen, Notice
from ..numerics.arrays import Floats
from .cells import LARGEST_NUMBER, Cell, as_number, as_text, find_name, fold, is_missing
from .layout import Feature, Kind
from .table import Table

Label = StrictBool | StrictInt | float | str

_MOST_NUMBERED_LEVELS = 12
_MOST_PARTLY_ORDERED_LEVELS = 1000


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


def kind_by_content(cells: Sequence[Cell]) -> Kind:
    return "continuous" if holds_numbers(cells) else "nominal"


def read_numbers(table: Table, name: str, remedy: str = "") -> Floats:
    """A column as numbers, NaN where missing."""
    cells = table.columns[name]
    numbers: dict[Cell, float] = {}
    for cell in dict.fromkeys(cells):
        number = np.nan if is_missing(cell) else as_number(cell)
        if number is None or abs(number) > LARGEST_NUMBER:
            problem = "is not a number" if number is None else f"is beyond ±{LARGEST_NUMBER:g}"
            raise InputError(
                f"Column {quote(name)}, {table.place(cells.index(cell))}: {quote(cell)} "
                f"{problem}. Correct it{remedy}."
            )
        numbers[cell] = number
    return np.array([numbers[cell] for cell in cells])


def describe_column(table: Table, name: str, options: ColumnOptions) -> Feature:
    cells = table.columns[name]
    kind = options.kind
    if kind is None:
        by_content = kind_by_content(cells)
        kind = "ordinal" if options.levels else "nominal" if options.differences else by_content
    if kind == "continuous":
        return Feature(name=name, kind=kind, weight=options.weight)
    seen = sorted({as_text(cell) for cell in set(cells) if not is_missing(cell)})
    if kind == "ordinal":
        levels = list(map(as_text, options.levels)) if options.levels else _by_value(name, seen)
        return Feature(name=name, kind=kind, levels=tuple(levels), weight=options.weight)
    differences = _name_pairs(name, options, seen)
    return Feature(
        name=name, kind=kind, levels=tuple(seen), differences=differences, weight=options.weight
    )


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
        return read_numbers(table, name, ', leave it empty, or fit with the kind "nominal"')
    cells = table.columns[name]
    step = 1 / max(1, len(feature.levels) - 1) if feature.kind == "ordinal" else 1.0
    codes: dict[Cell, float] = {}
    for cell in dict.fromkeys(cells):
        index = np.nan if is_missing(cell) else levels.find(cell)
        if index is None and feature.kind == "ordinal":
            raise InputError(
                f"Column {quote(name)}, {table.place(cells.index(cell))}: {quote(cell)} is not "
                f"one of its levels. Use one of {quote_some(feature.levels)}."
            )
        codes[cell] = len(feature.levels) if index is None else index * step
    return np.array([codes[cell] for cell in cells], float)


def decode_column(feature: Feature, values: Floats) -> list[Cell]:
    if feature.kind == "continuous":
        return [None if np.isnan(value) else value for value in values.tolist()]
    scale = len(feature.levels) - 1 if feature.kind == "ordinal" else 1
    return [None if np.isnan(code) else feature.levels[round(code * scale)] for code in values]
