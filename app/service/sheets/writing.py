"""Writing rows that the web page holds, such as a list of samples for the laboratory."""

from typing import Annotated, Literal

from pydantic import Field

from ...core.data.cells import Cell
from .. import Service
from ..options import FormatOptions
from ..replies import File
from ..request import Request
from .files import as_file


class SheetOptions(FormatOptions):
    format: Literal["csv", "xlsx"] = "csv"
    """The kind of file."""
    rows: Annotated[list[Annotated[list[Cell], Field(min_length=1)]], Field(min_length=1)]
    """The headings, and then each row's cells."""


def write_sheet(service: Service, request: Request[SheetOptions]) -> File:
    return as_file(request.options, "sheet", request.options.rows)
