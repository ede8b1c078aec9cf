"""Naming the rows that `skip_bad` left out, and placing them among the answers."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...core.data.cells import as_text, is_missing
from ...core.data.table import Skipped, Table


class SkippedSample(Skipped):
    """A file or row that has no answer."""

    id: str
    """The id that its answer would have had, or the name of a file that could not be read."""
    position: int
    """How many of the answers come before it."""


def skipped_samples(
    table: Table, id_column: str | None, scans: Sequence[Sequence[int]] | None
) -> Iterator[SkippedSample]:
    """Yield them in the order sent. `scans` has the rows of answers that are averages."""
    answered = np.sort(table.row_numbers[[rows[0] for rows in scans] if scans else slice(None)])
    for row in sorted(table.skipped_rows, key=lambda one: one.number):
        cell = row.cells.get(id_column) if id_column else None
        name = row.name or str(row.number) if is_missing(cell) else as_text(cell)
        position = int(answered.searchsorted(row.number))
        yield SkippedSample(**dict(row.reason), id=name, position=position)
    placed = {row.reason for row in table.skipped_rows}
    for other in table.skipped:
        if other not in placed:
            yield SkippedSample(**dict(other), id=other.source, position=len(answered))
