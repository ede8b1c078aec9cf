"""The training set: built from a table and the options that say what its columns are."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from pydantic_core import from_json, to_json

from ..errors import InputError, quote, quote_some
from ..frozen import Frozen, Notice
from ..numerics.arrays import Arrays, Floats, Integers
from .amounts import unit_of
from .cells import Cell, as_text, as_typed, find_name, fold, is_missing
from .columns import (
    ColumnOptions,
    Levels,
    describe_column,
    doubts_about_text,
    encode_column,
    kind_by_content,
)
from .duplicates import copies_warning, join_copies, originals
from .form import Form, with_columns
from .layout import Axis, Feature, Layout
from .references import SUBSTANCE, LabelOptions, encode_references, find_targets, name_by_files
from .samples import Samples
from .schema import Schema, read_ids
from .spectra import align_all, assumed_units, common_axis
from .table import Join, Skipped, Table
from .target import ColumnSettings, Target, TaskName, guess_task

SPECTRUM = "spectrum"

_TARGET = "the target"


class DataOptions(LabelOptions):
    task: TaskName | None = None
    """Default: classification for text, else regression."""
    group: str | None = None
    """The column that marks replicates of one specimen. A group is never split across folds."""
    ignore: list[str] = []
    """Columns that are not features."""
    columns: dict[str, ColumnSettings] = {}
    """Each column's kind, levels and weight, or a target's unit and bounds. Beside a spectrum,
    only these are features."""


class TrainingRecord(Frozen):
    """The part of a training set that is stored as JSON."""

    columns: tuple[Feature, ...]
    spectrum_weight: float | None
    descending: bool
    targets: tuple[Target, ...]
    id_column: str | None
    group_column: str | None
    n_received: Annotated[int, Field(ge=0)]
    warnings: tuple[Notice, ...]
    form: Form = Form()
    """A version in format 1 has the default: no units."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    schema: Schema
    values: Floats
    """(samples, layout.width); NaN where a named value is missing."""
    references: Floats
    """(samples, targets): amounts, or the indices of classes; NaN where there is none."""
    groups: Integers
    ids: NDArray[np.str_]
    packed_notes: Integers
    """The columns that are not features, as the bytes of a JSON object; unpacked on demand."""
    n_received: int
    """Rows ever received, so that a row number is never given as an id twice."""
    warnings: tuple[Notice, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    join: Join | None = None
    """This and `skipped` are of the samples last sent. Only the report keeps them."""

    def __len__(self) -> int:
        return len(self.ids)

    def rows_of(self, target: int) -> Integers:
        """Those that have a value for it."""
        return np.flatnonzero(~np.isnan(self.references[:, target]))

    def samples_of(self, target: int) -> Samples:
        known = self.rows_of(target)
        rows = slice(None) if len(known) == len(self) else known
        y, n_classes = self.references[rows, target], len(self.schema.targets[target].classes)
        return Samples(
            self.values[rows],
            self.schema.layout,
            np.ascontiguousarray(y),
            n_classes,
            self.groups[rows],
            self.ids[rows],
        )

    @cached_property
    def samples(self) -> Samples:
        """Of the first target."""
        return self.samples_of(0)

    def notes(self) -> dict[str, list[Cell]]:
        notes: dict[str, list[Cell]] = from_json(self.packed_notes.tobytes())
        return notes

    def save(self) -> tuple[TrainingRecord, Arrays]:
        schema = self.schema
        record = TrainingRecord(
            columns=schema.layout.columns,
            spectrum_weight=schema.layout.spectrum_weight,
            descending=schema.descending,
            targets=schema.targets,
            id_column=schema.id_column,
            group_column=schema.group_column,
            n_received=self.n_received,
            warnings=self.warnings,
            form=schema.form,
        )
        return record, {
            "axis": schema.layout.axis.positions,
            "values": self.values,
            "references": self.references,
            "groups": self.groups,
            "ids": self.ids,
            "notes": self.packed_notes,
        }

    @classmethod
    def load(cls, record: TrainingRecord, state: Arrays) -> "TrainingSet":
        layout = Layout(Axis.of(state["axis"]), record.columns, record.spectrum_weight)
        schema = Schema(
            layout,
            record.descending,
            record.targets,
            record.id_column,
            record.group_column,
            record.form,
        )
        arrays = state["values"], state["references"], state["groups"], state["ids"], state["notes"]
        return cls(schema, *arrays, record.n_received, record.warnings)


def build_training_set(
    table: Table, options: DataOptions, tasks: Mapping[str, TaskName] | None = None
) -> TrainingSet:
    """`tasks` are those of targets whose task is settled already."""
    if table.doubt:
        raise InputError(table.doubt)
    table = with_columns(
        table, filter(None, [*options.columns, *options.ignore, options.group, options.id])
    )
    if options.target is None and options.y is None and options.task != "regression":
        named = name_by_files(table, always=options.task == "classification")
        if named is not table:
            table, options = named, options.model_copy(update={"target": SUBSTANCE})
    return table.attempt(lambda rest: _build(rest, options, tasks or {}))[1]


def _build(table: Table, options: DataOptions, tasks: Mapping[str, TaskName]) -> TrainingSet:
    if options.target is None and options.y is None and not table.spectra:
        raise InputError(
            "Name the column to predict with `target`, or list the values as `y`. "
            f"The columns are: {quote_some(table.columns, 30)}."
        )
    listed_name = "y"
    while options.y is not None and listed_name in table.columns:
        listed_name += "_"
    table, names = find_targets(table, options, [listed_name])
    warnings: list[Notice] = []
    targets = [_describe_target(table, name, options, tasks, warnings) for name in names]
    references = encode_references(table, names, targets, options.id)
    table = references.table
    warnings += table.warnings
    for target in references.targets:
        warnings += Levels(map(as_text, target.classes)).warnings(target.name)

    group = None if options.group is None else table.require(options.group, "group")
    id_column = _find_id_column(table, options, names)
    roles: dict[str | None, str] = dict.fromkeys(names, _TARGET)
    roles |= {group: "the group", id_column: "the id"}
    for name in options.ignore:
        if fold(name) == SPECTRUM and find_name(name, table.columns) is None:
            table = replace(table, spectra=())
        else:
            roles.setdefault(table.require(name, "ignore"), "ignored")
    features, spectrum_weight = _describe_features(table, options, roles, warnings)
    ids, form = read_ids(table, id_column), Form.of(table, features)
    axis: Floats = np.empty(0)
    descending, parts = False, []
    if table.spectra:
        axis, descending = common_axis(table, form.units)
        aligned = align_all(table, axis, descending, np.ones(len(axis), bool), form.units)
        parts.append(aligned.values)
        warnings += aligned.warnings(axis, ids) + assumed_units(table, form.units)
    layout = Layout(Axis.of(axis), features, spectrum_weight)
    if not layout.weights.any():
        raise InputError(
            "No feature is left to compare samples by. Send a spectrum, or a column with a weight "
            "above 0 that is not the target, id or group and is not ignored."
        )
    schema = Schema(layout, descending, references.targets, id_column, group, form)
    for feature, levels in zip(features, schema.levels, strict=True):
        parts.append(encode_column(form.apply(table), feature.name, feature, levels)[:, None])
        warnings += levels.warnings(feature.name)
        if feature.kind == "nominal" and not find_name(feature.name, options.columns):
            warnings += doubts_about_text(table, feature.name)

    groups = np.arange(table.n_rows) if group is None else _number_groups(table.columns[group])
    values = parts[0] if len(parts) == 1 else np.hstack(parts)
    sources = originals(values, references.values, layout)
    warnings += copies_warning(sources, groups, np.array(ids))
    groups = join_copies(sources, groups)
    used = {*names, id_column, *(feature.name for feature in features)} - {group}
    notes = {
        name: cells if table.typed or name == group else list(map(as_typed, cells))
        for name, cells in table.columns.items()
        if name not in used
    }
    return TrainingSet(
        schema,
        values,
        references.values,
        groups,
        np.array(ids),
        np.frombuffer(to_json(notes), np.uint8),
        table.n_sent,
        tuple(warnings),
        table.skipped,
        table.join,
    )


def _describe_target(
    table: Table,
    name: str,
    options: DataOptions,
    tasks: Mapping[str, TaskName],
    warnings: list[Notice],
) -> Target:
    if all(map(is_missing, table.columns[name])):
        raise InputError(f"The target {quote(name)} is missing for every sample. Fill it in.")
    if (task := options.task or tasks.get(name)) is None:
        task, doubts = guess_task(table, name)
        warnings += doubts
    given = (one for key, one in options.columns.items() if find_name(key, table.columns) == name)
    settings = next(given, ColumnSettings())
    if settings.bounds and task == "classification":
        raise InputError(f"The target {quote(name)} holds classes, so it cannot have `bounds`.")
    unit = settings.unit or (unit_of(table.columns[name]) if task == "regression" else None)
    return Target(name=name, task=task, unit=unit, bounds=settings.bounds)


def _find_id_column(table: Table, options: DataOptions, targets: list[str]) -> str | None:
    if options.id is not None:
        return table.require(options.id, "id")
    name = find_name("id", table.columns)
    return None if name in targets or find_name("id", options.columns) else name


def _describe_features(
    table: Table, options: DataOptions, roles: dict[str | None, str], warnings: list[Notice]
) -> tuple[tuple[Feature, ...], float | None]:
    chosen = {} if table.spectra else {name: ColumnOptions() for name in table.columns}
    spectrum_weight = None
    targets = [name for name, role in roles.items() if name and role == _TARGET]
    for wanted, column in options.columns.items():
        if (column.unit or column.bounds) and find_name(wanted, table.columns) not in targets:
            raise InputError(f"{quote(wanted)} is not a target, so it takes no `unit` or `bounds`.")
        if table.spectra and fold(wanted) == SPECTRUM:
            if column.levels or column.differences or column.kind not in (None, "continuous"):
                raise InputError("In `columns`, the spectrum takes only a `weight`.")
            spectrum_weight = column.weight
        elif (name := table.require(wanted, "columns")) not in roles:
            chosen[name] = column
        elif _asks_of_a_feature(column, table, name):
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


def _asks_of_a_feature(column: ColumnOptions, table: Table, name: str) -> bool:
    """What /inspect says of a column may be sent back, as it asks for nothing."""
    other_kind = column.kind is not None and column.kind != kind_by_content(table, name)
    return other_kind or bool(column.levels or column.differences) or column.weight is not None


def _number_groups(cells: list[Cell]) -> Integers:
    """A number for each group. A sample with no group is one of its own."""
    numbers: dict[str | int, int] = {}
    keys = (row if is_missing(cell) else as_text(cell) for row, cell in enumerate(cells))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
