"""What a version of a model makes of recorded samples, whichever version answered them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import isnan
from typing import TYPE_CHECKING

import numpy as np

from ...core.data.cells import find_name
from ...core.data.columns import Label
from ...core.data.groups import places_in
from ...core.data.schema import Queries
from ...core.data.table import Table
from ...core.data.target import Target
from ...core.errors import InputError
from ...core.model.answering.answers import Question, estimate
from ...core.model.answering.estimates import OUTLIER, Estimates
from ...core.model.calibration import Calibration
from ...core.model.model import Model
from ...core.numerics.arrays import Flags, Floats, Integers
from ...store import StoredModel
from ...store.results import samples
from ...store.results.records import Result

if TYPE_CHECKING:
    from ...store.results.reading import ResultReader


@dataclass(frozen=True)
class Encoded:
    """Results of one instrument, with their samples as a model's queries."""

    results: list[Result]
    queries: Queries
    training_rows: Integers
    """The row of the training set that holds each sample, or -1."""


@dataclass(frozen=True)
class Judged:
    """A recorded result, with what the version that is judged answers for its sample."""

    result: Result
    values: dict[str, Label | None]
    """The answer for each target. It is the held-out one if the version was fitted on it."""
    is_outlier: bool
    """Whether the verdict is `outlier` or `unusable`. An imprecise sample is an ordinary one."""
    features: Floats | None = None
    """The encoded sample, if it is usable."""


def encode_results(
    reader: "ResultReader", first: Model, results: Sequence[Result]
) -> Iterator[Encoded]:
    """Encode the results' samples in batches, without those that the model cannot take.

    `first` is the model as it answers for its own instrument.
    """
    stored = reader.samples([one for one in results if not one.damaged])
    batches: dict[object, list[Result]] = {}
    for one in results:
        if (sample := stored.get(one.number)) and one.instrument in (None, *first.instruments):
            shape = sample.form and sample.form.digest, len(sample.spectrum or b"")
            key = one.instrument, one.fingerprint, one.alarm_rate, bool(one.corrections), shape
            batches.setdefault(key, []).append(one)
    for batch in batches.values():
        model = first.on(batch[0].instrument)
        table = samples.join([stored[one.number] for one in batch], [one.specimen for one in batch])
        try:
            table, queries = replace(table, skip_bad=True).attempt(partial(_encode, model))
        except InputError:
            continue
        rows = model.training.finder.find(queries.values, queries.ids)
        yield Encoded([batch[row] for row in table.row_numbers], queries, rows)


def _encode(model: Model, table: Table) -> Queries:
    """Encode recorded samples. They keep no empty cells, so a column that none has is put back."""
    layout = model.training.schema.layout
    absent = [one.name for one in layout.columns if find_name(one.name, table.columns) is None]
    # If most are absent, the samples were recorded for a model of other columns.
    if 2 * len(absent) <= layout.width:
        table = replace(table, columns=table.columns | dict.fromkeys(absent, [None] * table.n_rows))
    return model.encode(table, None)


def judge(reader: "ResultReader", stored: StoredModel, results: Sequence[Result]) -> list[Judged]:
    """Judge results in their order. Those that the version cannot answer are left out."""

    def is_own(result: Result) -> bool:
        return result.fingerprint == stored.version_id.fingerprint and not result.corrections

    judged = {one.number: _as_recorded(one, stored.model) for one in results if is_own(one)}
    for batch in encode_results(reader, stored.model, results):
        model = stored.model.on(batch.results[0].instrument)
        # The version's own answers are on record, unless it had been fitted on the sample.
        if is_own(batch.results[0]) and batch.training_rows.max() < 0:
            found = [judged[one.number] for one in batch.results]
        else:
            found = _answered_again(model, batch)
        for one, features in zip(found, batch.queries.values, strict=True):
            is_usable = one.result.answer["verdict"] != "unusable"
            judged[one.result.number] = replace(one, features=features if is_usable else None)
    return [judged[one.number] for one in results if one.number in judged and not one.damaged]


def _as_recorded(result: Result, model: Model) -> Judged:
    def value(target: Target) -> Label | None:
        if "targets" in (answer := result.answer):
            found: Label | None = answer["targets"].get(target.name, {}).get("value")
            return found
        return answer.get("identity") if answer.get("identity") in target.classes else None

    values = {target.name: value(target) for target in model.training.schema.targets}
    return Judged(result, values, result.answer["verdict"] in ("outlier", "unusable"))


def _answered_again(model: Model, batch: Encoded) -> list[Judged]:
    results, alarm_rate = batch.results, batch.results[0].alarm_rate
    # A check sample is compared with itself, so the model may well have seen it.
    training_rows = np.where([one.check for one in results], -1, batch.training_rows)
    identified = np.array(["hits" in one.answer for one in results])
    each = estimate(model, batch.queries, Question(alarm_rate=alarm_rate))
    columns, outliers = {}, np.zeros(len(results), bool)
    for calibration, estimates in zip(model.calibrations, each, strict=True):
        rows = places_in(training_rows, calibration.rows)
        values, known = _values(estimates, identified), rows >= 0
        flagged = estimates.verdicts >= OUTLIER
        if known.any():
            values[known] = _held_out(calibration, rows[known], batch.queries.values[known])
            if bias := model.biases.get(calibration.target.name):
                values[known] -= bias.bias
            values[known & identified] = np.nan  # Validation does not search the library.
            alarms = calibration.reliability.held_out_alarms(alarm_rate / model.independent_targets)
            flagged[known] = alarms[rows[known]] == 1
        outliers |= flagged
        label = calibration.target.label
        columns[calibration.target.name] = [None if isnan(y) else label(y) for y in values.tolist()]
    return [
        Judged(one, {name: column[row] for name, column in columns.items()}, bool(outliers[row]))
        for row, one in enumerate(results)
    ]


def _values(estimates: Estimates, identified: Flags) -> Floats:
    """Give the predictions, or for the samples that were sent to /identify, the identities."""
    if not estimates.findings:
        return estimates.values.copy()
    identities = np.array([one.identity for one in estimates.findings], float)
    return np.where(identified, identities, estimates.values)


def _held_out(calibration: Calibration, rows: Integers, features: Floats) -> Floats:
    """Give the held-out predictions of some of the calibration's samples, or NaN."""
    held = calibration.held
    values: Floats = np.append(held.values, np.nan)[places_in(rows, held.rows)]
    if calibration.target.classes:
        return values
    # Validation knows nothing of the correction for an instrument.
    corrected, plain = calibration.answer(features), calibration.predictor.answer(features)
    return calibration.target.within_bounds(values + corrected.values - plain.values)
