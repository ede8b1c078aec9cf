"""What two versions have in common, and what was changed from one to the other."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ...data.cells import Cell, as_text
from ...data.target import Target
from ...data.training_set import TrainingSet
from ...frozen import Frozen
from ...numerics.arrays import Flags, Floats, Integers, blocks
from ..model import Model

_MOST_EDITS = 1000


class BothValues(Frozen):
    a: Any
    b: Any


class EditedValue(Frozen):
    """A reference value, group or note of one sample, as each version holds it."""

    id: str
    column: str
    a: Cell
    b: Cell


class VersionDifferences(Frozen):
    added: list[str]
    """The ids of the samples that only `b` has."""
    retired: list[str]
    """The ids of those that only `a` has."""
    edited: list[str]
    """The ids of those whose reference values, group or notes differ."""
    recipe: dict[str, BothValues]
    """The recipe's fields that differ. With several targets each is named as `fat.learner`."""


class _PairedColumn(NamedTuple):
    """One column in both versions, in the order of the rows of `b`."""

    name: str
    a: list[Cell]
    b: list[Cell]

    @property
    def differs(self) -> Flags:
        differs: Flags = np.array(self.a, object) != np.array(self.b, object)
        return differs


def shared_targets(a: Model, b: Model) -> list[tuple[int, int]]:
    """Pair the numbers of the targets that have one name and task, and no conflicting units."""
    return [
        (first, second)
        for first, one in enumerate(a.training.schema.targets)
        for second, other in enumerate(b.training.schema.targets)
        if (one.name, one.task) == (other.name, other.task)
        and len({one.unit, other.unit} - {None}) < 2
    ]


def describe_targets(model: Model) -> set[str]:
    """Say what a model's answers are, in words that differ if their meaning does."""
    return {
        f"classes of {one.name}" if one.classes else " in ".join(filter(None, [one.name, one.unit]))
        for one in model.training.schema.targets
    }


def matching_rows(a: Model, b: Model) -> Integers:
    """Return for each of `b`'s training samples its row in `a`, or -1.

    Measurements decide where they can, as ids may be mere row numbers. Where the versions hold
    other features, the id decides; without a column of ids, the reference values must agree too.
    """
    old, new = a.training, b.training
    places = {key: row for row, key in enumerate(_numbered(old.ids.tolist()))}
    by_id = np.array([places.get(key, -1) for key in _numbered(new.ids.tolist())])
    if not _same_coding(old, new):
        named = old.schema.id_column and new.schema.id_column
        if not named:
            by_id[_any_differ(_paired_references(a, b, by_id), len(by_id))] = -1
        return by_id
    for rows in blocks(*new.values.shape):
        same = np.isclose(old.values[by_id[rows]], new.values[rows], 1e-7, 0, equal_nan=True)
        lost = rows.start + np.flatnonzero((by_id[rows] < 0) | ~same.all(axis=1))
        by_id[lost] = old.finder.find(new.values[lost], new.ids[lost].tolist())
    # A copy that was added under a new id is not the sample that `b` still has under the old one.
    renamed = old.ids[by_id] != new.ids
    if old.schema.id_column and new.schema.id_column:
        by_id[renamed & np.isin(by_id, by_id[~renamed])] = -1
    return by_id


def _numbered(ids: Iterable[str]) -> Iterable[tuple[str, int]]:
    """Tell replicates that share an id apart, by their order."""
    seen: Counter[str] = Counter()
    for name in ids:
        seen[name] += 1
        yield name, seen[name]


def _same_coding(old: TrainingSet, new: TrainingSet) -> bool:
    layouts = old.schema.layout, new.schema.layout
    first, second = ([(one.name, one.kind, one.levels) for one in own.columns] for own in layouts)
    return first == second and np.array_equal(layouts[0].axis.positions, layouts[1].axis.positions)


def _labels(target: Target, values: Floats) -> list[Cell]:
    return [None if np.isnan(y) else target.label(y) for y in values.tolist()]


def _as_texts(labels: list[Cell]) -> list[Cell]:
    return [None if label is None else as_text(label) for label in labels]


def _paired_references(a: Model, b: Model, rows: Integers) -> Iterator[_PairedColumn]:
    old, new = a.training, b.training
    for first, second in shared_targets(a, b):
        target = new.schema.targets[second]
        before = _labels(old.schema.targets[first], old.references[rows, first])
        after = _labels(target, new.references[:, second])
        if target.classes:  # The class 1 is the class "1".
            before, after = _as_texts(before), _as_texts(after)
        yield _PairedColumn(target.name, before, after)


def _paired_columns(a: Model, b: Model, rows: Integers) -> Iterator[_PairedColumn]:
    """Pair the reference values, groups and notes that both versions hold."""
    yield from _paired_references(a, b, rows)
    old, new = a.training.notes(), b.training.notes()
    for name in filter(old.__contains__, new):
        yield _PairedColumn(name, [old[name][row] for row in rows.tolist()], new[name])


def _any_differ(columns: Iterable[_PairedColumn], n_rows: int) -> Flags:
    differ = np.zeros(n_rows, bool)
    for column in columns:
        differ |= column.differs
    return differ


def list_edits(a: Model, b: Model, rows: Integers) -> list[EditedValue]:
    """List the first values that differ in the samples that both have. Replicates count once."""
    ids = b.training.ids.tolist()
    edits = dict.fromkeys(
        (ids[row], column.name, column.a[row], column.b[row])
        for column in _paired_columns(a, b, rows)
        for row in np.flatnonzero(column.differs & (rows >= 0)).tolist()
    )
    return [
        EditedValue(id=name, column=column, a=old, b=new)
        for name, column, old, new in islice(edits, _MOST_EDITS)
    ]


def find_differences(a: Model, b: Model, rows: Integers) -> VersionDifferences:
    """List what was changed from `a` to `b`. `rows` are their `matching_rows`."""
    old, new = a.training, b.training
    edited = _any_differ(_paired_columns(a, b, rows), len(rows))
    shared = shared_targets(a, b)
    recipe: dict[str, BothValues] = {}
    for first, second in shared:
        one, other = a.calibrations[first], b.calibrations[second]
        before, after = (own.summary.recipe.model_dump(mode="json") for own in (one, other))
        prefix = f"{one.target.name}." if len(shared) > 1 else ""
        recipe |= {
            prefix + name: BothValues(a=before.get(name), b=after.get(name))
            for name in before | after
            if before.get(name) != after.get(name)
        }
    ids = new.ids[rows < 0], np.delete(old.ids, rows[rows >= 0]), new.ids[edited & (rows >= 0)]
    added, retired, changed = (list(dict.fromkeys(own.tolist())) for own in ids)
    return VersionDifferences(added=added, retired=retired, edited=changed, recipe=recipe)
