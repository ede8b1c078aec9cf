"""Whether a model is still in control: its charts and alarms, and the same as metrics."""

from collections import Counter
from contextlib import suppress
from datetime import datetime
from threading import Lock
from types import SimpleNamespace
from typing import Literal, TypeAlias, get_args

from cachetools import LRUCache

from ..core.diagnostics.control_charts import Alarm, AlarmCode, Chart, Finding
from ..core.errors import NotFoundError, StorageError, UnavailableError, UnreadableModelError
from ..core.frozen import Frozen, Notice
from ..store import Identity
from . import Service
from .charting import chart_results
from .options import NoOptions, VersionOptions
from .replies import naming
from .request import Request
from .results import SinceOptions

State: TypeAlias = Literal["no_data", "in_control", "out_of_control"]


class MonitorOptions(SinceOptions, VersionOptions):
    target: str | None = None
    """Only this target's differences. Default: all."""


class ModelState(Frozen):
    model: str
    version: int
    fingerprint: str
    state: State
    alarms: list[Alarm]


class Monitor(ModelState):
    warnings: list[Notice]
    """Suspect reference values, and what is worth watching but is no alarm yet."""
    charts: list[Chart]


class ModelStates(Frozen):
    models: list[ModelState]
    """The current version of each model that has recorded."""


_known: LRUCache[Identity, tuple[int, ModelState]] = LRUCache(4096)
"""Each version's state, beside the counter of its results at the time."""
_knowing = Lock()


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
    stored = service.store.open(name, version)
    stored.model.on(instrument or None).calibration(target)  # These refuse unknown ones.
    findings: list[Finding] = []
    if owner := service.recorder.owner(name):
        with service.recorder.archive.reader(owner) as reader:
            for one in reader.instruments(stored.identity.version):
                if instrument in (None, one):
                    findings += chart_results(reader, stored, one, target, since)
    alarms = [alarm for one in findings for alarm in one.alarms]
    return Monitor(
        **naming(stored.identity),
        state="out_of_control" if alarms else "in_control" if findings else "no_data",
        alarms=alarms,
        warnings=[warning for one in findings for warning in one.warnings],
        charts=[one.chart for one in findings],
    )


def list_states(service: Service, request: Request[NoOptions]) -> ModelStates:
    states = []
    for name in service.store.names():
        # Deleted meanwhile, or damaged, which the list of models reports.
        with suppress(NotFoundError, UnreadableModelError):
            states += _state(service, name)
    service.recorder.remove_departed()
    return ModelStates(models=states)


def _state(service: Service, name: str) -> list[ModelState]:
    if (owner := service.recorder.owner(name)) is None:
        return []
    identity = service.store.identify(name)
    with service.recorder.archive.reader(owner) as reader, _knowing:
        counter, (then, state) = reader.counter, _known.get(identity, (None, None))
    if state is None or then != counter:
        found = monitor(service, name, identity.version)
        state = ModelState(**{key: getattr(found, key) for key in ModelState.model_fields})
        with _knowing:
            _known[identity] = counter, state
    return [state]


def gauges(service: Service) -> bytes:
    """In Prometheus's text format. They are read from the database, so all workers agree."""
    from prometheus_client import generate_latest
    from prometheus_client.core import GaugeMetricFamily

    up = GaugeMetricFamily("vicinal_results_up", "0 if the results database cannot be used")
    out = GaugeMetricFamily("vicinal_out_of_control", "1 if a model has an alarm", labels=["model"])
    alarms = GaugeMetricFamily("vicinal_alarms", "A model's alarms", labels=["model", "code"])
    try:
        states = list_states(service, Request(NoOptions())).models
        up.add_metric([], 1)
    except (UnavailableError, StorageError):
        states = []
        up.add_metric([], 0)
    for state in states:
        out.add_metric([state.model], state.state == "out_of_control")
        counts = Counter(alarm.code for alarm in state.alarms)
        for code in get_args(AlarmCode):
            alarms.add_metric([state.model, code], counts[code])
    return generate_latest(SimpleNamespace(collect=lambda: (up, out, alarms)))
