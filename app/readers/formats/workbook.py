"""What xlsx and xls share: choosing a sheet, and turning its values into rows of text cells."""

import datetime
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

from ...core.data.cells import as_text, find_name, fold
from ...core.data.numerals import respell
from ...core.errors import quote, quote_some
from ...core.frozen import Notice
from ..source import Source
from ..tabular.grid import Grid, Row
from ..tabular.notation import Notation, join_cells

_MOST_NOTES = 15


def choose_sheet(
    source: Source, visible: Mapping[str, bool], size: Callable[[str], tuple[int, int]]
) -> tuple[str, tuple[Notice, ...]]:
    """`visible` has every sheet, in order. `size` gives one's rows and columns."""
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


def sheet_grid(
    source: Source, format: str, values: Sequence[Sequence[object]], warnings: tuple[Notice, ...]
) -> Grid:
    cells = [[_as_cell(value) for value in row] for row in values]
    ids = {column for row in cells[:50] for column, cell in enumerate(row) if fold(cell) == "id"}
    typed = [
        (row, column)
        for row, line in enumerate(values)
        for column, value in enumerate(line)
        if isinstance(value, str) and column not in ids and respell(cells[row][column])
    ]
    _respell_typed_numbers(source, cells, typed)
    return Grid(source, format, partial(_rows, cells), decimal=".", warnings=warnings)


def _as_cell(value: object) -> str:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip())
    if isinstance(value, bool | int | float):
        return as_text(value)
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def _respell_typed_numbers(
    source: Source, cells: list[list[str]], typed: list[tuple[int, int]]
) -> None:
    """Numbers kept as text follow their writer's locale; real numbers say nothing about it."""
    if not typed:
        return
    written = [cells[row][column] for row, column in typed]
    text = join_cells(written)
    notation = Notation(source, [text], source.options.decimal, commas_separate=False)
    plain = notation.column(
        written, text, lambda i: f"row {typed[i][0] + 1}, column {typed[i][1] + 1}"
    )
    for (row, column), cell in zip(typed, plain, strict=True):
        cells[row][column] = cell


def _rows(cells: list[list[str]]) -> Iterator[Row]:
    # A table need not start in column A.
    margin = min((next(i for i, c in enumerate(row) if c) for row in cells if any(row)), default=0)
    return (Row(line, row[margin:]) for line, row in enumerate(cells, 1) if any(row))
