"""Tables with one sample a row: named columns, and a spectrum in those headed by numbers."""

import math
import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from ...core.data.cells import Cell, fold, is_missing
from ...core.data.table import Spectra, Table
from ...core.errors import quote
from ...core.frozen import Notice
from ..source import spectra_table
from .grid import Grid, Row, numbers_in
from .header import Header, read_header
from .headings import vendor_of
from .notation import join_cells, rough_number

_CELLS_EXAMINED = 200
_SUMMARY = re.compile(r"(?:(?:grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_WITH_UNIT = re.compile(r"[$€£¥] ?[0-9][0-9.,]*|-?[0-9][0-9.,]*(?: ?[%$€£¥]| [^\d\s]{1,6})")


@dataclass
class _Body:
    cells: dict[int, list[str]]
    """The columns that are not channels, by position."""
    lines: "array[int]" = field(default_factory=lambda: array("q"))
    spectra: list[str] = field(default_factory=list)
    """Each row's channels, joined."""


def read_rows(grid: Grid, *, with_spectra: bool = True) -> Table:
    header = read_header(grid, with_spectra=with_spectra)
    vendor = vendor_of(grid.head[: header.index])
    if vendor is None or header.named:
        grid.require_text()
    body = _collect(grid, header)
    _refuse_summary_row(grid, header, body)
    named = {name: body.cells[column] for name, column in header.named.items()}
    numeric = {
        name: join_cells(cells)
        for name, cells in named.items()
        if fold(name) != "id" and _is_numeric(cells)
    }
    channels = [join_cells(header.axis), *body.spectra] if header.channels else []
    notation = grid.notation([*numeric.values(), *channels])
    for name, text in numeric.items():
        named[name] = notation.column(named[name], text, partial(_cell, grid, body.lines, name))
    spectra: tuple[Spectra, ...] = ()
    if channels:
        numbers = notation.matrix(channels, partial(_channel, grid, header, body.lines))
        spectra = (Spectra(numbers[1:], numbers[0].copy()),)
    warnings = (*grid.warnings, *notation.notices, *_note_units(grid, named))
    index = _index_columns(grid, header, body)
    if not named and _are_positions(index, vendor):
        return spectra_table(vendor or "text", spectra, warnings=warnings)
    if len(index) == 1 and _serves_as_id(index[0]) and "id" not in map(fold, named):
        named = {"id": index[0], **named}
    if not named and not spectra:
        raise grid.source.refuse("none of its columns has a name. Add a header.")
    columns: dict[str, list[Cell]] = {name: list(cells) for name, cells in named.items()}
    return Table(
        n_rows=len(body.lines),
        columns=columns,
        spectra=spectra,
        places=grid.places(body.lines),
        typed=False,
        format=grid.format,
        warnings=warnings,
    )


def _collect(grid: Grid, header: Header) -> _Body:
    source, width, channels = grid.source, header.row.extent, header.channels
    body = _Body({column: [] for column in (*header.named.values(), *header.unnamed)})
    adjacent = bool(channels) and channels[-1] - channels[0] + 1 == len(channels)
    for row in islice(grid.rows(), header.index + 1, None):
        cells = row.cells
        if len(cells) != width:
            _require_width(grid, header, row)
        body.lines.append(row.line)
        for column, values in body.cells.items():
            values.append(cells[column])
        if adjacent:
            body.spectra.append(join_cells(cells[channels[0] : channels[-1] + 1]))
        elif channels:
            body.spectra.append(join_cells([cells[column] for column in channels]))
        if len(body.lines) > source.limits.max_samples:
            source.check_shape(len(body.lines), 1)
    if not body.lines:
        raise source.refuse(f"it has no rows below the header ({grid.line(header.row.line)}).")
    return body


def _require_width(grid: Grid, header: Header, row: Row) -> None:
    width = header.row.extent
    if len(row.cells) >= width >= row.extent:
        return
    advice = "Give every row a cell for each column, even if empty."
    if row.extent > width:
        advice = "Name every column, and put quotes around any cell that holds the separator."
    count = row.extent if row.extent > width else len(row.cells)
    raise grid.source.refuse(
        f"{grid.line(row.line)}, which starts with {quote(row.cells[0])}, has {count} cells, but "
        f"the header ({grid.line(header.row.line)}) has {width}. {advice}"
    )


def _cell(grid: Grid, lines: Sequence[int], heading: str, row: int) -> str:
    return f"{grid.line(lines[row])}, column {quote(heading)}"


def _channel(grid: Grid, header: Header, lines: Sequence[int], row: int, channel: int) -> str:
    """Row 0 is the axis."""
    line = lines[row - 1] if row else header.row.line
    return _cell(grid, [line], header.row.cells[header.channels[channel]], 0)


def _examined(cells: list[str]) -> list[str]:
    return list(islice((cell for cell in cells if not is_missing(cell)), _CELLS_EXAMINED))


def _is_numeric(cells: list[str]) -> bool:
    examined = _examined(cells)
    return 2 * len(numbers_in(examined)) >= len(examined)


def _index_columns(grid: Grid, header: Header, body: _Body) -> list[list[str]]:
    """The unnamed columns before the first named one, such as the index of pandas or R."""
    index = []
    for count, column in enumerate(header.unnamed):
        cells = body.cells[column]
        if not any(cells):
            continue
        if column != count:
            row = next(row for row, cell in enumerate(cells) if cell)
            raise grid.source.refuse(
                f"column {column + 1} has no name in the header ({grid.line(header.row.line)}), "
                f"but {grid.line(body.lines[row])} holds {quote(cells[row])} there. Name it."
            )
        index.append(cells)
    return index


def _are_positions(index: list[list[str]], vendor: str | None) -> bool:
    """Whether the unnamed columns hold the times or stage positions of a series of spectra."""
    if not index or any(rough_number(cell) is None for cells in index for cell in cells):
        return False
    return vendor is not None or len(index) > 1 or not all(map(str.isdigit, index[0]))


def _serves_as_id(cells: list[str]) -> bool:
    counts_rows = all(cell == str(row) for row, cell in enumerate(cells))
    return not counts_rows and all(cells) and len(set(cells)) == len(cells)


def _refuse_summary_row(grid: Grid, header: Header, body: _Body) -> None:
    """A last row of totals is no sample. Unless it is the id, the sums decide: Total sells oil."""
    columns = list(body.cells.values())
    labels = [cells[-1] for cells in columns if _SUMMARY.fullmatch(cells[-1])]
    if not labels or len(body.lines) < 3:
        return
    is_id = any(fold(n) == "id" and body.cells[c][-1] in labels for n, c in header.named.items())
    columns.append([text.partition("\n")[0] for text in body.spectra])
    if is_id or any(map(_ends_in_sum_or_mean, filter(None, columns))):
        raise grid.source.refuse(
            f"{grid.line(body.lines[-1])} ({quote(labels[0])}) sums up the rows above it, "
            "and is not a sample. Remove it."
        )


def _ends_in_sum_or_mean(cells: list[str]) -> bool:
    last, above = rough_number(cells[-1]), numbers_in(cells[:-1])
    if last is None or len(set(above)) < 2:
        return False
    return any(math.isclose(last, sum(above) / n, rel_tol=1e-3) for n in (1, len(above)))


def _note_units(grid: Grid, named: dict[str, list[str]]) -> list[Notice]:
    notices = []
    for name, cells in named.items():
        distinct = list(dict.fromkeys(_examined(cells)))
        if len(distinct) > 5 and fold(name) != "id" and all(map(_WITH_UNIT.fullmatch, distinct)):
            detail = (
                f"Column {quote(name)} of {grid.source.label} has a unit in its cells, as in "
                f"{quote(distinct[0])}, so it is text. For numbers, move the unit to the header."
            )
            notices.append(Notice(code="units_in_cells", detail=detail))
    return notices
