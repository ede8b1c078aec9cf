"""Excel workbooks: one sheet as rows of cells."""

import datetime
import io
import unicodedata
from collections.abc import Iterator
from functools import partial

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...core.data.cells import as_text, find_name, fold
from ...core.data.table import Table
from ...core.errors import quote, quote_some
from ...core.frozen import Notice
from ..source import Source
from ..tabular.grid import Grid, Row
from ..tabular.layout import read_grid
from ..tabular.notation import Notation, join_cells, respell
from .xlsx_survey import Package, Survey


def read(source: Source) -> Table:
    return read_grid(open_grid(source))


def open_grid(source: Source) -> Grid:
    package = Package(source)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(package.repack()))
        name, survey, warnings = _choose_sheet(source, workbook, package)
        values = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
    except BaseException as error:
        # A Rust panic arrives as an exception that cannot be imported and is no Exception.
        if isinstance(error, CalamineError | OSError | ValueError | OverflowError) or (
            type(error).__name__ == "PanicException"
        ):
            raise source.damaged(f"the workbook does not open: {quote(str(error))}") from error
        raise
    cells = [[_as_cell(value) for value in row] for row in values]
    ids = {column for row in cells[:50] for column, cell in enumerate(row) if fold(cell) == "id"}
    typed = [
        (row, column)
        for row, line in enumerate(values)
        for column, value in enumerate(line)
        if isinstance(value, str) and column not in ids and respell(cells[row][column])
    ]
    _respell_typed_numbers(source, cells, typed)
    for (row, column), text in survey.errors.items():
        if row < len(cells) and column < len(cells[row]):
            cells[row][column] = text
    return Grid(source, "xlsx", partial(_rows, cells), decimal=".", warnings=warnings)


def _choose_sheet(
    source: Source, workbook: CalamineWorkbook, package: Package
) -> tuple[str, Survey, tuple[Notice, ...]]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names, wanted = [sheet.name for sheet in sheets], source.options.sheet
    if wanted is not None and wanted != "":
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        name = find_name(str(wanted), names) or numbered.get(str(wanted).strip())
        if name is None:
            raise source.refuse(
                f"it has no `sheet` {quote(wanted)}. Its sheets, numbered from 1, are "
                f"{quote_some(names, 30)}."
            )
        return name, package.survey(name), ()
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    for index, name in enumerate(visible):
        survey = package.survey(name)
        if survey.n_rows:
            detail = (
                f"The sheet {quote(name)} of {source.label} was read. To read another "
                f"({quote_some(visible[index + 1 :])}), name it with `sheet`."
            )
            others = index + 1 < len(visible)
            return name, survey, (Notice(code="other_sheets", detail=detail),) if others else ()
    raise source.refuse("its sheets are empty.")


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
