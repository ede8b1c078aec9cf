"""What a model expects of a sample, and encoding queries to fit it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import InputError, quote, quote_some
from ..frozen import Notice, read_only
from ..numerics.arrays import Flags, Floats
from .cells import as_text, find_name, is_missing
from .columns import Levels, encode_column
from .form import Form, with_columns
from .layout import Layout
from .scales import Darkness, settle_scales
from .spectra import Aligned, align_all
from .table import Table
from .target import Target

_LONGEST_ID = 255
_ALL = slice(None)


@read_only
class Queries:
    values: Floats
    ids: list[str]
    flags: list[list[Notice]]
    covered: Flags | None = None
    """Where each spectrum was measured, as (samples, channels). None means everywhere."""

    def __getitem__(self, rows: slice) -> "Queries":
        if rows == _ALL:
            return self
        covered = None if self.covered is None else self.covered[rows]
        return Queries(self.values[rows], self.ids[rows], self.flags[rows], covered)


@dataclass(frozen=True, eq=False)
class Schema:
    layout: Layout
    descending: bool
    """Whether the training spectra were sent from high to low."""
    targets: tuple[Target, ...]
    id_column: str | None
    group_column: str | None
    form: Form
    darkness: Darkness | None = None
    """How dark the training spectra are, by which a query's unstated scale is decided."""

    @property
    def target(self) -> Target:
        """The first target, which the fields at the top of a reply describe."""
        return self.targets[0]

    def target_number(self, name: str | None) -> int:
        names = [target.name for target in self.targets]
        if (found := names[0] if name is None else find_name(name, names)) is None:
            raise InputError(
                f"The model has no target {quote(name)}. Its targets are: {quote_some(names)}."
            )
        return names.index(found)

    @cached_property
    def levels(self) -> list[Levels]:
        return [Levels(column.levels) for column in self.layout.columns]

    @cached_property
    def _names(self) -> dict[str, None]:
        """The names of the feature columns, in order."""
        return dict.fromkeys(column.name for column in self.layout.columns)

    def adapt(self, table: Table) -> Table:
        """Return the table in the form that the model was fitted with."""
        table = self.form.apply(table)
        return with_columns(table, self._names) if self._names else table

    def encode(self, table: Table, needed: Flags, id_column: str | None = None) -> Queries:
        """Encode the table in the model's layout. It must cover the `needed` channels."""
        table = self.adapt(table)
        flags: list[list[Notice]] = [[] for _ in range(table.n_rows)]
        parts, covered = [], None
        if self.layout.n_channels:
            aligned = self.align(table, needed)
            parts, covered = [aligned.values], aligned.covered
            for row, flag in aligned.flags():
                flags[row].append(flag)
        if self.layout.columns:
            parts += self._encode_columns(table, flags)
        ids = read_ids(table, self.find_id_column(table, id_column))
        return Queries(parts[0] if len(parts) == 1 else np.hstack(parts), ids, flags, covered)

    def _encode_columns(self, table: Table, flags: list[list[Notice]]) -> Iterator[Floats]:
        """Yield each feature as a column, and add its gaps and unseen levels to `flags`."""
        for feature, name, levels in zip(
            self.layout.columns, self.find_columns(table), self.levels, strict=True
        ):
            values = encode_column(table, name, feature, levels)
            for row in np.isnan(values).nonzero()[0].tolist():
                detail = f"{quote(feature.name)} is missing; the other columns decide."
                flags[row].append(Notice(code="missing_value", detail=detail))
            if feature.kind == "nominal":
                for row in (values == len(feature.levels)).nonzero()[0].tolist():
                    level = quote(table.columns[name][row])
                    detail = f"No training sample has {level} as its {quote(feature.name)}."
                    flags[row].append(Notice(code="unseen_level", detail=detail))
            yield values[:, None]

    def find_id_column(self, table: Table, option: str | None) -> str | None:
        if option is not None:
            return table.require(option, "id")
        if not table.columns:
            return None
        return find_name(self.id_column or "id", table.columns) or find_name("id", table.columns)

    def find_group_column(self, table: Table, option: str | None = None) -> str | None:
        """Return the column that marks replicates: the one asked for, or else the model's."""
        if option is not None:
            return table.require(option, "group")
        return find_name(self.group_column, table.columns) if self.group_column else None

    def find_columns(self, table: Table) -> list[str]:
        """Return the table's name for each feature column."""
        wanted = self._names
        # A column that matches one feature exactly is no loose match for another (Co, CO).
        spare = [name for name in table.columns if name not in wanted]
        found = {name: name if name in table.columns else find_name(name, spare) for name in wanted}
        if absent := [name for name, match in found.items() if match is None]:
            raise InputError(
                f"The samples have no column {quote_some(absent)}, which the model needs. Add it, "
                f"empty if the value is unknown. They have: {quote_some(table.columns)}."
            )
        return [match for match in found.values() if match is not None]

    def align(self, table: Table, needed: Flags) -> Aligned:
        axis = self.layout.axis.positions
        if not table.spectra:
            raise InputError(
                f"The model needs a spectrum ({len(axis)} channels, {axis[0]:.7g} to "
                f"{axis[-1]:.7g}), and the samples have none. Send it under `spectrum`, "
                "or in columns headed by numbers."
            )
        table = settle_scales(table, self.darkness)
        return align_all(table, axis, self.descending, needed, self.form.units)


def read_ids(table: Table, column: str | None, first_number: int = 0) -> list[str]:
    """Return each row's id: its cell in the id column, else its file's name, else its number."""
    numbers = range(first_number, first_number + table.n_rows)
    sent = numbers if table.sent is None else (first_number + table.row_numbers).tolist()
    defaults = table.names or map(str, sent)
    if column is None:
        ids = list(defaults)
    else:
        pairs = zip(table.columns[column], defaults, strict=True)
        ids = [default if is_missing(cell) else as_text(cell) for cell, default in pairs]
    if len(longest := max(ids, key=len)) > _LONGEST_ID:
        raise InputError(f"The id {quote(longest)} is longer than {_LONGEST_ID} characters.")
    return ids
