"""Prometheus metrics. Workers keep their counts in one folder, so that any reports the sum."""

import json
import multiprocessing
import os
import secrets
import shutil
import socket
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import accumulate
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeAlias

from ..store import Workspace
from ..store.disk import entries

if TYPE_CHECKING:
    from prometheus_client import Metric

Key: TypeAlias = tuple[str | int, ...]
"""A count's name, and then its labels."""

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 300)
_COUNTERS = {
    "requests": ("Requests", ["route", "method", "status"]),
    "predictions": ("Samples", ["model", "verdict"]),
    "jobs": ("Changes to models that ended", ["state"]),
}
_SUFFIX = ".counts"

_spelled = cache(json.dumps)


class Metrics:
    """The library's own counters take a tenth of a prediction's time, and can share a folder only
    through an environment variable."""

    def __init__(self, models: Path) -> None:
        self._counts: dict[Key, float] = defaultdict(float)
        self._lock = Lock()
        self._folder: Path | None = None
        self._file: Any = None
        with suppress(OSError):  # With a read-only folder, each worker reports its own.
            if folder := _shared_folder(models):
                from prometheus_client.mmap_dict import MmapedDict

                folder.mkdir(parents=True, exist_ok=True)
                self._file = MmapedDict(folder / f"{secrets.token_hex(8)}{_SUFFIX}")  # type: ignore[no-untyped-call]
                self._folder = folder

    def _add(self, amounts: Mapping[Key, float]) -> None:
        with self._lock:
            for key, amount in amounts.items():
                self._counts[key] += amount
                if self._file:
                    self._file.write_value(_spelled(key), self._counts[key], 0.0)

    def count_request(self, route: str, method: str, status: int, seconds: float) -> None:
        bucket = "bucket", route, bisect_left(_BUCKETS, seconds)
        self._add({("requests", route, method, status): 1, bucket: 1, ("seconds", route): seconds})

    def count_predictions(self, model: str, verdicts: list[str]) -> None:
        for verdict in set(verdicts):
            self._add({("predictions", model, verdict): verdicts.count(verdict)})

    def count_job(self, state: str) -> None:
        self._add({("jobs", state): 1})

    def _totals(self) -> dict[Key, float]:
        if self._folder is None:
            with self._lock:
                return dict(self._counts)
        totals: dict[Key, float] = defaultdict(float)
        for path in self._folder.glob(f"*{_SUFFIX}"):
            for key, count, *_ in self._file.read_all_values_from_file(path):
                totals[tuple(json.loads(key))] += count
        return totals

    def collect(self) -> Iterator["Metric"]:
        from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily

        totals = self._totals()
        counters = {
            name: CounterMetricFamily(f"vicinal_{name}", meaning, labels=labels)
            for name, (meaning, labels) in _COUNTERS.items()
        }
        times = HistogramMetricFamily("vicinal_request_seconds", "Time to answer", labels=["route"])
        bounds = [*(str(float(bound)) for bound in _BUCKETS), "+Inf"]
        for (name, *labels), total in totals.items():
            if name == "seconds":
                counts = accumulate(
                    totals.get(("bucket", *labels, n), 0) for n in range(len(bounds))
                )
                times.add_metric([str(labels[0])], list(zip(bounds, counts, strict=True)), total)
            elif name != "bucket":
                counters[str(name)].add_metric(list(map(str, labels)), total)
        yield from (times, *counters.values())

    def render(self) -> bytes:
        from prometheus_client import generate_latest

        return generate_latest(self)


def _shared_folder(models: Path) -> Path | None:
    """Workers are the children of one process."""
    if chosen := os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
        return Path(chosen)
    if (parent := multiprocessing.parent_process()) is None or parent.pid is None:
        return None
    forget_ended_servers(models)
    return _folders(models) / _name_of(parent.pid)


def forget_ended_servers(models: Path, ending: int | None = None) -> None:
    """Removes the counts of this machine's past servers, and of the process `ending`."""
    import psutil

    for name in entries(folder := _folders(models)):
        host, _, process = name.rpartition("@")
        if host == socket.gethostname():
            with suppress(psutil.Error, ValueError):
                if (pid := int(process.partition("-")[0])) != ending and name == _name_of(pid):
                    continue
            shutil.rmtree(folder / name, ignore_errors=True)


def _folders(models: Path) -> Path:
    return Workspace(models.absolute()).folder / "metrics"


def _name_of(process: int) -> str:
    import psutil

    return f"{socket.gethostname()}@{process}-{psutil.Process(process).create_time():.0f}"
