"""Finding the reference values in a table: one column for each target, gaps allowed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from ..errors import InputError, quote, quote_some
from ..frozen import Frozen
from ..numerics.arrays import Floats
from .cells import find_name
from .columns import Label
from .table import Table
from .target import Target

_MOST_TARGETS = 100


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
    """With `y` as a column, if that was given."""
    columns: list[str | None]
    """The table's column for each target; None where it has none."""
    targets: tuple[Target, ...]
    """With any new classes."""
    values: Floats
    """(samples, targets); NaN where a value is missing."""


def find_targets(
    table: Table, options: LabelOptions, defaults: Sequence[str]
) -> tuple[Table, list[str]]:
    """The table, with `y` as a column if that was given, and its columns of reference values."""
    if options.y is not None:
        if options.target is not None:
            raise InputError("Give `target` or `y`, not both.")
        if len(options.y) != table.n_rows:
            raise InputError(f"`y` has {len(options.y)} values for {table.n_rows} samples.")
        return replace(table, columns={**table.columns, defaults[0]: list(options.y)}), [
            defaults[0]
        ]
    if options.target is not None:
        wanted = [options.target] if isinstance(options.target, str) else options.target
        names = [table.require(name, "target") for name in wanted]
        if len(set(names)) < len(names):
            raise InputError(f"`target` names a column twice: {quote_some(names)}.")
        return table, names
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


def read_references(
    table: Table, options: LabelOptions, targets: Sequence[Target], *, every_row: bool = False
) -> References:
    """For a model that has its targets already. A table need not hold them all.

    With `every_row`, rows that have no value at all are kept.
    """
    names = [target.name for target in targets]
    table, found = find_targets(table, options, names)
    if len(names) == len(found) == 1:
        return encode_references(table, found, targets, every_row)
    columns: dict[str, str] = {}
    for column in found:
        if (name := find_name(column, names)) is None:
            raise InputError(
                f"{quote(column)} is none of the model's targets, which are {quote_some(names)}. "
                "Head each column of reference values with its target's name."
            )
        columns[name] = column
    return encode_references(table, [columns.get(name) for name in names], targets, every_row)


def encode_references(
    table: Table, columns: Sequence[str | None], targets: Sequence[Target], every_row: bool = False
) -> References:
    encoded = [
        target.encode(table, name) if name is not None else (target, np.full(table.n_rows, np.nan))
        for target, name in zip(targets, columns, strict=True)
    ]
    values = np.column_stack([y for _, y in encoded])
    if (blank := np.isnan(values).all(axis=1)).any() and not every_row:
        raise InputError(
            f"The target {quote_some(filter(None, columns))} is missing for "
            f"{table.place(int(blank.argmax()))} ({blank.sum()} samples in all). Fill it in, or "
            "leave those samples out."
        )
    return References(table, list(columns), tuple(target for target, _ in encoded), values)
