"""Reads a grid of cells in three steps: find the table, find its axis, and type its columns.

If the axis runs down the block of numbers, each column is a spectrum. Otherwise each row is a
sample, and any axis is in the header. `notation` then turns the cells into numbers.
"""

from statistics import median

from ...core.data.table import Table
from ...core.errors import quote
from .axis import AxisDirection, find_axis
from .block import find_block
from .columns import read_columns
from .grid import Grid, Row, is_monotonic, is_steady, numbers_in
from .long import read_long
from .matrix import read_matrix
from .orange import as_declared
from .rows import read_rows
from .signals import may_be_axis


def read_grid(grid: Grid) -> Table:
    grid = as_declared(grid)
    label, layout = grid.source.label, grid.source.options.layout
    if grid.kinds is not None:
        return read_rows(grid)
    if layout == "rows":
        return _read_by_row(grid)
    if table := read_long(grid):
        return table
    block = find_block(grid)
    if block is None and layout == "columns":
        raise grid.source.refuse("`layout` is columns, but it has no columns of numbers.")
    axis = find_axis(grid, block) if block else AxisDirection.NOT_DOWN
    if block and axis is AxisDirection.DOWN:
        return read_columns(grid, block)
    if block and axis is AxisDirection.PROBABLY_DOWN:
        detail = (
            f"The first column of {label} was taken as the axis of a spectrum. "
            "If each row is a sample, set `layout` to rows."
        )
        return read_columns(grid, block).warn("layout_guessed", detail)
    table = _read_by_row(grid)
    if axis is AxisDirection.EITHER_WAY:
        detail = (
            f"The header and the first column of {label} both run like an axis. Each row was "
            "taken as a sample. If each column is one, set `layout` to columns."
        )
        return table.warn("layout_guessed", detail)
    axes = (name for name, cells in table.columns.items() if may_be_axis(name, cells))
    if not table.spectra and (name := next(axes, None)):
        detail = (
            f"Column {quote(name)} of {label} runs like an axis, but each row was taken as a "
            "sample. If it holds spectra, put each axis before its values, and keep only columns "
            "of numbers. Otherwise set `layout` to rows."
        )
        return table.warn("layout_guessed", detail)
    return table


def _read_by_row(grid: Grid) -> Table:
    first = grid.head[0]
    is_bare = first.n_filled == first.extent and first.is_numeric()
    return read_matrix(grid) if is_bare and not _starts_with_axis(grid.head) else read_rows(grid)


def _starts_with_axis(head: list[Row]) -> bool:
    """Tell whether a first row of numbers is an axis, and not a spectrum like those below it."""
    first = numbers_in(head[0].cells)
    second = numbers_in(head[1].cells) if len(head) > 1 else []
    if not second or not is_monotonic(first):
        return False
    if first == list(range(len(first))) or (is_steady(first) and not is_steady(second)):
        return True
    sizes = [median(map(abs, first)), median(map(abs, second))]
    return max(sizes) > 10 * min(sizes)
