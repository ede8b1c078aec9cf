"""Finds the reference values in a table, which has a column for each target and may have gaps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from ..errors import InputError, quote, quote_some
from ..frozen import Frozen
from ..numerics.arrays import Flags, Floats
from .cells import Cell, find_name, fold
from .columns import Label
from .form import with_columns
from .quantities import is_censored
from .schema import read_ids
from .table import Table
from .target import Target

SUBSTANCE = "name"
"""The target of a library whose files are named by substance."""

_MOST_TARGETS = 100
_MOST_NAMED = 50


class LabelOptions(Frozen):
    target: str | Annotated[list[str], Field(min_length=1, max_length=_MOST_TARGETS)] | None = None
    """The column that holds the reference values, or a list of such columns."""
    y: Annotated[list[Label | None], Field(fail_fast=True)] | None = None
    """The reference values as a list, one a sample, in place of `target`."""
    id: str | None = None
    """The column of sample ids. Default: `id`, else the file name, else the row number."""


@dataclass(frozen=True)
class References:
    table: Table
    """The table without the rows that have no value. A listed `y` is a column of it."""
    columns: list[str | None]
    """The table's column for each target, or None where it has none."""
    targets: tuple[Target, ...]
    """The targets, with any classes that are new in this table."""
    values: Floats
    """The values, of shape (samples, targets), with NaN where one is missing."""


def find_targets(
    table: Table, options: LabelOptions, defaults: Sequence[str]
) -> tuple[Table, list[str]]:
    """Find the columns of reference values. A listed `y` is added to the table as one."""
    if options.y is not None:
        if options.target is not None:
            raise InputError("Give `target` or `y`, not both.")
        if len(options.y) != table.n_sent:
            raise InputError(f"`y` has {len(options.y)} values for {table.n_sent} samples.")
        listed: list[Cell] = [options.y[row] for row in table.row_numbers.tolist()]
        return replace(table, columns={**table.columns, defaults[0]: listed}), [defaults[0]]
    if options.target is not None:
        wanted = [options.target] if isinstance(options.target, str) else options.target
        table = with_columns(table, wanted)
        names = [table.require(name, "target") for name in wanted]
        if len(set(names)) < len(names):
            raise InputError(f"`target` names a column twice: {quote_some(names)}.")
        return table, names
    table = with_columns(table, defaults)
    names = [name for default in defaults if (name := find_name(default, table.columns))]
    if not names and table.spectra and len(defaults) == 1:
        names = [name] if (name := find_name("y", table.columns)) else []
    if names:
        return table, names
    raise InputError(
        f"The reference values are missing: there is no column {quote_some(defaults)}. Name theirs "
        "with `target`, list them as `y`, or send a table of them as `references`. "
        f"The named columns are: {quote_some(table.columns, 30)}."
    )


def name_by_files(table: Table, *, always: bool) -> Table:
    """Give spectra that have no named values a class, from the names of their files.

    Names that differ only in their numbers (scan1, scan2) are classes only with `always`.
    """
    if table.substances is None or table.columns:
        return table
    names: list[Cell] = list(table.substances)
    if (
        not always
        and len({re.sub(r"[\W\d_]+", "", fold(name)) for name in set(table.substances)}) < 2
    ):
        return table
    detail = (
        f"No reference values were sent, so each spectrum's class is taken from the name of its "
        f"file or folder: {quote_some(dict.fromkeys(names), 5)}. For others, send `references`."
    )
    named = replace(table, columns={SUBSTANCE: names}, kinds={SUBSTANCE: "nominal"}, typed=True)
    return named.warn("named_by_file", detail)


def read_references(
    table: Table, options: LabelOptions, targets: Sequence[Target], *, every_row: bool = False
) -> References:
    """Read the reference values of a model's own targets. A table need not hold them all.

    With `every_row`, rows that have no value at all are kept.
    """
    return table.attempt(lambda rest: _read(rest, options, targets, every_row))[1]


def _read(
    table: Table, options: LabelOptions, targets: Sequence[Target], every_row: bool
) -> References:
    names = [target.name for target in targets]
    if names == [SUBSTANCE] and targets[0].classes and options.target is None and options.y is None:
        table = name_by_files(table, always=True)
    table, found = find_targets(table, options, names)
    if len(names) == len(found) == 1:
        return encode_references(table, found, targets, options.id, every_row)
    columns: dict[str, str] = {}
    for column in found:
        if (name := find_name(column, names)) is None:
            raise InputError(
                f"{quote(column)} is none of the model's targets, which are {quote_some(names)}. "
                "Head each column of reference values with its target's name."
            )
        columns[name] = column
    return encode_references(
        table, [columns.get(name) for name in names], targets, options.id, every_row
    )


def encode_references(
    table: Table,
    columns: Sequence[str | None],
    targets: Sequence[Target],
    id_option: str | None,
    every_row: bool = False,
) -> References:
    encoded = [
        target.encode(table, name) if name is not None else (target, np.full(table.n_rows, np.nan))
        for target, name in zip(targets, columns, strict=True)
    ]
    values = np.column_stack([y for _, y in encoded])
    blank = np.count_nonzero(~np.isnan(values), axis=1) == 0
    if blank.all() and not every_row:
        raise InputError(
            f"The target {quote_some(filter(None, columns))} is missing, or only a limit such as "
            "<0.5, for every sample. Fill it in."
        )
    if np.isnan(values).any():
        table = _name_gaps(table, columns, np.isnan(values), blank & (not every_row), id_option)
    if blank.any() and not every_row:
        table, values = table.take(np.flatnonzero(~blank)), values[~blank]
    return References(table, list(columns), tuple(target for target, _ in encoded), values)


def _name_gaps(
    table: Table, columns: Sequence[str | None], gaps: Flags, left_out: Flags, id_option: str | None
) -> Table:
    """Add warnings that name each censored value, and each other row that is left out."""
    id_column = find_name(id_option or "id", table.columns)
    ids = read_ids(table, id_column) if id_column or table.names else None

    def listed(rows: list[int]) -> str:
        if ids:
            return quote_some((ids[row] for row in rows), _MOST_NAMED)
        others = f" and {len(rows) - _MOST_NAMED} more" if len(rows) > _MOST_NAMED else ""
        return ", ".join(map(table.place, rows[:_MOST_NAMED])) + others

    for name, empty in zip(columns, gaps.T, strict=True):
        cells = table.columns[name] if name else []
        if cells and (rows := [r for r in np.flatnonzero(empty).tolist() if is_censored(cells[r])]):
            left_out[rows] = False
            table = table.warn(
                "censored_target",
                f"The target {quote(name)} is only a limit, such as {quote(cells[rows[0]])}, for "
                f"{listed(rows)}. Those values were left out, so the range stops short of them.",
            )
    if not (rows := np.flatnonzero(left_out).tolist()):
        return table
    names = quote_some(filter(None, columns))
    detail = f"The target {names} is missing for {listed(rows)}. Those samples were left out."
    return table.warn("missing_target", detail)
