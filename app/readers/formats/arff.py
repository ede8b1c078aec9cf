"""Reads Weka's ARFF, dense or sparse. liac-arff parses it into a table like any other."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache, partial
from typing import Any

import arff

from ...core.data.layout import Kind
from ...core.data.table import Table
from ...core.errors import quote
from ..source import Source
from ..tabular.grid import Grid, Row
from ..tabular.rows import read_rows

# The library knows no dates, and would round 0.5 in an integer column; as text they stay whole.
_TYPE = re.compile(
    r"""(?i)^(@attribute\s++(?:"[^"]*+"|'[^']*+'|\S++))\s++(numeric|real|integer|date)\b\s*(.*)"""
)
_ISO_DATE = "yyyy-MM-dd'T'HH:mm:ss"
_DATE_FIELDS = {
    **{"y": "%Y", "yy": "%y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j"},
    **{"E": "%a", "EEEE": "%A", "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S"},
    **{"S": "%f", "z": "%Z", "Z": "%z", "X": "%z"},
}
_BYTES_A_CELL = 8


def read(source: Source) -> Table:
    return read_rows(open_grid(source))


def open_grid(source: Source) -> Grid:
    written = [line.strip() for line in source.lines()]
    lines = [_TYPE.sub(r"\1 string", line) for line in written]
    start = next((n for n, line in enumerate(lines, 1) if line[:5].lower() == "@data"), None)
    if start is None:
        raise source.damaged("it has no @data line")
    n_attributes = sum(line[:10].lower() == "@attribute" for line in lines[:start])
    source.check_shape(1, max(1, n_attributes - source.limits.max_columns))
    numbers = [n for n, line in enumerate(lines[start:], start + 1) if line and line[0] != "%"]
    # A sparse row of two characters stands for a cell in every column.
    source.budget.add_unpacked(_BYTES_A_CELL * n_attributes * len(numbers), source.label)
    attributes = next(_parse(source, lines, start, []))
    declared = (line for line in written[:start] if line[:10].lower() == "@attribute")
    dates = {
        column: match[3].strip("'\"").replace("\\'", "'") or _ISO_DATE
        for column, line in enumerate(declared)
        if (match := _TYPE.match(line)) and match[2].lower() == "date"
    }
    kinds: dict[str, Kind] = {
        name: "date" if column in dates else "nominal"
        for column, (name, kind) in enumerate(attributes)
        if column in dates or isinstance(kind, list)
    }
    rows = partial(_rows, source, lines, start, numbers, dates)
    return Grid(source, "arff", rows, decimal=".", separator=",", kinds=kinds)


def _rows(
    source: Source, lines: list[str], start: int, numbers: list[int], dates: dict[int, str]
) -> Iterator[Row]:
    parsed = _parse(source, lines, start, numbers)
    yield Row(start, [name for name, _ in next(parsed)])
    for line, values in zip(numbers, parsed, strict=True):
        cells = ["" if value is None else str(value).strip() for value in values]
        for column, pattern in dates.items():
            cells[column] = cells[column] and _as_iso(source, line, cells[column], pattern)
        if any(cells):
            yield Row(line, cells)


def _as_iso(source: Source, line: int, cell: str, pattern: str) -> str:
    """Read a date by the pattern that its attribute declares, in the letters of Java."""
    try:
        moment = datetime.strptime(cell, _for_strptime(pattern))
    except (ValueError, re.error):
        if pattern == _ISO_DATE:  # Writers leave out the time, and the order is not in doubt.
            return cell
        raise source.refuse(
            f"line {line} holds {quote(cell)}, which does not fit the date format "
            f"{quote(pattern)} of its attribute. Write the dates as yyyy-MM-dd."
        ) from None
    return moment.isoformat().removesuffix("T00:00:00")


@lru_cache(16)
def _for_strptime(pattern: str) -> str:
    def translate(field: re.Match[str]) -> str:
        if field[1] is not None:
            return field[1] or "'"
        return _DATE_FIELDS.get(field[0][:4]) or _DATE_FIELDS.get(field[0][0], "%?")

    return re.sub(r"'([^']*)'|([A-Za-z])\2*", translate, pattern.replace("%", "%%"))


def _parse(source: Source, lines: list[str], start: int, numbers: list[int]) -> Iterator[Any]:
    """Yield the attributes, and then the values in each of these lines."""
    place = "its header"
    try:
        wanted = [*lines[:start], *(lines[number - 1] for number in numbers)]
        parsed = arff.load(iter(wanted), return_type=arff.DENSE_GEN)
        yield parsed["attributes"]
        for number in numbers:
            place = f"line {number}"
            yield next(parsed["data"])
    except (arff.ArffException, ValueError, LookupError, TypeError) as error:
        raise source.refuse(
            f"{place} breaks the rules of ARFF or its own @attribute lines "
            f"({quote(type(error).__name__)})."
        ) from error
