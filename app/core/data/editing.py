"""Adding samples to a training set, and retiring them."""

from dataclasses import replace

import numpy as np

from ..errors import ConflictError, InputError, NotFoundError, quote, quote_some
from ..numerics.arrays import Floats, Integers
from .cells import Cell, as_text, as_typed, find_name, is_missing
from .columns import ColumnOptions, Levels, decode_column, encode_column
from .layout import Feature
from .schema import read_ids
from .spectra import align_all, resampling_warning
from .table import Spectra, Table
from .training_set import (
    SPECTRUM,
    DataOptions,
    LabelOptions,
    TrainingSet,
    build_training_set,
    find_target,
)


def as_table(training: TrainingSet, rows: Integers) -> Table:
    """Some training samples as they could have been sent."""
    schema, samples = training.schema, training.samples
    layout, values = schema.layout, samples.values[rows]
    columns = {name: [cells[row] for row in rows] for name, cells in training.notes().items()}
    for index, feature in enumerate(layout.columns, layout.n_channels):
        columns[feature.name] = decode_column(feature, values[:, index])
    columns[schema.target.name] = [schema.target.label(y) for y in samples.y[rows].tolist()]
    spectra = _as_sent(training, values[:, : layout.n_channels])
    return Table(len(rows), columns, spectra, names=samples.ids[rows].tolist())


def _as_sent(training: TrainingSet, spectra: Floats) -> tuple[Spectra, ...]:
    order = slice(None, None, -1 if training.schema.descending else 1)
    axis = training.schema.layout.axis.positions
    return (Spectra(spectra[:, order], axis[order]),) if len(axis) else ()


def retire_sample(training: TrainingSet, sample_id: str) -> TrainingSet:
    ids = training.samples.ids
    kept = np.flatnonzero(ids != sample_id)
    if len(kept) == len(ids):
        raise NotFoundError(
            f"No training sample has the id {quote(sample_id)}. The ids are: "
            f"{quote_some(ids.tolist())}."
        )
    if not len(kept):
        raise InputError("That is the last training sample. Delete the model instead.")
    return _rebuild(training, as_table(training, kept), training.n_received)


def add_samples(training: TrainingSet, table: Table, options: LabelOptions) -> TrainingSet:
    schema, layout = training.schema, training.schema.layout
    table, target_name = find_target(table, options, schema.target.name)
    every_channel = np.ones(layout.n_channels, bool)
    # Encoding the new rows alone first gives errors that name their own lines.
    schema.encode(table, every_channel, options.id)
    target, y = schema.target.encode(table, target_name)
    id_column = schema.find_id_column(table, options.id)
    ids = read_ids(table, id_column, training.n_received)
    if taken := sorted(set(ids).intersection(training.samples.ids.tolist())):
        raise ConflictError(
            f"The model already has samples with the ids {quote_some(taken)}. "
            "Retire them first, or give the new ones other ids."
        )
    old = as_table(training, np.arange(len(training.samples)))
    new: dict[str, list[Cell]] = {target.name: [target.label(code) for code in y.tolist()]}
    names = schema.find_columns(table)
    for feature, name, levels in zip(layout.columns, names, schema.levels, strict=True):
        new[feature.name] = _respelled(table, name, feature, levels)
    group = schema.group_column and table.require(schema.group_column, "group")
    for name, cells in table.columns.items():
        if name == group or name not in (target_name, id_column, *names):
            notes = cells if table.typed or name == group else list(map(as_typed, cells))
            new.setdefault(find_name(name, old.columns) or name, notes)
    spectra, warnings = old.spectra, list(table.warnings)
    if spectra:
        axis = layout.axis.positions
        aligned, resampled = align_all(table, axis, schema.descending, every_channel)
        spectra += _as_sent(training, aligned)
        warnings += resampling_warning(axis, resampled)
    columns = {
        name: [*old.columns.get(name, [None] * old.n_rows), *new.get(name, [None] * len(ids))]
        for name in [*old.columns, *sorted(new.keys() - old.columns.keys())]
    }
    all_ids = [*(old.names or ()), *ids]
    joined = Table(len(all_ids), columns, spectra, all_ids, warnings=tuple(warnings))
    return _rebuild(training, joined, training.n_received + len(ids))


def _respelled(table: Table, name: str, feature: Feature, levels: Levels) -> list[Cell]:
    """A new column in the training set's own spelling; new levels keep theirs."""
    if feature.kind != "nominal":
        return decode_column(feature, encode_column(table, name, feature, levels))
    found = (
        (cell, None if is_missing(cell) else levels.find(cell)) for cell in table.columns[name]
    )
    return [as_text(cell) if index is None else feature.levels[index] for cell, index in found]


def _rebuild(training: TrainingSet, table: Table, n_received: int) -> TrainingSet:
    schema, layout = training.schema, training.schema.layout
    columns = {
        feature.name: ColumnOptions(
            kind=feature.kind,
            levels=list(feature.levels) if feature.kind == "ordinal" else None,
            differences=list(feature.differences),
            weight=feature.weight,
        )
        for feature in layout.columns
    }
    if layout.n_channels:
        columns[SPECTRUM] = ColumnOptions(weight=layout.spectrum_weight)
    options = DataOptions(
        target=schema.target.name,
        task=schema.target.task,
        id=schema.id_column,
        group=schema.group_column,
        columns=columns,
        ignore=[name for name in table.columns if name not in columns],
    )
    if schema.id_column is not None:
        table = replace(table, columns={schema.id_column: list(table.names or ()), **table.columns})
    return replace(build_training_set(table, options), n_received=n_received)
