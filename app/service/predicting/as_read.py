"""The option `spectra`: each sample as the model saw it, on its axis and in its units."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...core.data.cells import Cell
from ...core.data.columns import decode_column
from ...core.data.schema import Queries, Schema
from ...core.data.table import Table
from .shapes import Prediction
from .submission import Submission


def measured_spectrum(queries: Queries, row: int, n_channels: int) -> list[float | None]:
    """Give a query on the model's axis, with None where it was not measured."""
    values: list[float | None] = queries.values[row, :n_channels].tolist()
    if queries.covered is None:
        return values
    return [value if own else None for value, own in zip(values, queries.covered[row], strict=True)]


def add_samples_as_read(
    predictions: Sequence[Prediction], submission: Submission, rows: Iterable[int]
) -> None:
    """Give each prediction the spectrum and the features of its row of the table."""
    model, table, schema = submission.model, submission.table, submission.model.training.schema
    size = 64 * table.n_rows * schema.layout.width
    submission.service.settings.check_unpacked(size, "the spectra")
    queries = model.encode(table, submission.request.options.id)
    columns = _features(schema, table, queries)
    for prediction, row in zip(predictions, rows, strict=True):
        if n_channels := schema.layout.n_channels:
            prediction["spectrum"] = measured_spectrum(queries, row, n_channels)
        prediction["columns"] = {name: cells[row] for name, cells in columns.items()}


def _features(schema: Schema, table: Table, queries: Queries) -> dict[str, list[Cell]]:
    """Spell the features as the training samples are. A level that they lack stays as sent."""
    layout, columns = schema.layout, {}
    encoded = queries.values[:, layout.n_channels :].T
    for feature, name, codes in zip(
        layout.columns, schema.find_columns(table), encoded, strict=True
    ):
        unseen = (codes == len(feature.levels)) & (feature.kind == "nominal")
        known = decode_column(feature, np.where(unseen, np.nan, codes))
        cells = zip(table.columns[name], known, unseen, strict=True)
        columns[feature.name] = [sent if is_new else cell for sent, cell, is_new in cells]
    return columns
