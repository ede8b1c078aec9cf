"""Giving each column of a training table its role: target, id, group, feature or note."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..errors import InputError, quote, quote_some
from ..numerics.arrays import Floats
from .cells import as_number, as_text, find_name, fold, is_missing
from .columns import (
    ColumnOptions,
    Levels,
    describe_column,
    kind_by_content,
    kind_of,
    merge_letter_cases,
)
from .layout import Feature, Kind
from .quantities import unit_of
from .references import LabelOptions, encode_references, find_targets
from .table import Table
from .target import ColumnSettings, Target, TaskName, guess_task

SPECTRUM = "spectrum"

_TARGET = "the target"
_FEWEST_ROWS_FOR_IDS = 8
_ID_NAME = re.compile(
    r"(?i:(^|[ _.-])(id|nr|serial)\.?$|[ _.-](no\.?|#)$|^unnamed|^(#|index|row|entry|record)$"
    r"|^(sample|specimen|row|run|serial)[ _.-]?(no|nr|number|index)?$)|[a-z]I[dD]$|^No\.?$"
)


class DataOptions(LabelOptions):
    task: TaskName | None = None
    """Default: classification for text, else regression."""
    group: str | None = None
    """The column that marks replicates of one specimen. A group is never split across folds.
    Default: rows with one id are one specimen."""
    ignore: list[str] = []
    """Columns that are not features."""
    columns: dict[str, ColumnSettings] = {}
    """Each column's kind, levels and weight, or a target's unit and bounds. Beside a spectrum,
    only these are features."""


@dataclass(frozen=True)
class Roles:
    targets: tuple[Target, ...]
    references: Floats
    """The targets' values, as (samples, targets)."""
    id_column: str | None
    group_column: str | None
    features: tuple[Feature, ...]
    spectrum_weight: float | None


def assign_roles(
    table: Table, options: DataOptions, tasks: Mapping[str, TaskName]
) -> tuple[Table, Roles]:
    """Return the roles, and the table with its warnings and without rows that have no target."""
    if options.target is None and options.y is None and not table.spectra:
        raise InputError(
            "Name the column to predict with `target`, or list the values as `y`. "
            f"The columns are: {quote_some(table.columns, 30)}."
        )
    listed_name = "y"
    while options.y is not None and listed_name in table.columns:
        listed_name += "_"
    table, names = find_targets(table, options, [listed_name])
    targets = []
    for name in names:
        table, target = _describe_target(table, name, options, options.task or tasks.get(name))
        targets.append(target)
    references = encode_references(table, names, targets, options.id)
    table = references.table
    for target in references.targets:
        similar = Levels(map(as_text, target.classes)).warnings(target.name)
        table = replace(table, warnings=(*table.warnings, *similar))

    group = None if options.group is None else table.require(options.group, "group")
    id_column = _find_id_column(table, options, names)
    taken: dict[str | None, str] = dict.fromkeys(names, _TARGET)
    taken |= {group: "the group", id_column: "the id"}
    for name in options.ignore:
        if fold(name) == SPECTRUM and find_name(name, table.columns) is None:
            table = replace(table, spectra=())
        else:
            taken.setdefault(table.require(name, "ignore"), "ignored")
    declared, spectrum_weight = _declared_features(table, options, taken, references.targets)
    table, features = _describe_features(table, declared, taken)
    roles = Roles(
        references.targets, references.values, id_column, group, features, spectrum_weight
    )
    return table, roles


def _describe_target(
    table: Table, name: str, options: DataOptions, task: TaskName | None
) -> tuple[Table, Target]:
    if all(map(is_missing, table.columns[name])):
        raise InputError(f"The target {quote(name)} is missing for every sample. Fill it in.")
    if task is None:
        task, warnings = guess_task(table, name)
        table = replace(table, warnings=(*table.warnings, *warnings))
    given = (one for key, one in options.columns.items() if find_name(key, table.columns) == name)
    settings = next(given, ColumnSettings())
    if task == "regression":
        unit = settings.unit or unit_of(table.columns[name])
        return table, Target(name=name, task=task, unit=unit, **settings.of_regression)
    for setting in settings.of_regression:
        raise InputError(f"The target {quote(name)} holds classes, so it cannot have `{setting}`.")
    target = Target(name=name, task=task, unit=settings.unit)
    return merge_letter_cases(table, name, settings), target


def _find_id_column(table: Table, options: DataOptions, targets: list[str]) -> str | None:
    if options.id is not None:
        return table.require(options.id, "id")
    name = find_name("id", table.columns)
    return None if name in targets or find_name("id", options.columns) else name


def _declared_features(
    table: Table, options: DataOptions, taken: dict[str | None, str], targets: tuple[Target, ...]
) -> tuple[dict[str, ColumnOptions], float | None]:
    """Return the features that `columns` names, and the spectrum's weight if it gives one."""
    declared: dict[str, ColumnOptions] = {}
    spectrum_weight, tasks = None, {target.name: target.task for target in targets}
    for wanted, column in options.columns.items():
        if (column.unit or column.of_regression) and find_name(wanted, table.columns) not in tasks:
            raise InputError(
                f"{quote(wanted)} is not a target, so it takes no `unit`, `bounds`, "
                "`allowed_error`, `reference_error` or `specification`."
            )
        if table.spectra and fold(wanted) == SPECTRUM:
            if column.levels or column.differences or column.kind not in (None, "continuous"):
                raise InputError("In `columns`, the spectrum takes only a `weight`.")
            spectrum_weight = column.weight
        elif (name := table.require(wanted, "columns")) not in taken:
            declared[name] = column
        elif _asks_of_a_feature(column, table, name, tasks.get(name) == "classification"):
            raise InputError(f"{quote(name)} is {taken[name]}, so it cannot be in `columns` too.")
    return declared, spectrum_weight


def _asks_of_a_feature(column: ColumnOptions, table: Table, name: str, has_classes: bool) -> bool:
    """What /inspect says of a column may be sent back, as it asks for nothing."""
    other_kind = column.kind is not None and column.kind != kind_by_content(table, name)
    has_levels = bool(column.levels) and not has_classes
    return other_kind or has_levels or bool(column.differences) or column.weight is not None


def _describe_features(
    table: Table, declared: dict[str, ColumnOptions], taken: dict[str | None, str]
) -> tuple[Table, tuple[Feature, ...]]:
    # Sorted, so that the order of columns cannot change even the rounding of a sum.
    names = sorted((declared if table.spectra else table.columns).keys() - taken.keys())
    features = []
    for name in names:
        if all(map(is_missing, table.columns[name])):
            detail = f"Column {quote(name)} has no values and was left out. Fill it or ignore it."
            table = table.warn("empty_column", detail)
            continue
        options = declared.get(name, ColumnOptions())
        options = options.model_copy(update={"kind": kind_of(table, name, options)})
        if options.kind == "nominal":
            table = merge_letter_cases(table, name, options)
        features.append(describe_column(table, name, options))
    undeclared = (one for one in features if one.name not in declared)
    labels = [one.name for one in undeclared if looks_like_id(table, one.name, one.kind)]
    if not 0 < len(labels) < len(features):
        return table, tuple(features)
    detail = (
        f"The column {quote_some(labels)} looks like an id, as nearly every sample has its own "
        "value, so it is not a feature. To make it one, name it in `columns`."
    )
    kept = tuple(one for one in features if one.name not in labels)
    return table.warn("id_like_column", detail), kept


def looks_like_id(table: Table, name: str, kind: Kind) -> bool:
    """Say whether nearly every row has its own text, or its own whole number under an id's name."""
    if table.n_rows < _FEWEST_ROWS_FOR_IDS:
        return False
    cells = table.columns[name]
    if kind == "nominal":
        texts = {as_text(cell) for cell in set(cells) if not is_missing(cell)}
        return len(texts) >= 0.95 * table.n_rows
    if kind != "continuous" or not _ID_NAME.search(name):
        return False
    numbers = {number for cell in cells if (number := as_number(cell))}
    return len(numbers) + 1 >= 0.95 * table.n_rows and all(map(float.is_integer, numbers))
