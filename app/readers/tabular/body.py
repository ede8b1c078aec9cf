"""Gathers the rows below a header that are samples, and passes over those that are not."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import compress, islice

from ...core.data.cells import fold
from ...core.errors import InputError, quote, quote_some
from ...core.frozen import Notice
from ..source import BadRows
from .grid import Grid, Row, numbers_in
from .header import Header
from .notation import join_cells
from .summaries import find_summaries, is_mean_or_total

_COLUMNS_EXAMINED = 8
_FEWEST_SUMMED = 3
"""A row may equal the sum or the mean of fewer rows than this by chance."""


@dataclass
class Body:
    cells: dict[int, list[str]]
    """The columns that are not channels, by their position."""
    faults: BadRows
    """Why rows cannot be read, by their line."""
    lines: "array[int]" = field(default_factory=lambda: array("q"))
    spectra: list[str] = field(default_factory=list)
    """Each row's channels, as `join_cells` joins them."""
    warnings: tuple[Notice, ...] = ()


def read_body(grid: Grid, header: Header) -> Body:
    body = _collect(grid, header)
    if not body.lines:
        raise grid.source.refuse(f"it has no rows below the header ({grid.line(header.row.line)}).")
    return _without_summaries(grid, header, body)


def _collect(grid: Grid, header: Header) -> Body:
    source, width, channels = grid.source, header.row.extent, list(header.channels.positions)
    named = (*header.named.values(), *header.unnamed)
    body = Body({column: [] for column in sorted(named)}, BadRows(source.options.skip_bad))
    adjacent = bool(channels) and channels == list(range(channels[0], channels[-1] + 1))
    for row in _without_repeated_headers(grid, header):
        cells = row.cells
        if len(cells) != width and not len(cells) > width >= row.extent:
            body.faults.add(row.line, _wrong_width(grid, header, row))
            source.budget.add_unpacked(16 * width, source.label)  # A short line is filled up.
            cells = cells[:1] + [""] * (width - 1)
        body.lines.append(row.line)
        for column, values in body.cells.items():
            values.append(cells[column])
        if adjacent:
            body.spectra.append(join_cells(cells[channels[0] : channels[-1] + 1]))
        elif channels:
            body.spectra.append(join_cells([cells[column] for column in channels]))
        if len(body.lines) > source.limits.max_samples:
            source.check_shape(len(body.lines), 1)
    return body


def _without_repeated_headers(grid: Grid, header: Header) -> Iterator[Row]:
    """Yield the rows below the header. Where exports were joined, their top lines come again."""
    top = grid.head[: header.start]
    repeats, names = {_spelling(row) for row in top}, set(map(fold, header.named))
    starts = {*header.named, *(row.cells[0] for row in top)}
    starts |= {spelling for cell in starts for spelling in (cell.lower(), cell.upper())}
    starts |= {"\ufeff" + cell for cell in starts}
    for row in islice(grid.rows(), header.start, None):
        if row.cells[0] in starts and grid.kinds is None:
            if (cells := _spelling(row)) in repeats:
                continue
            if names and names <= {*cells}:
                raise grid.source.refuse(
                    f"{grid.line(row.line)} is a second header, which differs from the first "
                    f"({grid.line(header.row.line)}). Send the two tables as two files."
                )
        yield row


def _spelling(row: Row) -> tuple[str, ...]:
    return tuple(map(fold, row.cells[: row.extent]))


def _wrong_width(grid: Grid, header: Header, row: Row) -> InputError:
    width = header.row.extent
    advice = "Give every row a cell for each column, even if it is empty."
    if row.extent > width:
        advice = "Name every column, and put quotes around any cell that holds the separator."
    count = row.extent if row.extent > width else len(row.cells)
    return grid.source.refuse(
        f"{grid.line(row.line)}, which starts with {quote(row.cells[0])}, has {count} cells, but "
        f"the header ({grid.line(header.row.line)}) has {width}. {advice}"
    )


def _without_summaries(grid: Grid, header: Header, body: Body) -> Body:
    """Leave out rows such as Mean and SD. One that may be a sample after all is refused."""
    numbers = cache(partial(_numeric_columns, body))
    id_column = next((column for name, column in header.named.items() if fold(name) == "id"), None)
    for column, labels in islice(body.cells.items(), _COLUMNS_EXAMINED):
        rows = find_summaries(labels, numbers)
        if rows and len(labels) - len(rows) >= _FEWEST_SUMMED:
            return _without(grid, body, rows, labels)
        if column == id_column and len(labels) > 2:
            last = range(max(2, len(labels) - _COLUMNS_EXAMINED), len(labels))
            rows = rows or [row for row in last if is_mean_or_total(labels[row])]
        if rows:
            raise grid.source.refuse(
                f"{grid.line(body.lines[rows[0]])} ({quote(labels[rows[0]])}) seems to sum up the "
                "rows above it. If it is not a sample, remove it. If it is one, rename it."
            )
    return body


def _numeric_columns(body: Body) -> list[list[str]]:
    named = (cells for cells in body.cells.values() if numbers_in(cells[:_COLUMNS_EXAMINED]))
    starts = (text.split("\n", _COLUMNS_EXAMINED)[:_COLUMNS_EXAMINED] for text in body.spectra)
    return [*islice(named, _COLUMNS_EXAMINED), *map(list, zip(*starts, strict=True))]


def _without(grid: Grid, body: Body, rows: list[int], labels: list[str]) -> Body:
    kept = [True] * len(labels)
    for row in rows:
        kept[row] = False
    detail = (
        f"The rows {quote_some(dict.fromkeys(labels[row] for row in rows))} of "
        f"{grid.source.label} sum up the samples above them, and were left out."
    )
    return Body(
        {column: list(compress(cells, kept)) for column, cells in body.cells.items()},
        body.faults,
        array("q", compress(body.lines, kept)),
        list(compress(body.spectra, kept)),
        (Notice(code="summary_rows", detail=detail),),
    )
