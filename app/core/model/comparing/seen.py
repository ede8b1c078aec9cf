"""Recognising the specimens that a version was fitted, adjusted or transferred on."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ...data.cells import as_text, is_missing
from ...data.schema import Queries
from ...data.table import Table
from ...numerics.arrays import Flags, Floats
from ..instruments.standards import StandardSet
from ..model import Model

_REUSED = re.compile(r" \(\d+\)$")
"""A specimen that was taken from the results has this ending if an earlier one had its name."""


def seen_before(
    model: Model, table: Table, queries: Queries, id_option: str | None, y: Mapping[int, Floats]
) -> Flags:
    """Mark the queries that repeat a standard, or that have a known specimen's name and value.

    `y` holds the queries' reference values, by the number of their target.
    """
    seen = _repeat_corrections(model, queries)
    for number, own in y.items():
        known = _named_specimens(model, number)
        for names in _names_of(table, model, id_option, queries.ids):
            seen |= [pair in known for pair in zip(names, own.tolist(), strict=True)]
    return seen


def _corrections(model: Model) -> list[StandardSet]:
    """Give the samples that the model was adjusted or transferred on."""
    adjusted = [one.samples for one in model.adjustments]
    return [*adjusted, model.instrument.standards] if model.instrument else adjusted


def _repeat_corrections(model: Model, queries: Queries) -> Flags:
    """Know those samples by their spectra too, as an id or a value may have been corrected."""
    n_channels = model.training.schema.layout.n_channels
    known = {row.tobytes() for one in _corrections(model) for row in one.spectra.astype("f4")}
    spectra = queries.values[:, :n_channels].astype("f4")
    return np.array([n_channels > 0 and row.tobytes() in known for row in spectra], bool)


def _names_of(
    table: Table, model: Model, id_option: str | None, ids: list[str]
) -> list[Sequence[str | None]]:
    """Give the rows' ids, unless they are only row numbers, and their groups if they have any."""
    schema = model.training.schema
    names: list[Sequence[str | None]] = []
    if table.names or schema.find_id_column(table, id_option):
        names.append(ids)
    if column := schema.find_group_column(table):
        names.append([None if is_missing(one) else as_text(one) for one in table.columns[column]])
    return names


def _named_specimens(model: Model, number: int) -> set[tuple[str, float]]:
    """Give the name and reference value of each specimen that a target was fitted or corrected on.

    Another scan of one has both again. The name alone proves nothing, as names are used anew.
    """
    training, schema = model.training, model.training.schema
    y = training.references[:, number].tolist()
    pairs = zip(training.ids.tolist(), y, strict=True)
    known = {(name, value) for name, value in pairs if schema.id_column or not name.isdigit()}
    if schema.group_column:
        cells = zip(training.notes()[schema.group_column], y, strict=True)
        known |= {(as_text(cell), value) for cell, value in cells if not is_missing(cell)}
    for one in _corrections(model):
        known |= {*zip(one.record.ids, one.references(training, number), strict=True)}
    return known | {(_REUSED.sub("", name), value) for name, value in known}
