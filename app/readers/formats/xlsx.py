"""Excel workbooks: one sheet as rows of cells."""

import io
from functools import cache

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...core.data.table import Table
from ...core.errors import quote
from ..source import Source
from ..tabular.grid import Grid
from ..tabular.layout import read_grid
from .workbook import choose_sheet, sheet_grid
from .xlsx_package import Package


def read(source: Source) -> Table:
    return read_grid(open_grid(source))


def open_grid(source: Source) -> Grid:
    package = Package(source)
    measure = cache(package.measure)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(package.repack()))
        visible = {
            sheet.name: sheet.visible == SheetVisibleEnum.Visible
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }
        name, warnings = choose_sheet(
            source, visible, lambda name: (measure(name).n_rows, measure(name).n_columns)
        )
        values = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
    except BaseException as error:
        # A Rust panic arrives as an exception that cannot be imported and is no Exception.
        if isinstance(error, CalamineError | OSError | ValueError | OverflowError) or (
            type(error).__name__ == "PanicException"
        ):
            raise source.damaged(f"the workbook does not open: {quote(str(error))}") from error
        raise
    for (row, column), text in measure(name).errors.items():
        if row < len(values) and column < len(values[row]):
            values[row][column] = text
    return sheet_grid(source, "xlsx", values, warnings)
