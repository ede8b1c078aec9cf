"""How a change becomes the next version of its model: as a job, in its turn."""

import shutil
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from threading import Lock, Semaphore

from ...core.errors import NotFoundError, StorageError, UnreadableModelError
from ...core.limits import MEGABYTE, Limits
from ...jobs.job import Job
from ...jobs.parallel import ParallelRunner
from ...jobs.process import FitTask, Fitting, PendingChange, check_fit
from ...store import SupersededError, VersionId
from ...store.manifest import MANIFEST_CHECKSUM, read_manifest
from .. import Service
from ..records.audit import caller
from ..replies import Changed, Started
from ..request import Request
from .options import ChangeOptions

_QUICK_SECONDS = 0.3
"""A shorter fit runs in this process, as a child process takes longer than that to start."""
_LARGE_MODEL = 32 * MEGABYTE
"""A change to a larger model is long, so a server does not copy its samples to find that out."""
_MOST_COPIED = 64 * MEGABYTE
"""Outside a server, more samples are fitted where they are, though that cannot be cancelled."""
_SMALL_INPUT = MEGABYTE // 2
_CHECK_SECONDS = {True: 3.0, False: 0.2}
"""How long `wait=false` holds its answer to refuse bad input, by whether the input is small."""
_MOST_ATTEMPTS = 6

_quick_turn, _large_inputs = Lock(), Semaphore(4)


def start_change(
    service: Service,
    request: Request[ChangeOptions],
    name: str,
    event: str,
    prepare: Callable[[], Fitting | PendingChange],
    **details: object,
) -> Started:
    """Queue a change as a job, which calls `prepare` to read the request.

    A pending change is applied to the model's starting point once it has its turn. `event` and
    `details` are for the audit log.
    """
    service.audit.check()
    small, wait = request.batch.size <= _SMALL_INPUT, request.options.wait

    def work(job: Job) -> Changed:
        with nullcontext() if small else _large_inputs:
            change = prepare()
            if service.audit.enabled and request.batch.size:
                details["inputs"] = request.batch.digests()
        try:
            changed = _Publication(service, request, job, change).run()
        except StorageError:
            with suppress(StorageError):  # Frees the shared files that it had moved in.
                service.store.sweep()
            raise
        made = {"job": job.id, "status": changed.status, "reason": request.options.reason}
        service.announce(event, changed.version_id, **made, **details)
        return changed

    job = service.jobs.submit(name, work, request.note_job)
    if job.checked.wait(None if wait else _CHECK_SECONDS[small]) and not job.accepted:
        # Nobody knows its id, so it is a refused request and not a failed job.
        service.jobs.records.forget(job.id)
        job.outcome.result()
    if service.metrics:
        job.outcome.add_done_callback(partial(_count, service.metrics.count_job, job))
    return Started(job.id, wait, job.outcome)


def _count(count_job: Callable[[str], None], job: Job, outcome: Future[Changed]) -> None:
    count_job(job.record.state if outcome.exception() else "done")


@dataclass
class _Publication:
    service: Service
    request: Request[ChangeOptions]
    job: Job
    change: Fitting | PendingChange

    def run(self) -> Changed:
        if not callable(self.change):
            check_fit(self.change, self.service.settings)
            if not self._is_quick(self.change):
                self.job.count_as_long()
        self.job.wait_for_model()
        # Only a release, or a program that writes to the store past the queue, can cut in.
        for _ in range(_MOST_ATTEMPTS - 1):
            with suppress(SupersededError):
                return self._attempt()
        return self._attempt()

    def _attempt(self) -> Changed:
        service, job, name = self.service, self.job, self.job.record.model
        store, settings = service.store, service.settings
        self.request.check_current(store, name, or_candidate=True)
        base, size = self._base()
        shutil.rmtree(job.draft, ignore_errors=True)
        limits = Limits(**{key: getattr(settings, key) for key in Limits.model_fields})
        runner = ParallelRunner(settings.cores, settings.dask_scheduler)
        by, reason = caller.get().name, self.request.options.reason
        task = FitTask(self.change, base, store.root, limits, runner, job.draft, by, reason)
        if not self._run_if_quick(task, size):
            job.count_as_long()
            job.wait_for_cores()
            job.update(state="running")
            if service.serving or size <= _MOST_COPIED:
                task.run_apart(job.report, job.should_stop)
            else:
                task.run(job.report)
        manifest, checksum = read_manifest(job.draft), (job.draft / MANIFEST_CHECKSUM).read_bytes()
        with service.jobs.locked():
            job.check()
            self.request.check_current(store, name, or_candidate=True)
            version = VersionId(name, store.next_number(name), checksum[:64])
            is_candidate = store.is_released(name)
            changed = Changed.of(version, manifest, "candidate" if is_candidate else "current")
            kept = changed.model_dump(mode="json") if self.request.note_job else {}
            with job.publishing(version, kept):
                store.publish(name, job.draft, base)
        return changed

    def _base(self) -> tuple[VersionId | None, int]:
        """Return the version whose files the new one may share, and the samples' size in bytes."""
        store, name = self.service.store, self.job.record.model
        if callable(self.change):
            version_id, manifest = store.describe(name, store.starting_point(name).version)
            return version_id, manifest.size
        values = self.change.training.values
        with suppress(NotFoundError, UnreadableModelError):
            version_id, manifest = store.describe(name, store.starting_point(name).version)
            if manifest.model.summary.n_features == values.shape[1]:
                return version_id, values.nbytes
        return None, values.nbytes

    def _run_if_quick(self, task: FitTask, size: int) -> bool:
        """Make the version in this process if that is quick, and say whether it was.

        What was prepared for a long change is dropped, so that no copy of the model waits in line.
        """
        change, base = self.change, None
        if callable(change):
            if size > _LARGE_MODEL:
                return False
            version = task.base.version if task.base else None
            base = self.service.store.open(self.job.record.model, version)
            check_fit(change := change(base.model, base.version_id.version), task.limits)
        if not self._is_quick(change):
            return False
        self.job.accept()
        with _quick_turn:
            self.job.update(state="running")
            replace(task, change=change).run(lambda _: self.job.check(), base)
        return True

    def _is_quick(self, fit: Fitting) -> bool:
        return not self.service.settings.dask_scheduler and fit.seconds < _QUICK_SECONDS
