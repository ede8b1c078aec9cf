"""Chooses a sheet of an xlsx or xls workbook, and reads its cells as their writer saw them."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, partial
from itertools import chain
from statistics import median
from typing import TypeAlias

from ...core.data.cells import as_text, find_name, fold
from ...core.data.numerals import respell
from ...core.errors import quote, quote_some
from ...core.frozen import Notice
from ..source import Source
from ..tabular.grid import Grid, Row
from ..tabular.notation import Notation, join_cells

Position: TypeAlias = tuple[int, int]
"""A cell's row and column, from 0."""

BYTES_A_CELL = 32
_MOST_NOTES = 15
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
"""The parts of a number format that do not bear on the value."""


@dataclass(frozen=True)
class Worksheet:
    values: Sequence[Sequence[object]]
    """A full rectangle, with "" in each empty cell."""
    formats: Mapping[Position, str]
    """The number formats that `changes_value`."""
    merged: Sequence[tuple[Position, Position]]
    """The first and the last cell of each merged range."""
    hidden_rows: Sequence[int]
    hidden_columns: Sequence[int]
    uncalculated: Sequence[Position] = ()
    """The formulas that were saved with no result."""


def choose_sheet(
    source: Source, visible: Mapping[str, bool], size: Callable[[str], tuple[int, int]]
) -> tuple[str, tuple[Notice, ...]]:
    """Choose among the sheets, which `visible` lists in order. `size` gives rows and columns."""
    wanted = source.options.sheet
    if wanted is not None and wanted != "":
        numbered = {str(number): name for number, name in enumerate(visible, 1)}
        name = find_name(str(wanted), visible) or numbered.get(str(wanted).strip())
        if name is None:
            raise source.refuse(
                f"it has no `sheet` {quote(wanted)}. Its sheets, numbered from 1, are "
                f"{quote_some(visible, 30)}."
            )
        if not size(name)[0]:
            raise source.refuse(f"its sheet {quote(name)} is empty.")
        return name, ()
    shown = [name for name in visible if visible[name]]
    filled = (name for name in shown if size(name)[0])
    if (name := next(filled, None)) is None:
        raise source.refuse("its sheets are empty.")
    # A few lines in one column are notes, where a table follows.
    tables = (
        one for one in chain([name], filled) if size(one)[1] > 1 or size(one)[0] > _MOST_NOTES
    )
    first, name = name, next(tables, name)
    others = [other for other in shown[shown.index(first) :] if other != name]
    detail = (
        f"The sheet {quote(name)} of {source.label} was read. To read another "
        f"({quote_some(others)}), name it with `sheet`."
    )
    return name, (Notice(code="other_sheets", detail=detail),) if others else ()


def sheet_grid(source: Source, format: str, sheet: Worksheet, warnings: tuple[Notice, ...]) -> Grid:
    cells = [[_as_cell(value) for value in row] for row in sheet.values]
    _respell_typed_numbers(source, sheet, cells)
    for (row, column), number_format in sheet.formats.items():
        value = sheet.values[row][column]
        if isinstance(value, int | float) and not isinstance(value, bool):
            cells[row][column] = _as_shown(value, number_format)
    _require_one_scale(source, sheet)
    if sheet.merged:
        _fill_merged(source, sheet, cells)
    warnings = (*warnings, *_hidden_warning(source, sheet, cells), *_formula_warning(source, sheet))
    return Grid(source, format, partial(_rows, cells), decimal=".", warnings=warnings)


@lru_cache(256)
def _digits(number_format: str) -> str:
    return _LITERAL.sub("", number_format).partition(";")[0]


def changes_value(number_format: str) -> bool:
    """Tell whether a format shows another text than the number's own: 3.2% or 007."""
    digits = _digits(number_format)
    return "%" in digits or re.fullmatch("0{2,}", digits) is not None


def _as_shown(value: float, number_format: str) -> str:
    """Apply a format that `changes_value`, without rounding the number."""
    digits = _digits(number_format)
    if "%" in digits:
        return f"{as_text(float(Decimal(repr(value)).scaleb(2)))} %"
    text = as_text(value)
    return text.zfill(len(digits)) if text.isdigit() else text


def _require_one_scale(source: Source, sheet: Worksheet) -> None:
    """Refuse a fraction that was left unformatted in a column that is shown as per cent."""
    shares: dict[int, dict[int, float]] = {}
    for (row, column), number_format in sheet.formats.items():
        if "%" in _digits(number_format) and isinstance(value := sheet.values[row][column], float):
            shares.setdefault(column, {})[row] = abs(value)
    for column, shown in shares.items():
        below = ((row, sheet.values[row][column]) for row in range(min(shown), len(sheet.values)))
        plain = {r: abs(v) for r, v in below if r not in shown and isinstance(v, float) and v}
        usual = median(shown.values())
        for row, value in plain.items() if len(plain) < len(shown) else ():
            if value < 10 * usual:
                raise source.refuse(
                    f"{_place((row, column))} shows {value:g} among cells that are shown as per "
                    "cent. Give the whole column one number format."
                )


def _as_cell(value: object) -> str:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip())
    if isinstance(value, bool | int | float):
        return as_text(value)
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def _respell_typed_numbers(source: Source, sheet: Worksheet, cells: list[list[str]]) -> None:
    """Read the numbers that are kept as text, which follow their writer's locale."""
    ids = {column for row in cells[:50] for column, cell in enumerate(row) if fold(cell) == "id"}
    typed = [
        (row, column)
        for row, line in enumerate(sheet.values)
        for column, value in enumerate(line)
        if isinstance(value, str) and column not in ids and respell(cells[row][column])
    ]
    written = [cells[row][column] for row, column in typed]
    text = join_cells(written)
    notation = Notation(source, [text], source.options.decimal, commas_separate=False)
    plain = notation.column(written, text, lambda index: _place(typed[index]))
    for (row, column), cell in zip(typed, plain, strict=True):
        cells[row][column] = cell


def _place(position: Position) -> str:
    return f"row {position[0] + 1}, column {position[1] + 1}"


def _fill_merged(source: Source, sheet: Worksheet, cells: list[list[str]]) -> None:
    """Give each cell of a merged range its value. A title across the table stays one cell."""
    width = len(cells[0]) if cells else 0
    # From this row on, a column has a heading above it.
    tops = [next((n for n, row in enumerate(cells) if row[c]), len(cells)) for c in range(width)]
    for (top, left), (bottom, right) in sheet.merged:
        if top >= len(cells) or left >= width or not (value := cells[top][left]):
            continue
        columns, rows = range(left, min(right + 1, width)), cells[top : bottom + 1]
        source.budget.add_unpacked((8 + len(value)) * len(columns) * len(rows), source.label)
        for column in columns if all(tops[c] < top for c in columns) else columns[:1]:
            for row in rows:
                row[column] = value


def _hidden_warning(source: Source, sheet: Worksheet, cells: list[list[str]]) -> Iterator[Notice]:
    rows = [n + 1 for n in sheet.hidden_rows if n < len(cells) and any(cells[n])]
    columns = [n + 1 for n in sheet.hidden_columns if any(any(row[n : n + 1]) for row in cells)]
    hidden = [f"{k} {quote_some(n)}" for k, n in (("rows", rows), ("columns", columns)) if n]
    if hidden:
        detail = (
            f"In {source.label}, the hidden {' and '.join(hidden)} were read like the others. "
            "To leave them out, delete them."
        )
        yield Notice(code="hidden_cells", detail=detail)


def _formula_warning(source: Source, sheet: Worksheet) -> Iterator[Notice]:
    if sheet.uncalculated:
        detail = (
            f"In {source.label}, {len(sheet.uncalculated)} formulas were saved with no result, the "
            f"first at {_place(sheet.uncalculated[0])}. They count as missing. To compute them, "
            "open the workbook in a spreadsheet program and save it."
        )
        yield Notice(code="formulas_not_computed", detail=detail)


def _rows(cells: list[list[str]]) -> Iterator[Row]:
    # A table need not start in column A.
    margin = min((next(i for i, c in enumerate(row) if c) for row in cells if any(row)), default=0)
    return (Row(line, row[margin:]) for line, row in enumerate(cells, 1) if any(row))
