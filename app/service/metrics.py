"""Prometheus metrics. Workers keep theirs in one folder, so that any of them reports the sum."""

import multiprocessing
import os
import tempfile
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 300)


def _share_with_siblings() -> None:
    """For `uvicorn --workers`, which sets nothing up. It must precede the library's import."""
    parent = multiprocessing.parent_process()
    if parent is None or _FOLDER_VARIABLE in os.environ:
        return
    import psutil

    started = int(psutil.Process(parent.pid).create_time())
    folder = Path(tempfile.gettempdir(), f"vicinal-metrics-{parent.pid}-{started}")
    folder.mkdir(mode=0o700, exist_ok=True)
    os.environ[_FOLDER_VARIABLE] = str(folder)


class Metrics:
    def __init__(self) -> None:
        _share_with_siblings()
        import prometheus_client as prometheus

        self._registry = registry = prometheus.CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> prometheus.Counter:
            return prometheus.Counter(f"vicinal_{name}", meaning, labels, registry=registry)

        seconds = prometheus.Histogram(
            "vicinal_request_seconds",
            "Time to answer",
            ["route"],
            registry=registry,
            buckets=_BUCKETS,
        )
        self._seconds = cache(seconds.labels)
        self._requests = cache(counter("requests", "Requests", "route", "method", "status").labels)
        self._predictions = cache(counter("predictions", "Samples", "model", "verdict").labels)
        self._jobs = cache(counter("jobs", "Fits and sample changes that ended", "state").labels)

    def count_request(self, route: str, method: str, status: int, seconds: float) -> None:
        self._requests(route, method, status).inc()
        self._seconds(route).observe(seconds)

    def count_predictions(self, model: str, verdicts: Iterable[str]) -> None:
        for verdict, count in Counter(verdicts).items():
            self._predictions(model, verdict).inc(count)

    def count_job(self, state: str) -> None:
        self._jobs(state).inc()

    def render(self) -> bytes:
        from prometheus_client import CollectorRegistry, generate_latest, multiprocess

        if _FOLDER_VARIABLE not in os.environ:
            return generate_latest(self._registry)
        shared = CollectorRegistry()
        multiprocess.MultiProcessCollector(shared)  # type: ignore[no-untyped-call]
        return generate_latest(shared)
