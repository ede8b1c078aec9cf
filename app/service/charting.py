"""From one instrument's latest results to its control charts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from ..core.data.cells import as_text
from ..core.data.statistics import ClassValidation, RegressionValidation, Validation
from ..core.data.target import Target
from ..core.diagnostics import control_charts as charts
from ..core.diagnostics.control_charts import Finding, Series
from ..core.diagnostics.drift import FEWEST, Drift
from ..core.errors import InputError
from ..core.model.model import Model
from ..store import StoredModel
from ..store.results import samples
from ..store.results.records import Filter, Result

if TYPE_CHECKING:
    from ..store.results.reading import Reader

CHARTED = 300
"""The latest results that a chart holds."""

_drifts: WeakKeyDictionary[Model, Drift | None] = WeakKeyDictionary()


def chart_results(
    reader: "Reader", stored: StoredModel, instrument: str, only: str | None, since: datetime | None
) -> Iterator[Finding]:
    wanted = Filter(version=stored.identity.version, instrument=instrument, since=since)
    checked, unchecked = (
        [
            one
            for one in reversed(reader.newest(replace(wanted, referenced=referenced), CHARTED))
            # After a restore from a backup, a version's number may be given out again.
            if one.fingerprint == stored.identity.fingerprint
        ]
        for referenced in (True, False)
    )
    if not (latest := sorted(checked + unchecked, key=lambda one: one.order)[-CHARTED:]):
        return
    model = stored.model.on(instrument or None)
    for calibration in [model.calibration(only)] if only else model.calibrations:
        target = calibration.target
        validations = [calibration.summary.validation]
        if instrument:
            validations.append(
                model.summary.instruments[instrument].targets[target.name].validation
            )
        yield from _against_references(checked, target, validations)
    if drift := _drift(model):
        usable = [one for one in latest if one.answer["verdict"] != "unusable"]
        yield from _drifting(reader, usable, model, drift)
    flagged = np.array([one.answer["verdict"] != "ok" for one in latest])
    rate = float(np.mean([one.alarm_rate for one in latest]))
    yield charts.chart_outliers(_series(latest), flagged, round(rate, 6))


def _series(results: Sequence[Result]) -> Series:
    times = [one.measured for one in results]
    return Series(results[0].instrument, [one.id for one in results], times)


def _answered(result: Result, target: Target) -> Any:
    answer = result.answer
    if "targets" in answer:
        return answer["targets"][target.name]["value"]
    return answer["identity"] if answer["identity"] in target.classes else None


def _against_references(
    results: list[Result], target: Target, validations: list[Validation | None]
) -> Iterator[Finding]:
    # Replicates share one reference value, so together they are one point.
    specimens: dict[object, list[Result]] = {}
    for one in results:
        if target.name in one.references and _answered(one, target) is not None:
            key = one.number if one.naming == "row" else (one.id, one.measured.date())
            specimens.setdefault(key, []).append(one)
    if not specimens:
        return
    series = _series([group[0] for group in specimens.values()])
    pairs: list[list[tuple[Any, Any]]] = [
        [(_answered(one, target), one.references[target.name]) for one in group]
        for group in specimens.values()
    ]
    if target.classes:
        wrong = np.array([as_text(group[-1][0]) != as_text(group[-1][1]) for group in pairs])
        usual = max(map(_error_rate, validations))
        yield charts.chart_wrong_classes(series, target, wrong, usual)
    elif all(isinstance(y, int | float) for group in pairs for _, y in group):
        differences = np.array([sum(a - b for a, b in group) / len(group) for group in pairs])
        # No instrument is held to less than the error on the one that the model was fitted on.
        errors = [(one.rmse, one.n) for one in validations if isinstance(one, RegressionValidation)]
        known = [(error, n) for error, n in errors if error is not None]
        floor = 1e-9 * max(abs(y) for group in pairs for _, y in group) + 1e-100
        validated = max([(max(error, floor), n) for error, n in known], default=None)
        yield charts.chart_differences(series, target, differences, validated)


def _error_rate(validation: Validation | None) -> float:
    known = isinstance(validation, ClassValidation) and validation.accuracy
    return 1 - known if known else 0.0


def _drift(model: Model) -> Drift | None:
    if model not in _drifts:
        standards = None
        if other := model.instrument:
            standards = other.spectral_map.apply(other.standards.in_layout(model.training).values)
        fullest = max(model.calibrations, key=lambda one: len(one.rows))
        _drifts[model] = Drift.fit(fullest.samples, model.needed, standards)
    return _drifts[model]


def _drifting(
    reader: "Reader", results: list[Result], model: Model, drift: Drift
) -> Iterator[Finding]:
    stored = reader.samples(results)
    results, schema = [one for one in results if one.number in stored], model.training.schema
    if len(results) < FEWEST:
        return
    features = [column.name for column in schema.layout.columns]
    table = samples.join([stored[one.number] for one in results], _series(results).ids, features)
    try:
        # /identify also answers spectra that cover only a part of the model's range.
        table, queries = replace(table, skip_bad=True).attempt(lambda one: model.encode(one, None))
    except InputError:
        return
    if table.n_rows >= FEWEST:
        series = _series([results[row] for row in table.row_numbers])
        yield charts.chart_drift(series, drift, queries.values, bool(schema.target.classes))
