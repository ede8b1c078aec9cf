"""Warnings about the training set itself."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from ..data.samples import Samples
from ..data.schema import Schema
from ..errors import quote, quote_some
from ..frozen import Notice
from .missing_values import sparse_rows
from .training_neighbours import TrainingNeighbours

_FEWEST_SAMPLES = 8
_ID_NAME = re.compile(r"(?i:(^|[ _.-])(id|no|nr|index|serial|row)\.?$|^unnamed)|[a-z]I[dD]$")


def check_data(samples: Samples, schema: Schema, survey: TrainingNeighbours) -> Iterator[Notice]:
    if repeated := [name for name, count in Counter(samples.ids.tolist()).items() if count > 1]:
        detail = (
            f"Several samples share each of the ids {quote_some(repeated, 5)}. If they are "
            "replicates, name that column as `group` too; retiring an id retires them all."
        )
        yield Notice(code="duplicate_ids", detail=detail)
    if len(samples) < _FEWEST_SAMPLES:
        return
    yield from _id_like_columns(samples)
    yield from _mostly_missing(samples)
    if schema.group_column is None and (sign := _sign_of_replicates(samples, survey)):
        detail = (
            f"The samples look like replicates or duplicates: {sign}. Validation then flatters "
            "the model. Name the column that marks each specimen as `group`, or remove the copies."
        )
        yield Notice(code="likely_replicates", detail=detail)


def _id_like_columns(samples: Samples) -> Iterator[Notice]:
    layout = samples.layout
    for index, column in enumerate(layout.columns, layout.n_channels):
        values = samples.values[:, index]
        values = values[~np.isnan(values)]
        if not layout.weights[index] or len(np.unique(values)) < 0.95 * len(samples):
            continue
        counts_up = (values == values.round()).all() and np.ptp(values) < 1.1 * len(values)
        if (
            column.kind == "nominal"
            or _ID_NAME.search(column.name)
            or (counts_up and layout.width > 1)
        ):
            detail = (
                f"Column {quote(column.name)} is a feature, but it looks like an id: nearly every "
                "sample has its own value. Name it as `id`, or list it in `ignore`."
            )
            yield Notice(code="id_like_column", detail=detail)


def _mostly_missing(samples: Samples) -> Iterator[Notice]:
    if len(rows := sparse_rows(samples)):
        detail = (
            f"Most values are missing for the samples {quote_some(samples.ids[rows].tolist(), 5)}. "
            "Compared on the few that are left, they can seem nearest to anything. Fill them in "
            "or leave them out."
        )
        yield Notice(code="mostly_missing", detail=detail)


def _sign_of_replicates(samples: Samples, survey: TrainingNeighbours) -> str | None:
    if not len(survey.rows):
        return None
    values, others = samples.values[survey.rows], samples.values[survey.neighbours[:, 0]]
    y, found = samples.y[survey.rows], survey.distances < np.inf
    same_y = (samples.y[survey.neighbours] == y[:, None]) & found
    copies = ((values == others) | (np.isnan(values) & np.isnan(others))).all(axis=1) & same_y[:, 0]
    if copies.mean() > (0.0 if samples.layout.n_channels else 0.05):
        first = copies.argmax()
        pair = samples.ids[[survey.rows[first], survey.neighbours[first, 0]]].tolist()
        return f"{copies.mean():.0%} have an exact copy, such as {quote_some(pair)}"
    # Among many distinct reference values, a near neighbour with the very same one is no accident.
    chance = ((np.unique(samples.y, return_counts=True)[1] / len(samples)) ** 2).sum()
    sharing = same_y[:, :3].any(axis=1).mean()
    if not samples.n_classes and sharing > max(0.45, 8 * chance) and len(set(y.tolist())) > 5:
        return f"{sharing:.0%} have a close neighbour with the very same reference value"
    near, next_near = survey.distances[:, :-1], survey.distances[:, 1:]
    clustered = ((near < 0.25 * next_near) & found[:, 1:]).any(axis=1).mean()
    if clustered > 0.6 and samples.layout.width > 2:
        return f"{clustered:.0%} lie in small clusters that are far tighter than the rest"
    return None
