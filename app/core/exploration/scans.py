"""Samples with no reference values, encoded alone or beside those of a model."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data.duplicates import originals
from ..data.groups import stated_groups
from ..data.samples import Samples
from ..data.schema import Queries
from ..data.specimens import find_groups
from ..data.spectra import conversion_warnings
from ..data.table import Skipped, Table
from ..data.training_set import DataOptions, TrainingSet, build_training_set
from ..frozen import Notice
from ..numerics.arrays import Flags, Integers

_MOST_KNOWN = 10_000
_ABOUT_FITTING = "duplicate_ids", "likely_replicates", "mostly_missing"
"""These warnings speak of a model and its validation. An exploration has its own words."""


@dataclass(frozen=True, eq=False)
class Scans:
    samples: Samples
    """The model's samples come first, if there is a model. Every `y` is 0."""
    n_known: int
    """How many of the rows are the model's."""
    stated_groups: Integers
    """Each row's specimen by its id or group column. `samples.groups` join copies too."""
    warnings: tuple[Notice, ...]
    skipped: tuple[Skipped, ...]

    @property
    def is_new(self) -> Flags:
        return np.arange(len(self.samples)) >= self.n_known

    @cached_property
    def originals(self) -> Integers:
        """Each row's original: the first row with the very same values, which may be itself."""
        samples = self.samples
        return originals(samples.values, samples.y[:, None], samples.layout)

    @classmethod
    def alone(cls, table: Table, options: DataOptions) -> "Scans":
        """Read the table as a fit would. A target that is always 0 stands in for the real one."""
        blank = {"y": [0.0] * table.n_sent, "task": "regression"}
        training = build_training_set(table, options.model_copy(update=blank))
        samples, notes = _unlabelled(training), Table(len(training), training.notes())
        stated = stated_groups(notes, training.schema.group_column, samples.ids.tolist())
        warnings = tuple(one for one in training.warnings if one.code not in _ABOUT_FITTING)
        return cls(samples, 0, stated, warnings, training.skipped)

    @classmethod
    def beside(
        cls, training: TrainingSet, needed: Flags, table: Table, queries: Queries, group: str | None
    ) -> "Scans":
        """Put a model's encoded `queries` after its samples, on the channels that it needs."""
        schema = training.schema
        group = schema.find_group_column(table, group)
        blank = np.zeros((table.n_rows, len(schema.targets)))
        groups = find_groups(
            table, replace(schema, group_column=group), queries.ids, queries.values, blank
        )[0]
        known = np.arange(0, len(training), -(-len(training) // _MOST_KNOWN))
        used = np.append(needed, np.ones(len(schema.layout.columns), bool))

        def after_known(numbers: Integers) -> Integers:
            return np.append(training.groups[known], training.groups.max() + 1 + numbers)

        samples = Samples(
            np.vstack([training.values[known], queries.values]).compress(used, axis=1),
            schema.layout.take(used),
            np.zeros(len(known) + table.n_rows),
            0,
            after_known(groups),
            np.append(training.ids[known], queries.ids),
        )
        flags = zip(queries.ids, queries.flags, strict=True)
        converted = conversion_warnings((name, flag) for name, own in flags for flag in own)
        stated = after_known(stated_groups(table, group, queries.ids))
        return cls(samples, len(known), stated, (*table.warnings, *converted), table.skipped)


def _unlabelled(training: TrainingSet) -> Samples:
    """Return every row, even one that a fit would find too incomplete to use."""
    y, layout = np.zeros(len(training)), training.schema.layout
    return Samples(training.values, layout, y, 0, training.groups, training.ids)
