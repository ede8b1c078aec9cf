"""Excel 97 to 2003 workbooks.

xlrd reads them, as calamine ends the process where a damaged cell lies far out.
"""

import io
from functools import cache, partial

import xlrd

from ...core.data.table import Table
from ...core.errors import VicinalError, quote
from ..source import Source
from ..tabular.grid import Grid
from ..tabular.layout import read_grid
from .workbook import choose_sheet, sheet_grid

_BYTES_A_CELL = 32


def read(source: Source) -> Table:
    return read_grid(open_grid(source))


def open_grid(source: Source) -> Grid:
    try:
        book = xlrd.open_workbook(
            file_contents=source.content, logfile=io.StringIO(), on_demand=True, ragged_rows=True
        )
        # The book lists hidden sheets only in this field, unless every sheet is loaded.
        visible = dict(
            zip(book.sheet_names(), (not v for v in book._sheet_visibility), strict=False)
        )
        name, warnings = choose_sheet(source, visible, cache(partial(_size, source, book)))
        sheet = book.sheet_by_name(name)
        values = [[_value(cell, book.datemode) for cell in row] for row in sheet.get_rows()]
    except VicinalError:
        raise
    except Exception as error:  # On damage, xlrd fails in any of a dozen ways.
        raise source.refuse(
            f"it is cut short or damaged, has a password, or is no workbook ({quote(str(error))}). "
            "Save it as xlsx or text."
        ) from error
    # A shared string is copied into every cell that uses it.
    size = sum(len(value) for row in values for value in row if isinstance(value, str))
    source.budget.add_unpacked(size, source.label)
    padded = [row + [""] * (sheet.ncols - len(row)) for row in values]
    return sheet_grid(source, "xls", padded, warnings)


def _size(source: Source, book: xlrd.Book, name: str) -> tuple[int, int]:
    sheet = book.sheet_by_name(name)
    source.budget.add_unpacked(_BYTES_A_CELL * sheet.nrows * sheet.ncols, source.label)
    return sheet.nrows, sheet.ncols


def _value(cell: xlrd.sheet.Cell, date_mode: int) -> object:
    match cell.ctype:
        case xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, date_mode)
            return moment.time() if cell.value < 1 else moment if cell.value % 1 else moment.date()
        case xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        case xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
    return cell.value
