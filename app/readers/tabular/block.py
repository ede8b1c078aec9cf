"""Finds the block of numbers in a grid, and the header that belongs to it."""

from dataclasses import dataclass

from ...core.data.cells import fold, is_missing
from .grid import FEWEST_POINTS, Grid, Row, is_steady, numbers_in
from .headings import NAMES_SAMPLES, is_unit_row, roles
from .notation import rough_number, rough_value
from .vendors import vendor_of

_MOST_LABEL_ROWS = 30
_CELLS_EXAMINED = 20


@dataclass(frozen=True)
class Block:
    """Rows that start with a number. They are spectra if an axis runs down them."""

    start: int
    """The index of its first row in the grid."""
    header: Row | None
    """Rows of units, or of the samples' properties, may stand between it and the numbers."""
    is_fixed: bool = False
    """Whether the header is not written in the file, because the format fixes the columns."""


def find_block(grid: Grid) -> Block | None:
    head = grid.head
    vendor = vendor_of(head[:1])
    fixed = list(vendor.headings) if vendor else []
    if fixed and (start := _find_start(head, len(fixed))):
        return Block(start, Row(0, fixed), is_fixed=True)
    if fixed and head[1:] and head[1].extent == 1:  # The later USGS library has no axis column.
        return Block(1, Row(0, fixed[1:2]), is_fixed=True)
    if (start := _find_start(head, 2)) is None and (start := _find_start(head, 1)) is None:
        return None
    if start == 0:
        series = _series_header(head)
        return Block(0, series, is_fixed=series is not None)
    index = _find_named_header(grid, start)
    if index is None and (label := _find_lone_label(head, start)):
        return Block(start, label)
    if index is None and (index := _find_other_header(grid, start)) is None:
        return Block(start, None)
    # A first point whose cells are bad is still a point, so that it is reported.
    points = (at for at in range(index + 1, start) if _is_point(head[at]))
    header, start = head[index], next(points, start)
    if index and names_axis(header) and _is_units_of(header, head[index - 1], head[start]):
        above = head[index - 1]
        corner = above.cells[0] if names_axis(above) else header.cells[0]
        header = Row(above.line, [corner, *above.cells[1:]])
    return Block(start, header)


def names_axis(row: Row) -> bool:
    """Tell whether a row is a header such as "Wavenumber, Intensity"."""
    words = [cell for cell in row.cells[:5] if rough_number(cell) is None]
    is_setting = row.n_filled == 2 and bool(numbers_in(row.cells))  # Such as "Wavelength, 785".
    return row.n_filled > 1 and not is_setting and any(role.is_axis for role in roles(words))


def holds_values(row: Row) -> bool:
    """Tell whether a row starts with a number, and has more numbers than words."""
    cells = [cell for cell in row.cells[:_CELLS_EXAMINED] if cell]
    if not cells or rough_number(cells[0]) is None:
        return False
    words = sum(rough_value(cell) is None and not is_missing(cell) for cell in cells)
    return 2 * words < len(cells)


def _find_start(head: list[Row], narrowest: int) -> int | None:
    """Find the first row of numbers that most of the next few rows are like."""
    margin = min(row.margin for row in head)
    for index, row in enumerate(head):
        if row.extent >= narrowest and rough_number(row.cell(margin)) is not None:
            run = head[index : index + FEWEST_POINTS]
            alike = sum(
                (other.extent == row.extent or len(other.cells) == len(row.cells) > 2)
                and holds_values(other)
                for other in run
            )
            if 2 * alike > len(run) or (index == 0 and 2 * alike == len(run)):
                return index
    return None


def _is_point(row: Row) -> bool:
    return not row.cells[0][:1].isalpha() and bool(numbers_in(row.cells[:_CELLS_EXAMINED]))


def _fits(row: Row, first: Row) -> bool:
    """Tell whether a row spans the block. A name may stand above only the first of a pair."""
    return row.extent >= max(2, first.extent - (first.extent >= 4))


def _is_torn(grid: Grid, row: Row, first: Row) -> bool:
    """Tell whether spaces split headings such as "Raman shift", so that they fit no columns."""
    return grid.separator == " " and row.extent != first.extent


def _find_named_header(grid: Grid, start: int) -> int | None:
    """Find the nearest row above the numbers that names an axis."""
    head, first = grid.head, grid.head[start]
    reach = _MOST_LABEL_ROWS if first.extent > 2 else 2
    for index in range(start - 1, max(-1, start - 1 - reach), -1):
        row = head[index]
        is_near = _fits(row, first) or all(map(_is_point, head[index + 1 : start - 1]))
        if is_near and names_axis(row) and not _is_torn(grid, row, first):
            return index
    return None


def _is_units_of(row: Row, above: Row, first: Row) -> bool:
    """Tell whether a row such as "nm, AU, AU" only gives the units of the header above it."""
    if not is_unit_row(row) or not _fits(above, first):
        return False
    repeats_one_unit = first.extent > 2 and len({*row.cells[1 : first.extent]}) == 1
    return names_axis(above) or (repeats_one_unit and all(above.cells[1 : first.extent]))


def _find_lone_label(head: list[Row], start: int) -> Row | None:
    """Make a header from a line such as "[nm]", and any row of names above it."""
    label, width = head[start - 1], head[start].extent
    if label.extent > 1 or not roles(label.cells[:1])[0].is_axis:
        return None
    rows = head[max(0, start - _MOST_LABEL_ROWS) : start]
    named = (row for row in rows if fold(row.cells[0]) in NAMES_SAMPLES and row.n_filled == width)
    names = next((row.cells[1:width] for row in named), [""] * (width - 1))
    return Row(label.line, [label.cells[0], *names])


def _find_other_header(grid: Grid, start: int) -> int | None:
    """Find the top of the rows that span the block, unless they are an instrument's notes."""
    head, first = grid.head, grid.head[start]
    index = start - 1
    while index and _fits(head[index - 1], first) and _is_below_header(head, index, first):
        index -= 1
    return None if _is_note(grid, index, first) else index


def _is_below_header(head: list[Row], index: int, first: Row) -> bool:
    row, above = head[index], head[index - 1]
    if is_unit_row(row) or (not row.cells[0] and _is_point(row) and first.extent == 2):
        return True
    return above.extent == first.extent > 2 and not _has_key(above)


def _has_key(row: Row) -> bool:
    return row.cells[0].startswith(("##", "# ")) or ":" in row.cells[0] or "=" in row.cells[0]


def _is_note(grid: Grid, index: int, first: Row) -> bool:
    row = grid.head[index]
    if _has_key(row) or (grid.separator == " " and {":", "="} & {*"".join(row.cells)}):
        return True
    if first.extent != 2:
        return row.extent < max(1, first.extent - 1)
    is_setting = index > 0 and fold(row.cells[0]) not in ("", "id") and bool(numbers_in(row.cells))
    is_export = vendor_of(grid.head[: index + 1]) is not None
    return row.extent < 2 or is_setting or is_export or _is_torn(grid, row, first)


def _series_header(head: list[Row]) -> Row | None:
    """Name the columns of a map with no header, where a position stays as the axis advances."""
    first, n_positions = head[: 2 * FEWEST_POINTS], head[0].extent - 2
    if not 1 <= n_positions <= 3 or len(first) < 2 * FEWEST_POINTS:
        return None
    stays = len({tuple(row.cells[:n_positions]) for row in first}) == 1
    if stays and is_steady(numbers_in([row.cell(n_positions) for row in first])):
        return Row(0, [*["#X"] * n_positions, "#Wave", "#Intensity"])
    return None
