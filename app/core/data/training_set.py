"""The training set: built from a table and the options that say what its columns are."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field
from pydantic_core import from_json, to_json

from ..errors import InputError, quote, quote_some
from ..frozen import Frozen, Notice
from ..numerics.arrays import Arrays, Floats, Integers
from .cells import Cell, as_text, as_typed, find_name, fold, is_missing
from .columns import ColumnOptions, Label, Levels, describe_column, encode_column, kind_by_content
from .layout import Axis, Feature, Layout
from .samples import Samples
from .schema import Schema, read_ids
from .spectra import align_all, common_axis, resampling_warning
from .table import Table
from .target import Target, Task, guess_task

SPECTRUM = "spectrum"


class LabelOptions(Frozen):
    target: str | None = None
    """The column that holds the reference values."""
    y: Annotated[list[Label | None], Field(fail_fast=True)] | None = None
    """The reference values as a list, one a sample, in place of `target`."""
    id: str | None = None
    """The column of sample ids. Default: `id`, else the file name, else the row number."""


class DataOptions(LabelOptions):
    task: Task | None = None
    """Default: classification for text, else regression."""
    group: str | None = None
    """The column that marks replicates of one specimen. A group is never split across folds."""
    ignore: list[str] = []
    """Columns that are not features."""
    columns: dict[str, ColumnOptions] = {}
    """Each column's kind, levels and weight. Beside a spectrum, only these are features."""


class TrainingRecord(Frozen):
    """The part of a training set that is stored as JSON."""

    columns: tuple[Feature, ...]
    spectrum_weight: float | None
    descending: bool
    target: Target
    id_column: str | None
    group_column: str | None
    n_received: Annotated[int, Field(ge=0)]
    warnings: tuple[Notice, ...]


@dataclass(frozen=True, eq=False)
class TrainingSet:
    schema: Schema
    samples: Samples
    packed_notes: Integers
    """The columns that are not features, as the bytes of a JSON object; unpacked on demand."""
    n_received: int
    """Rows ever received, so that a row number is never given as an id twice."""
    warnings: tuple[Notice, ...] = ()

    def notes(self) -> dict[str, list[Cell]]:
        notes: dict[str, list[Cell]] = from_json(self.packed_notes.tobytes())
        return notes

    def save(self) -> tuple[TrainingRecord, Arrays]:
        schema, samples = self.schema, self.samples
        record = TrainingRecord(
            columns=schema.layout.columns,
            spectrum_weight=schema.layout.spectrum_weight,
            descending=schema.descending,
            target=schema.target,
            id_column=schema.id_column,
            group_column=schema.group_column,
            n_received=self.n_received,
            warnings=self.warnings,
        )
        return record, {
            "axis": schema.layout.axis.positions,
            "values": samples.values,
            "y": samples.y,
            "groups": samples.groups,
            "ids": samples.ids,
            "notes": self.packed_notes,
        }

    @classmethod
    def load(cls, record: TrainingRecord, state: Arrays) -> "TrainingSet":
        layout = Layout(Axis.of(state["axis"]), record.columns, record.spectrum_weight)
        target = record.target
        schema = Schema(layout, record.descending, target, record.id_column, record.group_column)
        samples = Samples(
            state["values"], layout, state["y"], len(target.classes), state["groups"], state["ids"]
        )
        return cls(schema, samples, state["notes"], record.n_received, record.warnings)


def find_target(table: Table, options: LabelOptions, default: str) -> tuple[Table, str]:
    """The table, with `y` as a column if that was given, and the name of its target column."""
    if options.y is not None:
        if options.target is not None:
            raise InputError("Give `target` or `y`, not both.")
        if len(options.y) != table.n_rows:
            raise InputError(f"`y` has {len(options.y)} values for {table.n_rows} samples.")
        return replace(table, columns={**table.columns, default: list(options.y)}), default
    if options.target is not None:
        return table, table.require(options.target, "target")
    if name := find_name(default, table.columns) or find_name(
        "y", table.columns if table.spectra else ()
    ):
        return table, name
    raise InputError(
        f"The reference values are missing: there is no column {quote(default)}. Name theirs with "
        "`target`, list them as `y`, or send a table of them as `references`. "
        f"The named columns are: {quote_some(table.columns, 30)}."
    )


def build_training_set(table: Table, options: DataOptions) -> TrainingSet:
    if options.target is None and options.y is None and not table.spectra:
        raise InputError(
            "Name the column to predict with `target`, or list the values as `y`. "
            f"The columns are: {quote_some(table.columns, 30)}."
        )
    listed_name = "y"
    while options.y is not None and listed_name in table.columns:
        listed_name += "_"
    table, target_name = find_target(table, options, listed_name)
    task, warnings = (options.task, []) if options.task else guess_task(table, target_name)
    target, y = Target(name=target_name, task=task).encode(table, target_name)
    warnings += [*table.warnings, *Levels(map(as_text, target.classes)).warnings(target_name)]

    group = None if options.group is None else table.require(options.group, "group")
    id_column = _find_id_column(table, options, target_name)
    roles = {target_name: "the target", group: "the group", id_column: "the id"}
    for name in options.ignore:
        if fold(name) == SPECTRUM and find_name(name, table.columns) is None:
            table = replace(table, spectra=())
        else:
            roles.setdefault(table.require(name, "ignore"), "ignored")
    features, spectrum_weight = _describe_features(table, options, roles, warnings)
    axis, descending, parts = _read_spectra(table, warnings)
    layout = Layout(Axis.of(axis), features, spectrum_weight)
    if not layout.weights.any():
        raise InputError(
            "No feature is left to compare samples by. Send a spectrum, or a column with a weight "
            "above 0 that is not the target, id or group and is not ignored."
        )
    schema = Schema(layout, descending, target, id_column, group)
    for feature, levels in zip(features, schema.levels, strict=True):
        parts.append(encode_column(table, feature.name, feature, levels)[:, None])
        warnings += levels.warnings(feature.name)

    ids = np.array(read_ids(table, id_column))
    groups = np.arange(table.n_rows) if group is None else _number_groups(table.columns[group])
    values = parts[0] if len(parts) == 1 else np.hstack(parts)
    used = {target_name, id_column, *(feature.name for feature in features)} - {group}
    notes = {
        name: cells if table.typed or name == group else list(map(as_typed, cells))
        for name, cells in table.columns.items()
        if name not in used
    }
    return TrainingSet(
        schema,
        Samples(values, layout, y, len(target.classes), groups, ids),
        np.frombuffer(to_json(notes), np.uint8),
        table.n_rows,
        tuple(warnings),
    )


def _find_id_column(table: Table, options: DataOptions, target_name: str) -> str | None:
    if options.id is not None:
        return table.require(options.id, "id")
    name = find_name("id", table.columns)
    return None if name == target_name or find_name("id", options.columns) else name


def _describe_features(
    table: Table, options: DataOptions, roles: dict[str | None, str], warnings: list[Notice]
) -> tuple[tuple[Feature, ...], float | None]:
    chosen = {} if table.spectra else {name: ColumnOptions() for name in table.columns}
    spectrum_weight = None
    for wanted, column in options.columns.items():
        if table.spectra and fold(wanted) == SPECTRUM:
            if column.levels or column.differences or column.kind not in (None, "continuous"):
                raise InputError("In `columns`, the spectrum takes only a `weight`.")
            spectrum_weight = column.weight
        elif (name := table.require(wanted, "columns")) not in roles:
            chosen[name] = column
        # What /inspect says of a column may be sent back, as it asks for nothing.
        elif column != ColumnOptions(kind=kind_by_content(table.columns[name])):
            raise InputError(f"{quote(name)} is {roles[name]}, so it cannot be in `columns` too.")
    features = []
    # Sorted, so that the order of columns cannot change even the rounding of a sum.
    for name in sorted(chosen.keys() - roles.keys()):
        if all(map(is_missing, table.columns[name])):
            detail = f"Column {quote(name)} has no values and was left out. Fill it or ignore it."
            warnings.append(Notice(code="empty_column", detail=detail))
        else:
            features.append(describe_column(table, name, chosen[name]))
    return tuple(features), spectrum_weight


def _read_spectra(table: Table, warnings: list[Notice]) -> tuple[Floats, bool, list[Floats]]:
    if not table.spectra:
        return np.empty(0), False, []
    axis, descending = common_axis(table)
    spectra, resampled = align_all(table, axis, descending, np.ones(len(axis), bool))
    warnings += resampling_warning(axis, resampled)
    return axis, descending, [spectra]


def _number_groups(cells: list[Cell]) -> Integers:
    """A number for each group. A sample with no group is one of its own."""
    numbers: dict[str | int, int] = {}
    keys = (row if is_missing(cell) else as_text(cell) for row, cell in enumerate(cells))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
