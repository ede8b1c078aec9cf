"""Adding, editing and retiring training samples, and giving their columns other roles."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isnan
from typing import Any

import numpy as np

from ..errors import ConflictError, InputError, NotFoundError, quote, quote_some
from ..numerics.arrays import Floats, Integers
from .cells import Cell, as_text, as_typed, find_name, is_missing
from .columns import MOST_LEVELS, Label, Levels, decode_column, encode_column
from .layout import Feature
from .references import LabelOptions, read_references
from .roles import SPECTRUM, DataOptions
from .schema import Schema, read_ids
from .table import Spectra, Table
from .target import REGRESSION_SETTINGS, ColumnSettings, Target
from .training_set import TrainingSet, build_training_set


def as_table(training: TrainingSet, rows: Integers) -> Table:
    """Return some training samples as they could have been sent."""
    schema = training.schema
    layout = schema.layout
    everything = np.array_equal(rows, np.arange(len(training)))
    values = training.values if everything else training.values[rows]
    columns = {name: [cells[row] for row in rows] for name, cells in training.notes().items()}
    for index, feature in enumerate(layout.columns, layout.n_channels):
        columns[feature.name] = decode_column(feature, values[:, index])
    columns |= _target_columns(schema.targets, training.references[rows])
    spectra = _as_sent(training, values[:, : layout.n_channels])
    # Replicates that no column marks, such as those of one row of a sheet, must stay together.
    specimens = None if schema.group_column else list(map(str, training.groups[rows].tolist()))
    names = training.ids[rows].tolist()
    return schema.form.apply(Table(len(rows), columns, spectra, names, specimens=specimens))


def _target_columns(targets: Sequence[Target], references: Floats) -> dict[str, list[Cell]]:
    return {
        target.name: [None if isnan(y) else target.label(y) for y in column]
        for target, column in zip(targets, references.T.tolist(), strict=True)
    }


def _as_sent(training: TrainingSet, spectra: Floats) -> tuple[Spectra, ...]:
    order = slice(None, None, -1 if training.schema.descending else 1)
    axis = training.schema.layout.axis.positions
    form = training.schema.form
    return (
        (Spectra(spectra[:, order], axis[order], form.units, form.headings),) if len(axis) else ()
    )


def rows_named(training: TrainingSet, sample_id: str) -> Integers:
    if not len(rows := np.flatnonzero(training.ids == sample_id)):
        raise NotFoundError(
            f"No training sample has the id {quote(sample_id)}. The ids are: "
            f"{quote_some(training.ids.tolist())}."
        )
    return rows


def read_edit(training: TrainingSet, sample_id: str, values: Mapping[str, Cell]) -> dict[str, Cell]:
    """Check the new values for a sample, and spell them and their columns as the model does."""
    targets = {target.name: target for target in training.schema.targets}
    editable, edit = [*targets, *training.notes()], {}
    for wanted, cell in values.items():
        if (name := find_name(wanted, editable)) is None:
            raise InputError(
                f"{quote(wanted)} cannot be edited. The reference values, group and notes can: "
                f"{quote_some(editable, 30)}. To change an id or a measurement, retire the sample "
                "and add it again."
            )
        edit[name] = cell
        if name in targets:
            sent = Table(1, {name: [cell]}, names=[sample_id])
            target, [y] = targets[name].encode(sent, name)
            edit[name] = None if isnan(y) else target.label(float(y))
    return edit


def edit_samples(training: TrainingSet, rows: Integers, edit: Mapping[str, Cell]) -> TrainingSet:
    """Give some rows the values of an edit that `read_edit` has checked."""
    table = as_table(training, np.arange(len(training)))
    columns = {name: list(cells) for name, cells in table.columns.items()}
    for row in rows.tolist():
        for name, cell in edit.items():
            columns[name][row] = cell
        if all(columns[target.name][row] is None for target in training.schema.targets):
            raise InputError("That would leave the sample no reference value. Retire it instead.")
    return _rebuild(training, replace(table, columns=columns), training.n_received)


def retire_sample(training: TrainingSet, sample_id: str) -> TrainingSet:
    kept = np.delete(np.arange(len(training)), rows_named(training, sample_id))
    if not len(kept):
        raise InputError("That is the last training sample. Delete the model instead.")
    return _rebuild(training, as_table(training, kept), training.n_received)


def add_samples(training: TrainingSet, table: Table, options: LabelOptions) -> TrainingSet:
    return training.schema.adapt(table).attempt(lambda rest: _add(training, rest, options))[1]


def _add(training: TrainingSet, table: Table, options: LabelOptions) -> TrainingSet:
    schema, layout = training.schema, training.schema.layout
    references = read_references(table, options, schema.targets)
    table = references.table
    every_channel = np.ones(layout.n_channels, bool)
    # Encoding the new rows alone first gives errors that name their own lines.
    schema.encode(table, every_channel, options.id)
    id_column = schema.find_id_column(table, options.id)
    ids = read_ids(table, id_column, training.n_received)
    if taken := sorted(set(ids).intersection(training.ids.tolist())):
        raise ConflictError(
            f"The model already has samples with the ids {quote_some(taken)}. "
            "Retire them first, or give the new ones other ids."
        )
    old = as_table(training, np.arange(len(training)))
    new = _target_columns(references.targets, references.values)
    names = schema.find_columns(table)
    for feature, name, levels in zip(layout.columns, names, schema.levels, strict=True):
        new[feature.name] = _respelled(table, name, feature, levels)
    group = schema.group_column and table.require(schema.group_column, "group")
    for name, cells in table.columns.items():
        if name == group or name not in (*references.columns, id_column, *names):
            notes = cells if table.typed or name == group else list(map(as_typed, cells))
            new.setdefault(find_name(name, old.columns) or name, notes)
    spectra, warnings = old.spectra, list(table.warnings)
    if spectra:
        aligned = schema.align(table, every_channel)
        spectra += _as_sent(training, aligned.values)
        warnings += aligned.warnings(layout.axis.positions, ids)
    columns = {
        name: [*old.columns.get(name, [None] * old.n_rows), *new.get(name, [None] * len(ids))]
        for name in [*old.columns, *sorted(new.keys() - old.columns.keys())]
    }
    all_ids = [*(old.names or ()), *ids]
    specimens = old.specimens and [
        *old.specimens,
        *(f"new {one}" for one in table.specimens or ids),
    ]
    joined = Table(
        len(all_ids), columns, spectra, all_ids, warnings=tuple(warnings), specimens=specimens
    )
    rebuilt = _rebuild(training, schema.form.apply(joined), training.n_received + table.n_sent)
    return replace(rebuilt, skipped=table.skipped, join=table.join)


def _respelled(table: Table, name: str, feature: Feature, levels: Levels) -> list[Cell]:
    """Return a new column in the training set's own spelling. New levels keep theirs."""
    if feature.kind != "nominal":
        return decode_column(feature, encode_column(table, name, feature, levels))
    found = (
        (cell, None if is_missing(cell) else levels.find(cell)) for cell in table.columns[name]
    )
    return [as_text(cell) if index is None else feature.levels[index] for cell, index in found]


def with_options(training: TrainingSet, changed: DataOptions) -> TrainingSet:
    """Return the same samples under the options that are set in `changed`. The others stay."""
    sent = changed.model_fields_set & DataOptions.model_fields.keys()
    table = as_table(training, np.arange(len(training)))
    if "id" in sent:
        table = replace(table, specimens=None)
    changes = {key: getattr(changed, key) for key in sent}
    return _rebuild(training, table, training.n_received, changes)


def column_settings(schema: Schema) -> dict[str, ColumnSettings]:
    """Return the `columns` with which a fit would give the schema's columns their meaning."""
    layout = schema.layout
    columns = {
        feature.name: ColumnSettings(
            kind=feature.kind,
            levels=list(feature.levels) if feature.kind == "ordinal" else _apart(feature.levels),
            differences=list(feature.differences),
            weight=feature.weight,
        )
        for feature in layout.columns
    }
    if layout.n_channels:
        columns[SPECTRUM] = ColumnSettings(weight=layout.spectrum_weight)
    return columns | {
        one.name: ColumnSettings(
            unit=one.unit, levels=_apart(one.classes), **one.model_dump(include=REGRESSION_SETTINGS)
        )
        for one in schema.targets
    }


def _apart(levels: Sequence[Label]) -> list[Label] | None:
    """Return the levels that would be merged unless they were declared."""
    return [*Levels(map(as_text, levels)).lookalikes[:MOST_LEVELS]] or None


def _rebuild(
    training: TrainingSet, table: Table, n_received: int, changed: dict[str, Any] | None = None
) -> TrainingSet:
    schema, changed = training.schema, changed or {}
    targets = [target.name for target in schema.targets]
    if schema.id_column is not None:
        table = replace(table, columns={schema.id_column: list(table.names or ()), **table.columns})
    roles = {
        "target": None if changed.get("y") else targets,
        "id": schema.id_column,
        "group": schema.group_column,
    }
    options = DataOptions.model_validate(roles | changed)

    def found(*names: str | None) -> set[str | None]:
        return {find_name(name, [*table.columns, SPECTRUM]) for name in names if name}

    columns = column_settings(schema)
    wanted = found(*(options.target if isinstance(options.target, list) else [options.target]))
    # A column that was a feature or a target loses its settings with its role.
    moved = wanted.symmetric_difference(targets) | found(options.group, options.id, *options.ignore)
    kept = {name: settings for name, settings in columns.items() if name not in moved}
    if "columns" in changed:
        changed = changed | {"columns": _with_stored_kinds(options.columns, kept, table, targets)}
    features = (columns.keys() - targets) | found(*options.columns)
    unused = [name for name in table.columns if name not in features]
    options = options.model_copy(update={"columns": kept, "ignore": unused} | changed)
    tasks = {target.name: target.task for target in schema.targets}
    rebuilt = build_training_set(table, options, tasks)
    return replace(rebuilt, schema=_with_units_of(schema, rebuilt.schema), n_received=n_received)


def _with_stored_kinds(
    sent: dict[str, ColumnSettings],
    stored: dict[str, ColumnSettings],
    table: Table,
    targets: list[str],
) -> dict[str, ColumnSettings]:
    """Let each column keep its kind, order and differences, unless `sent` gives it others.

    Its cells do not tell them: the levels of a category may be numbers.
    """
    columns = {find_name(name, table.columns) or name: one for name, one in sent.items()}
    for name, before in stored.items():
        # Beside a spectrum, naming a column would make it a feature.
        if name in columns or name in targets or not table.spectra:
            now = columns.get(name, ColumnSettings())
            if now.stated_kind in (None, before.kind):
                unsaid = {"kind", "levels", "differences"} - now.model_fields_set
                columns[name] = now.model_copy(update={key: getattr(before, key) for key in unsaid})
    return columns


def _with_units_of(earlier: Schema, schema: Schema) -> Schema:
    """Stored numbers are plain, but later samples may still carry the unit that the first did."""
    units = {feature.name: feature.unit for feature in earlier.layout.columns}
    columns = tuple(
        one.model_copy(update={"unit": one.unit or units.get(one.name)})
        if one.is_continuous
        else one
        for one in schema.layout.columns
    )
    return replace(schema, layout=replace(schema.layout, columns=columns))
