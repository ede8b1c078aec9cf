"""Making, changing and deleting models. Bad input is refused before any job starts."""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Lock

from ..core.data.training import TrainingSet, build_training_set
from ..core.data.upkeep import add_samples, retire_sample
from ..core.errors import StorageError
from ..core.fitting import Fit
from ..core.plan import check_limits
from ..jobs.parallel import ParallelRunner
from ..jobs.process import Order
from ..jobs.queue import Job, JobQueue
from ..settings import Settings
from ..store import Store, SupersededError, check_name
from ..store.disk import writing
from ..store.store import Identity
from ..store.workspace import file_lock
from .audit import Audit
from .batch import Batch
from .options import AdditionOptions, FitOptions
from .replies import Report

_QUICK_SECONDS = 0.3
"""A shorter fit runs in the server, as a child process takes longer than that to start."""
_MOST_REBASES = 5

logger = logging.getLogger("vicinal")

Edit = Callable[[TrainingSet], TrainingSet]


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
        change = self._edited(name, lambda training: add_samples(training, table, options))
        return self._submit(change, "add_samples", inputs=self._inputs(batch))

    def retire(self, name: str, sample_id: str) -> Job:
        change = self._edited(name, lambda training: retire_sample(training, sample_id))
        return self._submit(change, "retire_sample", sample=sample_id)

    def make_current(self, name: str, version: int) -> Report:
        self._audit.check()
        stored = self._store.make_current(name, version)
        self._announce("make_current", name, version)
        return Report.of(name, version, stored.manifest)

    def delete(self, name: str) -> None:
        self._audit.check()
        self._store.delete(name)
        self._announce("delete", name, None)

    def _inputs(self, batch: Batch) -> list[dict[str, str]]:
        return batch.digests() if self._audit.enabled else []

    def _edited(self, name: str, edit: Edit) -> _Change:
        stored = self._store.open(name)
        summary = stored.model.summary
        fit = Fit(edit(stored.model.training), [summary.recipe], summary.procedure, summary)
        return _Change(name, fit, edit, stored.identity)

    def _submit(self, change: _Change, event: str, **details: object) -> Job:
        samples, limits = change.fit.training.samples, self._settings
        limits.check("max_samples", len(samples), "The number of training samples")
        limits.check("max_classes", samples.n_classes, "The number of classes")
        check_limits(change.fit.plans, samples.layout.width, limits)
        self._audit.check()
        quick = not self._runner.scheduler and change.fit.splits.seconds < _QUICK_SECONDS

        def work(job: Job) -> int:
            version = self._edit(change, job) if change.edit else self._publish(change, job)
            self._announce(event, change.model, version, job=job.id, **details)
            return version

        return self.jobs.submit(change.model, quick, work)

    def _edit(self, change: _Change, job: Job) -> int:
        """Edits of a model take turns, each starting from the last. A fit may still cut in."""
        with self._edit_turn(change.model, job):
            for _ in range(_MOST_REBASES):
                if change.edit and self._store.identify(change.model) != change.base:
                    change = self._edited(change.model, change.edit)
                with suppress(SupersededError):
                    return self._publish(change, job)
        raise SupersededError(f"The model {change.model!r} keeps changing. Try again.")

    @contextmanager
    def _edit_turn(self, name: str, job: Job) -> Iterator[None]:
        lock = file_lock(self._store.workspace.folder / f"edit-{name}.lock")
        while not lock.is_locked:
            job.check()
            with writing(), suppress(TimeoutError):
                lock.acquire(timeout=0.2)
        try:
            yield
        finally:
            lock.release()

    def _publish(self, change: _Change, job: Job) -> int:
        order = Order(change.fit, self._runner, job.folder / "model")
        shutil.rmtree(order.folder, ignore_errors=True)
        if job.quick and change.fit.splits.seconds < 2 * _QUICK_SECONDS:
            with self._quick_turn:
                job.check()
                order.run(job.report)
        elif self._serving:
            order.run_apart(job.report, job.should_stop)
        else:
            order.run(job.report)
        job.check()
        return self._store.publish(change.model, order.folder, change.base)

    def _announce(self, event: str, name: str, version: int | None, **details: object) -> None:
        fields = {"event": event, "model": name, "version": version}
        logger.info("A model changed", extra={"fields": fields})
        try:
            self._audit.record(event, name, version, **details)
        except StorageError as error:
            # The change is made, so its caller must not be told that it failed.
            logger.error(str(error), extra={"fields": fields})
