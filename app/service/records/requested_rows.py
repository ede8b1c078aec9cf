"""Applying the options of recording to a table, before any of its samples is answered."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...core.data.dates import day_order
from ...core.data.scales import settle_scales
from ...core.data.schema import Schema
from ...core.data.table import BadRowsError, Table
from ...core.errors import InputError
from ...core.frozen import Frozen
from ...settings import Settings
from .dating import times_in_column
from .options import RecordingOptions


def requested_rows(table: Table, schema: Schema, options: Frozen, settings: Settings) -> Table:
    """Return the rows that are to be answered, and refuse what could not then be recorded."""
    if not isinstance(options, RecordingOptions):
        return table
    if options.check and not options.records(settings):
        raise InputError("A check sample is charted from its recorded results. Set `record` too.")
    if options.rows:
        table = _take(_as_a_whole(table, schema), options.rows)
    if column := options.measured_column:
        table, _ = table.attempt(lambda rest: times_in_column(rest, column, options.measured_zone))
    return table


def _as_a_whole(table: Table, schema: Schema) -> Table:
    """Settle what the rows decide together, so that each is read as it is among the others."""
    orders = {day_order(cells)[0] for cells in table.columns.values()} - {None}
    if len(orders) == 1:
        table = replace(table, day_first=orders.pop())
    with suppress(BadRowsError):  # Those rows are refused later, if they are among the wanted.
        table = settle_scales(table, schema.darkness)
    return table


def _take(table: Table, ranges: str) -> Table:
    wanted = np.zeros(table.n_sent, bool)
    for part in ranges.split(","):
        first, _, last = part.partition("-")
        if not int(first) <= int(last or first) < table.n_sent:
            raise InputError(f"`rows` has {part}, but the rows are 0 to {table.n_sent - 1}.")
        wanted[int(first) : int(last or first) + 1] = True
    if not len(rows := np.flatnonzero(wanted[table.row_numbers])):
        raise InputError("None of the `rows` could be read.")
    return table.take(rows)
