"""Reads the two extra header rows of Orange's tables: each column's type, and its role."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from ...core.data.layout import Kind
from .grid import Grid, Row

_TYPES: dict[str, Kind] = {
    **dict.fromkeys(("continuous", "numeric", "c", "n"), "continuous"),
    **dict.fromkeys(("discrete", "categorical", "d", "string", "text", "s"), "nominal"),
    **dict.fromkeys(("time", "t"), "date"),
}
_ROLES = frozenset({"class", "meta", "ignore", "weight", "c", "m", "i", "w"})


def as_declared(grid: Grid) -> Grid:
    """Give the grid the kinds that those rows declare, and remove the rows."""
    if len(grid.head) < 3:
        return grid
    names, types, third = grid.head[:3]
    has_roles = third.line == types.line + 1
    roles = [set(cell.split()) for cell in third.cells] if has_roles else []
    # A type may also be a list of levels, and a role may be key=value.
    if not (
        any(cell in _TYPES for cell in types.cells)
        and all(cell in _TYPES or " " in cell or not cell for cell in types.cells)
        and all(word in _ROLES or "=" in word for words in roles for word in words)
        and (max(map(len, types.cells)) > 1 or grid.source.name.lower().endswith(".tab"))
    ):
        return grid
    kinds: dict[str, Kind] = {}
    for column, name in enumerate(names.cells):
        kind = _TYPES.get(types.cell(column) or "c", "nominal")
        if kind != "continuous" or (column < len(roles) and roles[column] & _ROLES):
            kinds[name] = kind
    return replace(grid, format="orange", rows=partial(_rows, grid, 2 + has_roles), kinds=kinds)


def _rows(grid: Grid, n_header_rows: int) -> Iterator[Row]:
    yield grid.head[0]
    for line, cells in islice(grid.rows(), n_header_rows, None):
        if any(known := ["" if cell == "?" else cell for cell in cells]):
            yield Row(line, known)
