"""Tells whether a grid holds one sample a row or one spectrum a column."""

from itertools import pairwise
from statistics import median
from typing import TypeAlias

from ...core.data.table import Table
from ...core.errors import quote
from .columns import is_unit_row, read_columns
from .grid import Grid, Row, is_monotonic, is_steady, numbers_in
from .headings import UNWRITTEN_HEADINGS, Role, roles, vendor_of
from .long import read_long
from .matrix import read_matrix
from .notation import rough_number
from .orange import as_declared
from .rows import read_rows
from .signals import are_pairs, may_be_axis

_Found: TypeAlias = tuple[Row | None, int] | None
"""The header of some columns, if they have one, and the index of their first row of numbers."""

_FEWEST_POINTS = 5
"""Fewer values than this that run one way may do so by chance."""
_FEWEST_UNNAMED_POINTS = 64
"""With no word to go by, a shorter even column is more likely a table's than an axis."""
_MOST_PROPERTIES = 30


def read_grid(grid: Grid) -> Table:
    grid = as_declared(grid)
    head, layout = grid.head, grid.source.options.layout
    if grid.kinds is not None:
        return read_rows(grid)
    if layout != "rows":
        if table := read_long(grid):
            return table
        found = _find_fixed_columns(head) or _find_axis_heading(grid)
        if found := found or _find_bare_series(head) or _find_paired_columns(head):
            return read_columns(grid, *found)
        if layout == "columns":
            return read_columns(grid, *_find_any_block(grid))
        if (start := _find_bare_pairs(grid)) is not None:
            return read_columns(grid, None, start)
        if found := _find_unnamed_axis(head) or _find_columns_below_notes(head):
            return _note_guess(grid, read_columns(grid, *found))
    if not _is_bare_matrix(head):
        return _note_axis(grid, read_rows(grid))
    if layout == "auto" and (len(head) > 1 == head[0].extent or _has_axis_column(grid)):
        return read_columns(grid, None, 0)
    return read_rows(grid) if _has_axis_row(head) else read_matrix(grid)


def _find_fixed_columns(head: list[Row]) -> _Found:
    """An export whose columns have no headings, as its format fixes them."""
    headings = UNWRITTEN_HEADINGS.get(vendor_of(head[:1]) or "")
    if headings and (start := _find_block(head, len(headings))):
        return Row(0, headings), start
    # The USGS's later library keeps its axis in another file.
    return (Row(0, headings[1:2]), 1) if headings and head[1:] and head[1].extent == 1 else None


def _find_paired_columns(head: list[Row]) -> _Found:
    if (start := _find_block(head, 4)) is None:
        return None
    above = [row for row in head[max(0, start - 2) : start] if row.extent >= head[start].extent - 1]
    if len(above) == 2 and is_unit_row(above[1]):
        above.pop()
    header = above[-1] if above else None
    if header and numbers_in(header.cells) and header.n_filled == header.extent:
        return None
    return (header, start) if are_pairs(header.cells if header else [], head[start:]) else None


def _find_columns_below_notes(head: list[Row]) -> _Found:
    """Columns with no header, whose first row would otherwise pass for an axis."""
    start = _find_block(head, 3)
    if not start:
        return None
    above = head[start - 1]
    if above.extent >= head[start].extent - 1 and not {":", "="} & {*"".join(above.cells)}:
        return None
    axis = numbers_in([row.cells[0] for row in head[start:] if row.is_numeric()])
    is_axis = len(axis) >= _FEWEST_UNNAMED_POINTS and is_steady(axis) and axis[0] not in (0, 1)
    return (None, start) if is_axis else None


def _find_axis_heading(grid: Grid) -> _Found:
    """A header such as "Wavenumber, Intensity", and the index of the first row of its numbers."""
    head = grid.head
    for index, header in enumerate(head[:-1]):
        words = [cell for cell in header.cells[:5] if rough_number(cell) is None]
        if not words or header.n_filled < 2 or not any(role.is_axis for role in roles(words)):
            continue
        start = _first_numbers(head, index)
        if not _is_torn(grid, header, head[start]) and _heads_spectra(header, head[start:]):
            return header, start
    return None


def _first_numbers(head: list[Row], header: int) -> int:
    """The index of the row below a header and any rows of units or of the samples' properties."""
    last = min(header + (_MOST_PROPERTIES if head[header].extent > 2 else 2), len(head) - 1)
    for index in range(header + 1, last):
        row = head[index]
        if numbers_in(row.cells) and not row.cells[0][:1].isalpha():
            return index
        if index > header + 1 and any(role.is_axis for role in roles(row.cells[:1])):
            return header + 1  # A header of its own: the one above was an instrument's setting.
    return last


def _is_torn(grid: Grid, header: Row, first: Row) -> bool:
    """Whether spaces split headings such as "Raman shift", so that they fit no columns."""
    return grid.separator == " " and header.extent != first.extent


def _find_unnamed_axis(head: list[Row]) -> tuple[Row, int] | None:
    """A header such as "x, y" or ", a, b" over a first column that advances like an axis."""
    start = _find_block(head, 2)
    if not start:
        return None
    header = head[start - 1]
    corner, cells = header.cells[0].lower(), [row.cells[0] for row in head[start:]]
    is_pair = header.extent == 2 and corner != "id"
    if header.extent != head[start].extent or not (is_pair or corner in ("", "x")):
        return None
    axis = numbers_in(cells)
    if numbers_in(header.cells) or len(axis) < _FEWEST_POINTS or not is_steady(axis):
        return None
    if is_pair and roles(header.cells[1:2]) == [Role.SIGNAL]:
        return header, start
    steps = {b - a for a, b in pairwise(axis)}
    counts_rows = all(map(str.isdigit, cells)) and (axis[0] < 100 or 1 in steps)
    return None if counts_rows or len(axis) < _FEWEST_UNNAMED_POINTS else (header, start)


def _note_guess(grid: Grid, table: Table) -> Table:
    detail = (
        f"The first column of {grid.source.label} was taken as the axis of a spectrum. "
        "If each row is a sample, set `layout` to rows."
    )
    return table.warn("layout_guessed", detail)


def _note_axis(grid: Grid, table: Table) -> Table:
    """Says so where a table may be spectra in columns, set out in a way that is not read."""
    if grid.source.options.layout == "auto" and not table.spectra:
        for name, cells in table.columns.items():
            if may_be_axis(name, cells):
                detail = (
                    f"Column {quote(name)} of {grid.source.label} runs like an axis, but each row "
                    "was taken as a sample. For spectra, put each axis before its values, and "
                    "keep only columns of numbers; else set `layout` to rows."
                )
                return table.warn("layout_guessed", detail)
    return table


def _find_bare_series(head: list[Row]) -> tuple[Row, int] | None:
    """A map with no header: a position that stays while the axis advances, then the value."""
    first, n_positions = head[: 2 * _FEWEST_POINTS], head[0].extent - 2
    if not 1 <= n_positions <= 3 or len(first) < 2 * _FEWEST_POINTS or not _is_bare_matrix(head):
        return None
    stays = len({tuple(row.cells[:n_positions]) for row in first}) == 1
    if stays and is_steady(numbers_in([row.cell(n_positions) for row in first])):
        return Row(0, [*["#X"] * n_positions, "#Wave", "#Intensity"]), 0
    return None


def _heads_spectra(header: Row, body: list[Row]) -> bool:
    found = [role for role in roles(header.cells[: header.extent]) if role is not Role.BLANK]
    first = body[:_FEWEST_POINTS]
    if 2 * sum(row.n_filled > 1 and row.is_numeric() for row in first) < len(first):
        return False
    if all(role.is_axis for role in found):
        return False
    if Role.OTHER not in found:
        return True
    # "wavelength, temperature, yield" may be an ordinary table, unless the first runs one way.
    # A header of key and value, such as "Wavelength, 785", is an instrument's setting.
    if not found[0].is_axis or (len(found) == 2 and numbers_in(header.cells)):
        return False
    column = next(index for index, cell in enumerate(header.cells) if cell)
    axis = numbers_in([row.cell(column) for row in body if row.is_numeric()])
    return is_monotonic(axis) and (
        len(axis) >= _FEWEST_POINTS or len(found) == 2 or is_steady(axis)
    )


def _find_block(head: list[Row], narrowest: int) -> int | None:
    """The index of the row at which lines of numbers begin."""
    for index, row in enumerate(head):
        if row.extent >= narrowest and rough_number(row.cells[0]) is not None:
            run = head[index : index + _FEWEST_POINTS]
            alike = sum(other.extent == row.extent and other.is_numeric() for other in run)
            if 2 * alike > len(run) or (index == 0 and 2 * alike == len(run)):
                return index
    return None


def _find_any_block(grid: Grid) -> tuple[Row | None, int]:
    head = grid.head
    start = _find_block(head, 2)
    if start is None:
        start = _find_block(head, 1)
    if start is None:
        raise grid.source.refuse("`layout` is columns, but it has no columns of numbers.")
    top, width = start, head[start].extent
    # Rows of the samples' properties may stand between their names and their spectra.
    while top and head[top - 1].extent == width and (top == start or width > 2):
        top -= 1
    return head[top] if top < start else None, start


def _find_bare_pairs(grid: Grid) -> int | None:
    """Where two columns of numbers begin that have no header, only an instrument's notes."""
    head = grid.head
    start = _find_block(head, 2)
    if start is None or len(head) - start < 2:
        return None
    if vendor_of(head[:start]) and head[start].extent == 2:
        return start
    if any(row.extent > 2 and numbers_in(row.cells[:1]) for row in head[start : start + 50]):
        return None
    if start == 0:
        first = numbers_in([row.cells[0] for row in head[:3]])
        return 0 if first in (sorted(first), sorted(first, reverse=True)) else None
    axis = numbers_in([row.cells[0] for row in head[start:] if row.is_numeric()])
    if len(axis) < _FEWEST_POINTS or not is_monotonic(axis):
        return None
    above = head[start - 1]
    if _is_torn(grid, above, head[start]) or above.cells[0].startswith("# "):
        return start
    # A table's first rows may have gaps, so its header need not be the line just above.
    while start > 1 and not above.cells[0] and numbers_in(above.cells):
        start -= 1
        above = head[start - 1]
    return None if _may_be_header(above, is_first=start == 1) else start


def _may_be_header(row: Row, *, is_first: bool) -> bool:
    key = row.cells[0]
    if row.extent < 2 or key.startswith("##") or "=" in key or ":" in key:
        return False
    return is_first or not key or not numbers_in(row.cells) or key.lower() == "id"


def _is_bare_matrix(head: list[Row]) -> bool:
    return head[0].n_filled == head[0].extent and head[0].is_numeric()


def _has_axis_column(grid: Grid) -> bool:
    head = grid.head
    first = numbers_in([row.cells[0] for row in head])
    if len(first) < _FEWEST_POINTS or not is_steady(first):
        return False
    counts_rows = first[:2] in ([0, 1], [1, 2])
    if counts_rows or is_steady(numbers_in(head[0].cells)):
        raise grid.source.refuse(
            "it has no header, and its first column may be an axis or not. Add a header, "
            "or set `layout` to columns (one spectrum a column) or rows."
        )
    return True


def _has_axis_row(head: list[Row]) -> bool:
    """Whether a first row of numbers is an axis, and not a spectrum like those below it."""
    first = numbers_in(head[0].cells)
    second = numbers_in(head[1].cells) if len(head) > 1 else []
    if not second or not is_monotonic(first):
        return False
    if first == list(range(len(first))) or (is_steady(first) and not is_steady(second)):
        return True
    sizes = [median(map(abs, first)), median(map(abs, second))]
    return max(sizes) > 10 * min(sizes)
