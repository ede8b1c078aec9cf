"""Weka's ARFF, dense or sparse. liac-arff parses it, and it is then a table like any other."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import arff

from ...core.data.table import Table
from ...core.errors import quote
from ..source import Source
from ..tabular.grid import Grid, Row
from ..tabular.rows import read_rows
from .text import decode

# The library knows no dates, and would round 0.5 in an integer column; as text they stay whole.
_TYPE = re.compile(
    r"""(?i)^(@attribute\s++(?:"[^"]*+"|'[^']*+'|\S++))\s++(?:numeric|real|integer|date)\b.*"""
)
_BYTES_A_CELL = 8


def read(source: Source) -> Table:
    return read_rows(open_grid(source))


def open_grid(source: Source) -> Grid:
    lines = [_TYPE.sub(r"\1 string", line.strip()) for line in re.split("\r\n?|\n", decode(source))]
    start = next((n for n, line in enumerate(lines, 1) if line[:5].lower() == "@data"), None)
    if start is None:
        raise source.damaged("it has no @data line")
    n_attributes = sum(line[:10].lower() == "@attribute" for line in lines[:start])
    source.check_shape(1, max(1, n_attributes - source.limits.max_columns))
    numbers = [n for n, line in enumerate(lines[start:], start + 1) if line and line[0] != "%"]
    # A sparse row of two characters stands for a cell in every column.
    source.budget.add_unpacked(_BYTES_A_CELL * n_attributes * len(numbers), source.label)
    attributes = next(_parse(source, lines, start, []))
    return Grid(
        source,
        "arff",
        partial(_rows, source, lines, start, numbers),
        decimal=".",
        separator=",",
        kinds={name: "nominal" for name, kind in attributes if isinstance(kind, list)},
    )


def _rows(source: Source, lines: list[str], start: int, numbers: list[int]) -> Iterator[Row]:
    parsed = _parse(source, lines, start, numbers)
    yield Row(start, [name for name, _ in next(parsed)])
    for line, values in zip(numbers, parsed, strict=True):
        cells = ["" if value is None else str(value).strip() for value in values]
        if any(cells):
            yield Row(line, cells)


def _parse(source: Source, lines: list[str], start: int, numbers: list[int]) -> Iterator[Any]:
    """The attributes, and then the values in each of these lines."""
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
