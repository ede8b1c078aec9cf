"""Rows as CSV or as a workbook. Users' text stays text: no spreadsheet takes it for a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

from ...core.errors import LimitError
from ..replies import File

if TYPE_CHECKING:
    from ..options import FormatOptions

Row: TypeAlias = dict[str, Any]

_NUMBER = r"[+-]?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
"""Such a number gains a zero, since 1,125 could be read back as 1125."""
# Control characters, line separators, overrides of the writing direction, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WORKBOOK_ROWS, _WORKBOOK_COLUMNS = 2**20, 2**14


def plain(text: str) -> str:
    """Escape a text, so that it stays on its line and cannot steer a terminal."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def as_csv(rows: Iterable[Sequence[Any]], semicolons: bool = False) -> str:
    # A spreadsheet that expects the other separator starts a cell there, despite any quotes.
    separator, other = ";," if semicolons else ",;"
    formula = re.compile(
        rf'(?:^|(?<={other}))(?=[\s"]*[=+\-@＝＋－＠])(?!\s*{_NUMBER}(?:$|{other}))'
    )

    def cell(value: object) -> object:
        if isinstance(value, str):
            return formula.sub("'", plain(value))
        if isinstance(value, datetime):
            return value.isoformat()
        if isinstance(value, float | Decimal):
            digits = f"{value:f}" if isinstance(value, Decimal) else str(value)
            if semicolons and isinstance(value, float) and _LIKE_THOUSANDS.fullmatch(digits):
                digits += "0"
            return digits.replace(".", ",") if semicolons else digits
        return value

    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(cell, row) for row in rows)
    return text.getvalue()


def as_workbook(rows: Sequence[Sequence[Any]]) -> bytes:
    """Write rows, of which the first holds the headings. Times are written without their zone."""
    from xlsxwriter import Workbook

    if len(rows) > _WORKBOOK_ROWS or len(rows[0]) > _WORKBOOK_COLUMNS:
        raise LimitError("There are more rows or columns than a workbook holds. Ask for CSV.")
    content = io.BytesIO()
    settings = {"remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with Workbook(content, settings | {"in_memory": True}) as book:

        @cache
        def showing(decimals: int) -> Any:
            return book.add_format({"num_format": f"{0:.{decimals}f}"})

        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, len(rows[0]) - 1, 19)
        for number, row in enumerate(rows):
            for column, value in enumerate(row):
                if isinstance(value, str):
                    sheet.write_string(number, column, plain(value))
                elif isinstance(value, Decimal):  # Its trailing zeros are to show.
                    decimals = len(f"{value:f}".partition(".")[2])
                    sheet.write_number(number, column, float(value), showing(decimals))
                else:
                    sheet.write(number, column, value)
    return content.getvalue()


def as_file(options: "FormatOptions", name: str, rows: Iterable[Sequence[Any]]) -> File:
    """Write rows, of which the first holds the headings, as the file that a request asks for."""
    if options.format == "xlsx":
        media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
        return File(as_workbook(list(rows)), media_type, f"{name}.xlsx")
    content = as_csv(rows, options.semicolons).encode()
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    mark = b"" if content.isascii() else "\ufeff".encode()
    return File(mark + content, "text/csv; charset=utf-8", f"{name}.csv")


def tabulate(rows: Sequence[Row], first: Iterable[str] = ("id",)) -> list[list[Any]]:
    """Give the headings and the rows, with the columns `first` and one for each other key."""
    headings = list(dict.fromkeys([*first, *(key for row in rows for key in row)]))
    return [headings, *([row.get(key) for key in headings] for row in rows)]


def axis_headings(positions: Iterable[float]) -> list[Decimal]:
    """Head each channel with its position in full, as a number that takes the decimal mark."""
    return [Decimal(repr(float(position))).normalize() for position in positions]
