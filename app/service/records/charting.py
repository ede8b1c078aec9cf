"""Making an instrument's control charts from its latest results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from ...core.data.cells import as_text
from ...core.data.statistics import ClassValidation, RegressionValidation, Validation
from ...core.data.target import Target
from ...core.diagnostics import control_charts as charts
from ...core.diagnostics.control_charts import ChartReview, Series
from ...core.diagnostics.control_samples import MOST_FIRST, chart_check_sample
from ...core.diagnostics.drift import FEWEST, Drift
from ...core.model.model import Model
from ...store.results.records import Filter, Result
from .judging import Judged
from .reference_values import reference_for
from .specimens import specimen_key

if TYPE_CHECKING:
    from ...store.results.reading import ResultReader

CHARTED = 300
"""The number of latest results that a chart holds."""

_drifts: WeakKeyDictionary[Model, Drift | None] = WeakKeyDictionary()


def latest_results(reader: "ResultReader", model: Model, wanted: Filter) -> list[Result]:
    """List the results that one instrument's charts need, oldest first.

    They are the latest with reference values and the latest without, and each check sample's first.
    """
    found = [
        one
        for check in (False, True)
        for referenced in (True, False)
        for one in reader.newest(replace(wanted, check=check, referenced=referenced), CHARTED)
    ]
    adjusted = {
        one.since
        for one in model.summary.adjustments
        if one.instrument == (wanted.instrument or None)
    }
    for since in {wanted.since, *(max(one, wanted.since or one) for one in adjusted)}:
        for name in {one.id for one in found if one.check}:
            found += reader.first_checks(name, replace(wanted, since=since), MOST_FIRST)
    return sorted({one.number: one for one in found}.values(), key=lambda one: one.order)


def chart_results(
    judged: Sequence[Judged], model: Model, only: str | None
) -> Iterator[ChartReview]:
    """Chart one instrument's results, for all targets or for `only` one."""
    for calibration in [model.calibration(only)] if only else model.calibrations:
        target, validations = calibration.target, [calibration.summary.validation]
        if judged and (instrument := judged[0].result.instrument):
            validations.append(
                model.summary.instruments[instrument].targets[target.name].validation
            )
        # An adjustment is for the instrument as it is since then, which earlier results miss.
        bias = model.biases.get(target.name)
        own = [one for one in judged if bias is None or one.result.measured >= bias.since]
        yield from _against_references(
            [one for one in own if not one.result.check], target, validations
        )
        yield from _against_themselves([one for one in own if one.result.check], target)
    if not (latest := [one for one in judged if not one.result.check][-CHARTED:]):
        return
    usable = [one for one in latest if one.features is not None]
    if len(usable) >= FEWEST and (drift := _drift(model)):
        values, has_classes = (
            np.array([one.features for one in usable]),
            model.training.schema.target.classes,
        )
        yield charts.chart_drift(_series(usable), drift, values, bool(has_classes))
    flagged = np.array([one.is_outlier for one in latest])
    rate = float(np.mean([one.result.alarm_rate for one in latest]))
    yield charts.chart_outliers(_series(latest), flagged, round(rate, 6))


def _series(judged: Sequence[Judged]) -> Series:
    results = [one.result for one in judged]
    ids, times = [one.specimen for one in results], [one.measured for one in results]
    return Series(results[0].instrument, ids, times)


def _against_references(
    judged: list[Judged], target: Target, validations: list[Validation | None]
) -> Iterator[ChartReview]:
    # Replicates share one reference value, so together they are one point.
    specimens: dict[object, list[Judged]] = {}
    for one in judged:
        if None not in (one.values[target.name], reference_for(one.result, target)):
            specimens.setdefault(specimen_key(one.result), []).append(one)
    if not specimens:
        return
    series = _series([group[0] for group in specimens.values()])
    pairs: list[list[tuple[Any, Any]]] = [
        [(one.values[target.name], reference_for(one.result, target)) for one in group]
        for group in specimens.values()
    ]
    if target.classes:
        wrong = np.array([as_text(group[-1][0]) != as_text(group[-1][1]) for group in pairs])
        usual = max(map(_error_rate, validations))
        yield charts.chart_wrong_classes(series, target, wrong, usual)
        return
    differences = np.array([sum(a - b for a, b in group) / len(group) for group in pairs])
    # No instrument is held to less than the error on the one that the model was fitted on.
    errors = [(one.rmse, one.n) for one in validations if isinstance(one, RegressionValidation)]
    known = [(error, n) for error, n in errors if error is not None]
    floor = 1e-9 * max(abs(y) for group in pairs for _, y in group) + 1e-100
    validated = max([(max(error, floor), n) for error, n in known], default=None)
    yield charts.chart_differences(series, target, differences, validated)


def _against_themselves(checks: list[Judged], target: Target) -> Iterator[ChartReview]:
    samples: dict[str, list[Judged]] = {}
    for one in checks:
        # A substance that is no longer identified has moved; a number that is lacking says nothing.
        if target.classes or one.values[target.name] is not None:
            samples.setdefault(one.result.id, []).append(one)
    for name, scans in samples.items():
        values = [one.values[target.name] for one in scans]
        numbers = [value != values[0] for value in values] if target.classes else values
        series = replace(_series(scans), ids=[name] * len(scans))
        yield chart_check_sample(series, target, np.array(numbers, float))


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
