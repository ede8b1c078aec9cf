"""Deciding what a named column is, and turning its cells into numbers."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field, StrictBool, StrictInt, model_validator

from ..errors import InputError, quote, quote_some
from ..frozen import Frozen, Notice
from ..numerics.arrays import Floats
from .cells import Cell, as_number, as_text, find_name, fold, is_missing
from .dates import as_days, day_order, holds_dates, spell_date
from .layout import Feature, Kind
from .quantities import holds_numbers, read_numbers, unit_of
from .table import Table

Label = StrictBool | StrictInt | float | str

MOST_LEVELS = 1000
"""The most levels that `levels` may list, or a column with `differences` may have."""

_CODE = re.compile("[A-Z]{2,5}")
_OR_NOMINAL = ', leave it empty, or fit with the kind "nominal"'


class ColumnOptions(Frozen):
    kind: Kind | None = None
    """Default: by content."""
    levels: Annotated[list[Label], Field(min_length=1, max_length=MOST_LEVELS)] | None = None
    """The levels of an ordinal column, in order. With the kind `nominal`, or for a target, they
    are spellings that stay apart though they differ only in letter case."""
    differences: Annotated[
        list[tuple[Label, Label, Annotated[float, Field(ge=0, le=1e6)]]], Field(max_length=10_000)
    ] = []
    """A partial order on a nominal column: [[a, b, difference], ...]. Other pairs differ by 1."""
    weight: Annotated[float, Field(ge=0, le=1e12)] | None = None
    """Multiplies the column's squared difference."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        ordinal = self.kind in (None, "ordinal") and not self.differences
        if self.levels and not (ordinal or self.kind == "nominal"):
            raise ValueError("`levels` is for ordinal columns, or with the kind `nominal`")
        if self.differences and self.kind not in (None, "nominal"):
            raise ValueError("`differences` is for nominal columns only")
        if self.levels and len(set(map(as_text, self.levels))) < len(self.levels):
            raise ValueError("`levels` names a level twice")
        return self

    @property
    def stated_kind(self) -> Kind | None:
        """The kind that is given, or that the other settings imply."""
        return self.kind or ("ordinal" if self.levels else "nominal" if self.differences else None)


def kind_by_content(table: Table, name: str) -> Kind:
    cells = table.columns[name]
    if name in table.kinds:
        return table.kinds[name]
    return "continuous" if holds_numbers(cells) else "date" if holds_dates(cells) else "nominal"


def _read_dates(table: Table, name: str) -> Floats:
    cells = dict.fromkeys(table.columns[name])
    proven, ambiguous = day_order(cells)
    day_first = table.day_first if proven is None else proven
    if day_first is None and ambiguous:
        raise InputError(
            f"Column {quote(name)} holds dates such as {quote(ambiguous)}, which may start with "
            "the day or the month. Set `day_first` to true or false, or write them as 2024-01-31."
        )
    days = {cell: np.nan if is_missing(cell) else as_days(cell, bool(day_first)) for cell in cells}
    problem = f"is not a date like the others, or like 2024-01-31. Correct it{_OR_NOMINAL}"
    known = {cell: number for cell, number in days.items() if number is not None}
    return table.encode(name, known, dict.fromkeys(days.keys() - known.keys(), problem))


def kind_of(table: Table, name: str, options: ColumnOptions) -> Kind:
    """Return the kind that the options state or imply, or else that of the column's content."""
    return options.stated_kind or kind_by_content(table, name)


def merge_letter_cases(table: Table, name: str, options: ColumnOptions) -> Table:
    """Give levels that differ only in letter case their commonest spelling, with a warning.

    Spellings that the options list stay as they are.
    """
    listed = [*(options.levels or ()), *(one for pair in options.differences for one in pair[:2])]
    declared, counts = set(map(as_text, listed)), Counter(table.columns[name])
    spellings: dict[str, list[str]] = {}
    for cell in counts:
        if isinstance(cell, str) and not is_missing(cell):
            spellings.setdefault(fold(cell), []).append(cell)
    respelled: dict[Cell, str] = {}
    for alike in (one for one in spellings.values() if len(one) > 1):
        usual = min(alike, key=lambda one: (as_text(one) not in declared, -counts[one], one))
        respelled |= {
            one: usual for one in alike if as_text(one) not in {as_text(usual), *declared}
        }
    if not respelled:
        return table
    cases = [f"{quote(one)} as {quote(usual)}" for one, usual in respelled.items()]
    detail = (
        f"Column {quote(name)} has levels that differ only in letter case, so it reads "
        f"{', '.join(cases[:5])}{' and more' * (len(cases) > 5)}. To keep them apart, give it "
        'the kind "nominal" in `columns`, and list them as its `levels`.'
    )
    cells = [respelled.get(cell, cell) for cell in table.columns[name]]
    return replace(table, columns=table.columns | {name: cells}).warn("similar_levels", detail)


def describe_column(table: Table, name: str, options: ColumnOptions) -> Feature:
    cells, kind = table.columns[name], kind_of(table, name, options)
    if kind in ("continuous", "date"):
        unit = unit_of(cells) if kind == "continuous" else None
        return Feature(name=name, kind=kind, weight=options.weight, unit=unit)
    seen = sorted({as_text(cell) for cell in set(cells) if not is_missing(cell)})
    if kind == "ordinal":
        levels = list(map(as_text, options.levels)) if options.levels else _by_value(name, seen)
        if table.skip_bad:
            _refuse_omitted_levels(name, cells, levels)
        return Feature(name=name, kind=kind, levels=tuple(levels), weight=options.weight)
    differences = _name_pairs(name, options, seen)
    return Feature(
        name=name, kind=kind, levels=tuple(seen), differences=differences, weight=options.weight
    )


def _refuse_omitted_levels(name: str, cells: list[Cell], levels: list[str]) -> None:
    """A value in one row may be a slip, to be skipped. One in several is a fault of the order."""
    order = Levels(levels)
    repeated = (cell for cell, n in Counter(cells).items() if n > 1 and not is_missing(cell))
    if omitted := [as_text(cell) for cell in repeated if order.find(cell) is None]:
        raise InputError(
            f"Column {quote(name)} holds {quote_some(omitted)}, which its `levels` left out. "
            "List every level, or correct those cells."
        )


def missing_code_warnings(table: Table, name: str) -> list[Notice]:
    """Warn where NA was read as no value in a column of codes, of which it may be one."""
    distinct = dict.fromkeys(table.columns[name])
    present = [as_text(cell) for cell in distinct if not is_missing(cell)]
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
    """Return the listed pairs in the data's own spelling, and add new names to `levels`."""

    def known(label: Label) -> str:
        if len(levels) > MOST_LEVELS:
            raise InputError(
                f"Column {quote(name)} has more than {MOST_LEVELS} levels, "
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

    @property
    def lookalikes(self) -> list[str]:
        """The levels that differ from another only in letter case or in how a number is written."""
        return [level for group in self._loose.values() if len(group) > 1 for level in group]

    def warnings(self, name: str) -> list[Notice]:
        numbers = [level for level in self.lookalikes if as_number(level) is not None]
        detail = (
            f"Column {quote(name)} has levels that are the same number: {quote_some(numbers)}. "
            "They are kept apart, as codes; respell them if they mean the same."
        )
        return [Notice(code="similar_levels", detail=detail)] if numbers else []


def encode_column(table: Table, name: str, feature: Feature, levels: Levels) -> Floats:
    """Encode the column `name` as `feature`. An unseen nominal level is one past the last."""
    if feature.kind == "continuous":
        return read_numbers(table, name, feature.unit, ', or fit with the kind "nominal"')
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
    return table.encode(name, codes, problems)


def decode_column(feature: Feature, values: Floats) -> list[Cell]:
    if feature.is_continuous:
        spell = spell_date if feature.kind == "date" else float
        return [None if np.isnan(value) else spell(value) for value in values.tolist()]
    scale = len(feature.levels) - 1 if feature.kind == "ordinal" else 1
    return [None if np.isnan(code) else feature.levels[round(code * scale)] for code in values]
