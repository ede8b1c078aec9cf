"""Comparing two versions by asking both about samples that have reference values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...data.groups import stated_groups
from ...data.references import LabelOptions, read_references
from ...data.schema import Queries
from ...data.specimens import find_groups
from ...data.table import Skipped, Table
from ...data.target import Target
from ...frozen import Notice
from ...numerics.arrays import Flags, Floats, Integers
from ..answering.answers import Question
from ..answering.evaluation import AnswersToScore
from ..model import Model
from .differences import shared_targets
from .evidence import Evidence
from .paired import Pairs, VersionPredictions
from .seen import seen_before


@dataclass(frozen=True)
class _Answered:
    """What one version makes of one table. The arrays have a column for each shared target."""

    table: Table
    queries: Queries
    y: Floats
    values: Floats
    fitted_on: Flags


class _Version:
    """One side of a comparison, which answers the tables of one instrument after another."""

    def __init__(self, model: Model, numbers: Sequence[int]) -> None:
        self._model, self._numbers = model, numbers
        self.targets = [model.training.schema.targets[number] for number in numbers]
        """Classes that a table brings join these, so that their numbers hold for all tables."""

    def answer(self, table: Table, instrument: str | None, options: LabelOptions) -> _Answered:
        model = self._model.on(instrument)
        table = model.training.schema.adapt(table)
        references = read_references(table, options, self.targets, every_row=True)
        self.targets = list(references.targets)
        table, queries = references.table.attempt(lambda rest: model.encode(rest, options.id))
        y = references.values[references.table.row_numbers.searchsorted(table.row_numbers)]
        blocks = model.blocks(table.n_rows)
        answers = AnswersToScore.join(
            [AnswersToScore.of(model, queries[rows], Question()) for rows in blocks]
        )
        values = np.column_stack([answers.estimates[number].values for number in self._numbers])
        by_target = dict(zip(self._numbers, y.T, strict=True))
        seen = seen_before(model, table, queries, options.id, by_target)
        fitted_on = (answers.training_rows >= 0) | seen
        return _Answered(table, queries, y, values, fitted_on)


def from_samples(
    a: Model,
    b: Model,
    tables: Mapping[str | None, Table],
    options: LabelOptions,
    group: str | None = None,
) -> Evidence:
    """Ask both versions about tables with reference values, by the instrument that measured them.

    A specimen that either version was fitted on is left out for both.
    """
    if not (shared := shared_targets(a, b)) or not tables:
        return Evidence([])
    versions = _Version(a, [one for one, _ in shared]), _Version(b, [one for _, one in shared])
    parts, n_in_training, n_rows = [], 0, 0
    warnings: list[Notice] = []
    skipped: list[Skipped] = []
    for instrument, table in tables.items():
        one, other = (version.answer(table, instrument, options) for version in versions)
        _, first, second = np.intersect1d(
            one.table.row_numbers, other.table.row_numbers, return_indices=True
        )
        specimens, groups = (
            own[first] for own in _find_specimens(a, one, versions[0].targets, group)
        )
        seen = np.isin(groups, groups[one.fitted_on[first] | other.fitted_on[second]])
        arrays = one.y[first], one.values[first], other.y[second], other.values[second]
        parts.append([own[~seen] for own in (*arrays, specimens + n_rows, groups + n_rows)])
        n_in_training, n_rows = n_in_training + int(seen.sum()), n_rows + table.n_rows
        warnings += [*one.table.warnings, *other.table.warnings]
        skipped += [*one.table.skipped, *other.table.skipped]
    y_a, of_a, y_b, of_b, specimens, groups = map(np.concatenate, zip(*parts, strict=True))
    targets = [
        Pairs(
            VersionPredictions(versions[0].targets[column], y_a[:, column], of_a[:, column]),
            VersionPredictions(versions[1].targets[column], y_b[:, column], of_b[:, column]),
            specimens,
            groups,
        )
        for column in range(len(shared))
    ]
    return Evidence(targets, n_in_training, [*dict.fromkeys(warnings)], [*dict.fromkeys(skipped)])


def _find_specimens(
    model: Model, answered: _Answered, targets: Sequence[Target], group: str | None
) -> tuple[Integers, Integers]:
    """Group the rows as the user stated, and then also as a fit would group them."""
    table, schema = answered.table, model.training.schema
    group = schema.find_group_column(table, group)
    ids = list(table.specimens or answered.queries.ids)
    schema = replace(schema, targets=tuple(targets), group_column=group)
    groups, _ = find_groups(table, schema, ids, answered.queries.values, answered.y)
    return stated_groups(table, group, ids), groups
