"""Making, changing and deleting models. Bad input is refused before any job starts."""

import logging
import shutil
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock

from ..core.data.training_set import build_training_set
from ..core.errors import StorageError
from ..core.model.fitting import Fit
from ..core.model.model import Model
from ..core.training.plan import check_limits
from ..jobs.parallel import ParallelRunner
from ..jobs.process import FitTask
from ..jobs.queue import Job, JobQueue, Record
from ..settings import Settings
from ..store import Identity, Store, SupersededError, check_name
from . import Service
from .audit import Audit
from .batch import Batch
from .options import AdditionOptions, CurrentOptions, FitOptions, NoOptions, WaitOptions
from .replies import Changed, Report, Started
from .request import Request

_QUICK_SECONDS = 0.3
"""A shorter fit runs in the server, as a child process takes longer than that to start."""
_MOST_REBASES = 5

logger = logging.getLogger("vicinal")

Edit = Callable[[Model, int], Fit]


@dataclass
class _Change:
    model: str
    fit: Fit
    edit: Edit | None = None
    """What makes the new training set from that of the current version."""
    base: Identity | None = None


class Changes:
    def __init__(self, store: Store, settings: Settings, audit: Audit, serving: bool) -> None:
        self._store, self._settings, self._audit, self._serving = store, settings, audit, serving
        self.jobs = JobQueue(store.workspace, settings.parallel_fits, settings.max_queued_jobs)
        self._runner = ParallelRunner(settings.cores, settings.dask_scheduler)
        self._quick_turn = Lock()

    def fit(self, batch: Batch, options: FitOptions) -> Job:
        check_name(options.model)
        self._store.check_free(options.model)
        training = build_training_set(batch.read(options, self._settings, training=True), options)
        fit = Fit(training, options.plans, options.procedure)
        return self._submit(_Change(options.model, fit), "fit", inputs=self._inputs(batch))

    def add(self, name: str, batch: Batch, options: AdditionOptions) -> Job:
        self._store.identify(name)
        table = batch.read(options, self._settings)
        change = self._edited(
            name,
            lambda model, version: Fit.adding(model, version, table, options, options.instrument),
        )
        return self._submit(change, "add_samples", inputs=self._inputs(batch))

    def retire(self, name: str, sample_id: str) -> Job:
        change = self._edited(name, lambda model, version: Fit.retiring(model, version, sample_id))
        return self._submit(change, "retire_sample", sample=sample_id)

    def make_current(self, name: str, version: int) -> Report:
        self._audit.check()
        stored = self._store.make_current(name, version)
        self._announce("make_current", name, version)
        return Report.of(stored.identity, stored.manifest)

    def delete(self, name: str) -> None:
        self._audit.check()
        self._store.delete(name)
        self._announce("delete", name, None)

    def result(self, record: Record) -> Report | None:
        """What a job published, unless it is gone: the name and number may be another's by now."""
        if record.version is None:
            return None
        identity = Identity(record.model, record.version, record.checksum.encode())
        manifest = self._store.manifest_of(identity)
        return Report.of(identity, manifest) if manifest else None

    def _inputs(self, batch: Batch) -> list[dict[str, str]]:
        return batch.digests() if self._audit.enabled else []

    def _edited(self, name: str, edit: Edit) -> _Change:
        stored = self._store.open(name)
        fit = edit(stored.model, stored.identity.version)
        return _Change(name, fit, edit, stored.identity)

    def _check_limits(self, fit: Fit) -> None:
        samples, limits = fit.training.samples, self._settings
        limits.check("max_samples", len(fit.training), "The number of training samples")
        limits.check("max_classes", samples.n_classes, "The number of classes")
        check_limits(fit.plans, samples.layout.width, limits)

    def _is_quick(self, fit: Fit) -> bool:
        return not self._runner.scheduler and fit.seconds < _QUICK_SECONDS

    def _submit(self, change: _Change, event: str, **details: object) -> Job:
        self._check_limits(change.fit)
        self._audit.check()

        def work(job: Job) -> Identity:
            published = self._apply(change, job)
            self._announce(event, change.model, published.version, job=job.id, **details)
            return published

        quick, edits = self._is_quick(change.fit), change.edit is not None
        return self.jobs.submit(change.model, work, quick=quick, edits=edits)

    def _apply(self, change: _Change, job: Job) -> Identity:
        """An edit starts from the current version, and again if a fit or roll-back cuts in."""
        for _ in range(_MOST_REBASES):
            with suppress(SupersededError):
                return self._publish(self._rebased(change), job)
        return self._publish(self._rebased(change), job)

    def _rebased(self, change: _Change) -> _Change:
        if change.edit and self._store.identify(change.model) != change.base:
            change = self._edited(change.model, change.edit)
            self._check_limits(change.fit)
        return change

    def _publish(self, change: _Change, job: Job) -> Identity:
        order = FitTask(change.fit, self._runner, job.draft)
        shutil.rmtree(job.draft, ignore_errors=True)
        if self._is_quick(change.fit):
            with self._quick_turn:
                job.check()
                order.run(job.report)
        elif self._serving:
            order.run_apart(job.report, job.should_stop)
        else:
            order.run(job.report)
        job.check()
        return self._store.publish(change.model, job.draft, change.base)

    def _announce(self, event: str, name: str, version: int | None, **details: object) -> None:
        fields = {"event": event, "model": name, "version": version}
        logger.info("A model changed", extra={"fields": fields})
        try:
            self._audit.record(
                event, self._store.identify(name, version) if version else name, **details
            )
        except StorageError as error:
            # The change is made, so its caller must not be told that it failed.
            logger.error(str(error), extra={"fields": fields})


def _started(service: Service, job: Job, wait: bool) -> Started:
    outcome: Future[Changed] = Future()

    def end(version: Future[int]) -> None:
        try:
            if service.metrics:
                service.metrics.count_job(job.record.state)
            report = Report.of(*service.store.describe(job.record.model, version.result()))
            outcome.set_result(Changed(**dict(report)))
        except Exception as error:
            outcome.set_exception(error)

    job.outcome.add_done_callback(end)
    return Started(job.id, wait, outcome)


def fit(service: Service, request: Request[FitOptions]) -> Started:
    job = service.changes.fit(request.batch, request.options)
    return _started(service, job, request.options.wait)


def add_samples(service: Service, request: Request[AdditionOptions]) -> Started:
    job = service.changes.add(request.name, request.batch, request.options)
    return _started(service, job, request.options.wait)


def retire_sample(service: Service, request: Request[WaitOptions]) -> Started:
    job = service.changes.retire(request.name, request.path["id"])
    return _started(service, job, request.options.wait)


def make_current(service: Service, request: Request[CurrentOptions]) -> Report:
    return service.changes.make_current(request.name, request.options.version)


def delete_model(service: Service, request: Request[NoOptions]) -> None:
    service.changes.delete(request.name)
