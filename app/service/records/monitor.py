"""The monitor: a model's control charts and alarms, as replies and as metrics."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from threading import Lock
from types import SimpleNamespace
from typing import Literal, TypeAlias, get_args

from cachetools import LRUCache

from ...core.diagnostics.control_charts import Alarm, AlarmCode, Chart, ChartReview
from ...core.errors import (
    NotFoundError,
    StorageError,
    UnavailableError,
    UnreadableModelError,
    quote,
    quote_some,
)
from ...core.frozen import Frozen, Notice
from ...core.model.model import Model
from ...store import VersionId
from ...store.results.records import Filter, Result
from .. import Service
from ..options import NoOptions, VersionOptions
from ..replies import naming
from ..request import Request
from .changed_results import outdated_uses
from .charting import chart_results, latest_results
from .judging import Judged, judge
from .options import latest_plausible
from .reference_values import reference_for
from .results import SinceOptions
from .stale_references import stale_references

logger = logging.getLogger("vicinal")

_NAMED = 20
_MOST_CHANGED = 1000
"""How many of the latest void results, and of those with a corrected value, are looked into."""

State: TypeAlias = Literal["no_data", "unchecked", "in_control", "out_of_control"]


class MonitorOptions(SinceOptions, VersionOptions):
    target: str | None = None
    """Chart only this target's differences. Default: those of all targets."""


class ModelState(Frozen):
    model: str
    version: int
    fingerprint: str
    state: State
    """It is `unchecked` while there is no alarm, and no reference value or check sample."""
    alarms: list[Alarm]


class Monitor(ModelState):
    warnings: list[Notice]
    """Suspect reference values, and what is worth watching but is no alarm yet."""
    charts: list[Chart]


class ModelStates(Frozen):
    models: list[ModelState]
    """The current version of each model that has recorded."""


_known: LRUCache[VersionId, tuple[int, ModelState]] = LRUCache(4096)
"""Each version's state, beside the counter of its results at the time."""
_known_lock = Lock()


def get_monitor(service: Service, request: Request[MonitorOptions]) -> Monitor:
    options = request.options
    return monitor(
        service, request.name, options.version, options.instrument, options.target, options.since
    )


def monitor(
    service: Service,
    name: str,
    version: int | None,
    instrument: str | None = None,
    target: str | None = None,
    since: datetime | None = None,
) -> Monitor:
    """Judge a version on the latest results of each instrument, or of one, and gather alarms."""
    stored = service.store.open(name, version)
    chosen = stored.model.on(instrument or None).calibration(target)  # These refuse unknown ones.
    reviews: list[ChartReview] = []
    warnings: list[Notice] = []
    stale: list[Alarm] = []
    with service.recorder.reading(name) as reader:
        if reader:
            wanted = Filter(since=since, until=latest_plausible())
            revised = reader.newest(Filter(revised=True, check=None), _MOST_CHANGED)
            changed = revised + reader.newest(Filter(void=True, check=None), _MOST_CHANGED)
            for one in reader.instruments() if instrument is None else [instrument]:
                results = latest_results(reader, stored.model, replace(wanted, instrument=one))
                if judged := judge(reader, stored, results):
                    reviews += chart_results(judged, stored.model.on(one or None), target)
                warnings += _left_out(results, judged, stored.model)
                changed += [one for one in results if one.corrections]
            warnings += _dated_ahead(reader.newest(Filter(since=wanted.until, check=None), _NAMED))
            warnings += outdated_uses(reader, stored.model, changed)
            stale = stale_references(reader, stored, revised)
    alarms = [alarm for one in reviews for alarm in one.alarms] + [
        alarm
        for alarm in stale
        if instrument in (None, alarm.instrument or "")
        and (target is None or alarm.target == chosen.target.name)
        and (since is None or alarm.since >= since)
    ]
    charts = [one.chart for one in reviews]
    return Monitor(
        **naming(stored.version_id),
        state=_state_of(alarms, charts),
        alarms=alarms,
        warnings=[warning for one in reviews for warning in one.warnings] + warnings,
        charts=charts,
    )


def _state_of(alarms: list[Alarm], charts: list[Chart]) -> State:
    if alarms:
        return "out_of_control"
    if any(chart.target for chart in charts):
        return "in_control"
    return "unchecked" if charts else "no_data"


def _left_out(results: list[Result], judged: list[Judged], model: Model) -> Iterator[Notice]:
    """Name the results, and the reference values, that are in no chart."""
    if damaged := [one.id for one in results if one.damaged]:
        detail = (
            "These results are damaged in the database, and are in no chart: "
            f"{quote_some(damaged)}. Restore the database from a backup."
        )
        yield Notice(code="damaged_result", detail=detail)
    charted = {one.result.number for one in judged}
    if others := [one.id for one in results if not one.damaged and one.number not in charted]:
        detail = (
            "These results are in no chart, as this version lacks their instrument or needs other "
            f"channels or columns than they have: {quote_some(others)}."
        )
        yield Notice(code="not_charted", detail=detail)
    for target in model.training.schema.targets:
        given = (one for one in results if target.name in one.references)
        if others := [one.id for one in given if reference_for(one, target) is None]:
            detail = (
                f"The reference values of {quote(target.name)} for {quote_some(others)} are in no "
                "chart, as they are of another unit or kind than this version's."
            )
            yield Notice(code="not_charted", detail=detail)


def _dated_ahead(results: list[Result]) -> Iterator[Notice]:
    if results:
        detail = (
            f"The results {quote_some(one.id for one in results)} are dated over a day ahead, and "
            "are in no chart. Correct their `measured`, or void them."
        )
        yield Notice(code="future_result", detail=detail)


def list_states(service: Service, request: Request[NoOptions]) -> ModelStates:
    states = (_state(service, name) for name in service.store.names())
    return ModelStates(models=[state for state in states if state])


def _state(service: Service, name: str) -> ModelState | None:
    """Return the current version's state, or None for a model that has never recorded."""
    # It may have been deleted meanwhile, or be damaged, which the list of models reports.
    with suppress(NotFoundError, UnreadableModelError):
        with service.recorder.reading(name) as reader:
            if reader is None:
                return None
        version_id = service.store.look_up(name)
        with _known_lock:
            counter, state = _known.get(version_id, (None, None))
        if counter != reader.counter:
            found = monitor(service, name, version_id.version)
            state = ModelState(**{key: getattr(found, key) for key in ModelState.model_fields})
            with _known_lock:
                _known[version_id] = reader.counter, state
        return state
    return None


def gauges(service: Service) -> bytes:
    """Give the models' states in Prometheus's text format. All workers read them alike."""
    from prometheus_client import generate_latest
    from prometheus_client.core import GaugeMetricFamily

    up = GaugeMetricFamily("vicinal_results_up", "0 if some recorded results cannot be read")
    out = GaugeMetricFamily("vicinal_out_of_control", "1 if a model has an alarm", labels=["model"])
    alarms = GaugeMetricFamily("vicinal_alarms", "A model's alarms", labels=["model", "code"])
    states, is_up = _readable_states(service)
    up.add_metric([], is_up)
    for state in states:
        out.add_metric([state.model], state.state == "out_of_control")
        counts = Counter(alarm.code for alarm in state.alarms)
        for code in get_args(AlarmCode):
            alarms.add_metric([state.model, code], counts[code])
    return generate_latest(SimpleNamespace(collect=lambda: (up, out, alarms)))


def _readable_states(service: Service) -> tuple[list[ModelState], bool]:
    """Return the states that can be worked out, and whether that is all of them."""
    states, is_complete = [], True
    for name in service.store.names():
        try:
            if state := _state(service, name):
                states.append(state)
        except (UnavailableError, StorageError):
            return [], False
        except Exception:  # Damage can take any form, and must not hide the other metrics.
            logger.exception("The results cannot be charted", extra={"fields": {"model": name}})
            is_complete = False
    return states, is_complete
