"""Finds a channel whose heading is mistyped, and which would otherwise pass for a named column."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np

from ...core.data.cells import fold
from ...core.errors import quote
from ...core.frozen import Notice
from ...core.numerics.arrays import Floats
from ..options import named_targets
from .channels import Channels
from .grid import Grid, Row, numbers_in
from .notation import rough_value

_CHANNELS_COMPARED = 6
_LONGEST_STEP = 3
"""A channel differs from the next by at most this many times the largest step near them."""
_FEWEST_SAMPLES = 3
_SPREAD_FACTOR = 2
"""Across samples, a channel's spread is within this factor of those of the channels near it."""


def check_headings(
    grid: Grid, header: Row, channels: Channels, examples: Sequence[Sequence[str]]
) -> Iterator[Notice]:
    """Refuse a heading that is nearly a channel's position, and warn where only the values are.

    `examples` are the first samples' cells.
    """
    axis, targets = channels.positions, named_targets(grid.source.options)
    for column, heading in enumerate(header.cells):
        if column in axis or not heading:
            continue
        place = f"column {column + 1} of the header ({grid.line(header.line)}) is {quote(heading)}"
        refusal = f"{place}, but the spectrum beside it needs a number there."
        if heading[0].isdigit() and axis.keys() >= {column - 1, column + 1}:
            raise grid.source.refuse(refusal)
        beside = _channels_beside(column, channels)
        if not beside or fold(heading) in targets:
            continue
        values = _values(examples, [column, *beside])
        if not _continues(values):
            continue
        nearest, second = numbers_in([axis[beside[0]], axis[beside[1]]])
        if _nearly_spells(heading, 2 * nearest - second):
            raise grid.source.refuse(refusal)
        if _varies_alike(values):
            detail = (
                f"In {grid.source.label}, {place}, so it was taken as a named column. Its values "
                "continue the spectrum: if it is a channel, head it with its position."
            )
            yield Notice(code="spectrum_guessed", detail=detail)


def _channels_beside(column: int, channels: Channels) -> list[int]:
    """List the channels that run on from a column, nearest first, or none if too few do."""
    for step in 1, -1:
        run = [column + step * distance for distance in range(1, _CHANNELS_COMPARED + 1)]
        if all(one in channels.positions for one in run):
            return run
    return []


def _values(examples: Sequence[Sequence[str]], columns: list[int]) -> Floats:
    """Give (samples, columns) of the samples that have a number in each of these columns."""
    whole = (cells for cells in examples if len(cells) > max(columns))
    rows = [[rough_value(cells[column]) for column in columns] for cells in whole]
    return np.array([row for row in rows if None not in row], float).reshape(-1, len(columns))


def _continues(values: Floats) -> bool:
    """Tell whether, in every sample, the first column is no further off than a channel is."""
    with np.errstate(all="ignore"):
        steps = np.abs(np.diff(values))
        return len(values) > 0 and bool((steps[:, 0] <= _LONGEST_STEP * steps[:, 1:].max()).all())


def _varies_alike(values: Floats) -> bool:
    """Tell whether the first column differs between samples about as much as the others do."""
    with np.errstate(all="ignore"):
        own, *others = values.std(axis=0)
        is_alike = min(others) / _SPREAD_FACTOR < own < max(others) * _SPREAD_FACTOR
    return len(values) >= _FEWEST_SAMPLES and bool(is_alike)


def _nearly_spells(heading: str, position: float) -> bool:
    """Tell whether a heading has all but one of a position's whole digits, as 85O has of 850."""
    digits = f"{np.trunc(position):.0f}"
    blocks = SequenceMatcher(None, digits, heading[:80]).get_matching_blocks()
    return len(digits) >= 3 and sum(block.size for block in blocks) >= len(digits) - 1
