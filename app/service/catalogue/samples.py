"""A model's training samples, a page at a time or as one file."""

from collections.abc import Iterable
from itertools import chain
from typing import Literal

import numpy as np

from ...core.data.cells import Cell
from ...core.data.columns import Label
from ...core.data.editing import as_table
from ...core.errors import NotFoundError
from ...core.frozen import read_only
from ...core.numerics.arrays import Integers
from ...store import StoredModel
from .. import Service
from ..options import FormatOptions, Offset, VersionOptions
from ..replies import File, naming
from ..request import Request
from ..sheets import as_file, axis_headings


class SampleOptions(FormatOptions, VersionOptions):
    search: str = ""
    """Show the samples whose id holds this text, in any letter case."""
    id: str | None = None
    """Show the samples that have exactly this id."""
    offset: Offset = 0
    """How many samples to pass over."""
    limit: Offset | None = None
    """The most samples to show. Default: 100, or all in a file."""
    index: list[Offset] = []
    """Show just these samples, in this order."""
    format: Literal["json", "csv", "xlsx"] = "json"
    """`csv` and `xlsx` give a file that /fit takes."""

    @property
    def most(self) -> int | None:
        return 100 if self.limit is None and self.format == "json" else self.limit


@read_only
class TrainingSample:
    id: str
    index: int
    target: Label | None
    targets: dict[str, Label | None]
    spectrum: list[float] | None
    columns: dict[str, Cell]


@read_only
class TrainingSamples:
    model: str
    version: int
    fingerprint: str
    total: int
    axis: list[float] | None
    samples: list[TrainingSample]


def list_samples(service: Service, request: Request[SampleOptions]) -> TrainingSamples | File:
    options = request.options
    stored = service.store.open(request.name, options.version)
    ids = stored.model.training.ids
    if max(options.index, default=0) >= len(ids):
        raise NotFoundError(
            f"There is no sample at index {max(options.index)}: the model has {len(ids)}, from 0."
        )
    found = np.arange(len(ids))
    if wanted := options.search.strip().casefold():
        found = found[[wanted in name.casefold() for name in ids.tolist()]]
    if options.id is not None:
        found = found[ids[found] == options.id]
    if options.index:
        rows = np.array(options.index)[np.isin(options.index, found)]
    else:
        rows = found[options.offset :][: options.most]
    size = 32 * len(rows) * stored.model.summary.n_features
    service.settings.check_unpacked(size, "the samples asked for (see `offset` and `limit`)")
    if options.format == "json":
        return _page(stored, rows, len(found))
    return _file(options, stored, rows)


def _file(options: FormatOptions, stored: StoredModel, rows: Integers) -> File:
    training = stored.model.training
    table, id_column = as_table(training, rows), training.schema.id_column or "id"
    # A target or feature may have that name already.
    while id_column in table.columns and id_column != training.schema.id_column:
        id_column = f"sample_{id_column}"
    columns = {id_column: training.ids[rows].tolist(), **table.columns}
    headings: list[object] = list(columns)
    lines: Iterable[list[Cell]] = map(list, zip(*columns.values(), strict=True))
    for spectra in table.spectra:
        headings += axis_headings(np.asarray(spectra.axis))
        pairs = zip(lines, spectra.values, strict=True)
        lines = (cells + values.tolist() for cells, values in pairs)
    name, version, _ = stored.version_id
    return as_file(options, f"{name}-{version}-samples", chain([headings], lines))


def _page(stored: StoredModel, rows: Integers, total: int) -> TrainingSamples:
    training = stored.model.training
    table, targets = as_table(training, rows), [one.name for one in training.schema.targets]
    columns = {name: cells for name, cells in table.columns.items() if name not in targets}
    spectra = table.spectra[0] if table.spectra else None
    samples = [
        TrainingSample(
            id=str(training.ids[index]),
            index=index,
            target=table.columns[targets[0]][row],
            targets={name: table.columns[name][row] for name in targets},
            spectrum=spectra.values[row].tolist() if spectra else None,
            columns={name: cells[row] for name, cells in columns.items()},
        )
        for row, index in enumerate(rows.tolist())
    ]
    axis = None if spectra is None or spectra.axis is None else spectra.axis.tolist()
    return TrainingSamples(**naming(stored.version_id), total=total, axis=axis, samples=samples)
