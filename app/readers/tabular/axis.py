"""Tells whether a spectral axis runs down a block of numbers, so that its columns are spectra."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise, takewhile

from ...core.data.cells import fold
from ..labels import axis_unit_in
from ..options import named_targets
from .block import Block, holds_values, names_axis
from .grid import FEWEST_POINTS, YEARS, Grid, Row, is_monotonic, is_smooth, is_steady, numbers_in
from .headings import NAMES_SAMPLES, Role, roles
from .notation import rough_value
from .signals import are_pairs
from .vendors import vendor_of

_FEWEST_SMOOTH_POINTS = 10
_FEWEST_ROUGH_POINTS = 64
"""An even column that is shorter than this, beside rough values, is more likely a table's."""
_SPECTRAL_RANGE = (100, 50_000)
"""Wavelengths in nm and wavenumbers lie in here. Times and row numbers start below it."""
_WIDEST_SCALE = 100
"""The spectra of one file seldom differ in height by more than this factor."""
_SPECTRA_EXAMINED = 20


class AxisDirection(Enum):
    """What the headings and the numbers say of the direction of the axis."""

    DOWN = auto()
    PROBABLY_DOWN = auto()
    """Only the shape of the numbers says so."""
    EITHER_WAY = auto()
    """The header and the first column both run like an axis, with smooth values along each."""
    NOT_DOWN = auto()


def find_axis(grid: Grid, block: Block) -> AxisDirection:
    if block.is_fixed or grid.source.options.layout == "columns":
        return AxisDirection.DOWN
    header, body = block.header, grid.head[block.start :]
    if header and names_axis(header) and _heads_spectra(header, body):
        return AxisDirection.DOWN
    is_numbered = header and header.n_filled == header.extent and numbers_in(header.cells)
    if not is_numbered and are_pairs(header.cells if header else [], body):
        return AxisDirection.DOWN
    if header is None:
        return _without_header(grid, block.start)
    if header.extent == 1 and roles(header.cells[:1])[0].is_axis and body[0].extent > 1:
        return AxisDirection.DOWN
    headings = list(map(fold, header.cells[: header.extent]))
    has_target = not named_targets(grid.source.options).isdisjoint(headings)
    if header.extent != body[0].extent or headings[0] == "id" or has_target:
        return AxisDirection.NOT_DOWN
    return _by_numbers(header.cells[: header.extent], body)


def _first_column(body: list[Row]) -> list[float]:
    margin = body[0].margin
    return numbers_in([row.cell(margin) for row in body if holds_values(row)])


def _heads_spectra(header: Row, body: list[Row]) -> bool:
    """Tell whether a header that names an axis stands over spectra, and not over a table."""
    found = [role for role in roles(header.cells[: header.extent]) if role is not Role.BLANK]
    if all(role.is_axis for role in found):
        return False
    if Role.OTHER not in found:
        return True
    if not found[0].is_axis:
        return _has_inner_axis(header, body)
    first_table = list(takewhile(lambda row: not row.cells[0][:1].isalpha(), body))
    down, across = _first_column(first_table or body), numbers_in(header.cells)
    # "Wavelength, 900, 902, ..." may also head one sample a row, with numbers for names.
    is_corner = len(across) >= _FEWEST_SMOOTH_POINTS and is_steady(across) and _is_spectral(across)
    if is_corner and found[0] is not Role.PIXEL and _are_names(down):
        return False
    # "wavelength, temperature, yield" is an ordinary table, unless the first runs one way.
    return is_monotonic(down) and (len(down) >= FEWEST_POINTS or len(found) == 2 or is_steady(down))


def _has_inner_axis(header: Row, body: list[Row]) -> bool:
    """Tell whether an axis that is not the first column stands among smooth spectra."""
    columns = _columns(body, range(min(header.extent, _SPECTRA_EXAMINED)))
    found = roles(header.cells[: len(columns)])
    axis = columns.pop(found.index(min(found)))
    return is_steady(axis) and _are_smooth(columns) and _have_bands(columns)


def _without_header(grid: Grid, start: int) -> AxisDirection:
    """Judge a block that starts the file, or has only an instrument's notes above it."""
    body = grid.head[start:]
    down, width = _first_column(body), body[0].extent
    if width == 1:
        is_down = start == 0 and len(body) > 1
    elif width == 2 and vendor_of(grid.head[:start]):
        is_down = True
    elif width == 2:
        are_pairs_only = not any(row.extent > 2 and holds_values(row) for row in body[:50])
        # Detectors may overlap further on, so the start of a bare file decides.
        first, fewest = (down, FEWEST_POINTS) if start else (down[:3], 2)
        in_order = first in (sorted(first), sorted(first, reverse=True))
        is_down = are_pairs_only and len(first) >= fewest and in_order
    elif start:
        return _by_numbers([""] * width, body)
    else:
        is_down = len(down) >= FEWEST_POINTS and is_steady(down)
        if is_down and (down[:2] in ([0, 1], [1, 2]) or is_steady(numbers_in(body[0].cells))):
            raise grid.source.refuse(
                "it has no header, and its first column may be an axis or not. Add a header, "
                "or set `layout` to columns (one spectrum a column) or rows."
            )
    return AxisDirection.DOWN if is_down else AxisDirection.NOT_DOWN


def _by_numbers(headings: list[str], body: list[Row]) -> AxisDirection:
    """Judge a block whose headings say nothing that is known, in whatever language."""
    corner, down = fold(headings[0]), _first_column(body)
    if len(down) < FEWEST_POINTS or not is_steady(down) or body[0].margin:
        return AxisDirection.NOT_DOWN
    has_unit = axis_unit_in(corner) is not None
    is_pair, names = len(headings) == 2, numbers_in(headings[1:])
    if is_pair and roles(headings[1:]) == [Role.SIGNAL]:
        return AxisDirection.DOWN if has_unit else AxisDirection.PROBABLY_DOWN
    if not has_unit and _are_names(down):
        return AxisDirection.NOT_DOWN
    columns = _columns(body, range(1, min(len(headings), _SPECTRA_EXAMINED)))
    is_smooth_down, is_long = _are_smooth(columns), len(down) >= _FEWEST_ROUGH_POINTS
    has_bands = is_smooth_down and _have_bands(columns)
    if has_unit and (has_bands or is_long or len(headings) >= _FEWEST_ROUGH_POINTS):
        return AxisDirection.DOWN
    if has_unit and is_smooth_down and _is_spectral(down):
        return AxisDirection.PROBABLY_DOWN
    rows = (_values(row.cells[1:]) for row in body[:_SPECTRA_EXAMINED])
    is_smooth_across = is_steady(names) and _are_smooth(list(rows))
    if has_bands and _is_spectral(down):
        return AxisDirection.EITHER_WAY if is_smooth_across else AxisDirection.PROBABLY_DOWN
    # Beside rough values, only a long axis counts, under headings that a table would not have.
    is_unnamed = corner in ("", "x") or (is_pair and corner not in NAMES_SAMPLES)
    may_be_names = not names or (_counts(names) and _is_spectral(down) and not is_smooth_across)
    is_axis = is_long and is_unnamed and may_be_names and not _counts(down)
    return AxisDirection.PROBABLY_DOWN if is_axis else AxisDirection.NOT_DOWN


def _columns(body: list[Row], columns: range) -> list[list[float]]:
    return [_values([row.cell(column) for row in body]) for column in columns]


def _values(cells: Sequence[str]) -> list[float]:
    return [value for value in map(rough_value, cells) if value is not None]


def _are_smooth(series: list[list[float]]) -> bool:
    smooth = sum(len(one) >= _FEWEST_SMOOTH_POINTS and is_smooth(one) for one in series)
    return 4 * smooth >= 3 * len(series) > 0


def _have_bands(columns: list[list[float]]) -> bool:
    """Tell spectra, which rise and fall on one scale, from the columns of a sorted table."""
    heights = [max(map(abs, column)) for column in columns if column]
    trends = sum(abs(c[-1] - c[0]) >= 0.9 * (max(c) - min(c)) for c in columns if c)
    share_scale = max(heights) <= _WIDEST_SCALE * sorted(heights)[len(heights) // 4]
    return share_scale and 2 * trends < len(columns)


def _is_spectral(positions: Sequence[float]) -> bool:
    low, high = min(positions), max(positions)
    are_years = low in YEARS and high in YEARS
    # A Raman shift may start near zero, but not by counting from it.
    starts_high = low >= _SPECTRAL_RANGE[0] or (low not in (0, 1) and not low.is_integer())
    return starts_high and 2 * _SPECTRAL_RANGE[0] < high <= _SPECTRAL_RANGE[1] and not are_years


def _are_names(numbers: Sequence[float]) -> bool:
    """Tell whether numbers are whole, and lie where no spectral axis does."""
    return bool(numbers) and all(map(float.is_integer, numbers)) and not _is_spectral(numbers)


def _counts(numbers: Sequence[float]) -> bool:
    return all(a.is_integer() and abs(b - a) == 1 for a, b in pairwise(numbers))
