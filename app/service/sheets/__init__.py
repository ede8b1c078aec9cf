"""Sheets for a spreadsheet program. Every CSV file and workbook is written here."""

from .answers import answers_as_file, sheet_row
from .files import Row, as_csv, as_file, as_workbook, axis_headings, plain, tabulate
from .rows import answer_row, check_cells, target_names, verdict_of

__all__ = [
    "Row",
    "answer_row",
    "answers_as_file",
    "as_csv",
    "as_file",
    "as_workbook",
    "axis_headings",
    "check_cells",
    "plain",
    "sheet_row",
    "tabulate",
    "target_names",
    "verdict_of",
]
