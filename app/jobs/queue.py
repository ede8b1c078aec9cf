"""Jobs, kept in the store's workspace so that every worker and replica sees the same ones."""

import logging
import re
import socket
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from threading import Event, Thread
from typing import Literal, TypeAlias

from ..core.errors import (
    BusyError,
    CancelledError,
    FitFailedError,
    NotFoundError,
    StorageError,
    UnavailableError,
    VicinalError,
    quote,
)
from ..core.strict import Notice, Strict
from ..store.disk import replace_file
from ..store.workspace import Claim, Workspace

State: TypeAlias = Literal["queued", "running", "done", "failed", "cancelled"]

_ID = re.compile(r"[0-9a-f]{24}")
_CANCEL, _IN_QUEUE = "cancel", "in-queue"
_KEPT_RECORDS = 1000
_MOST_QUICK_JOBS = 32
_POLL_SECONDS = 0.05
_CUT_OFF = "The server stopped before the job ended. Send it again."

logger = logging.getLogger("vicinal")


class Record(Strict):
    model: str
    state: State = "queued"
    progress: float = 0.0
    version: int | None = None
    error: Notice | None = None

    @property
    def ended(self) -> bool:
        return self.state not in ("queued", "running")


class Job:
    """The side of a job that the process running it holds."""

    def __init__(self, queue: "JobQueue", claim: Claim, model: str, quick: bool) -> None:
        self.id, self.folder, self.quick = claim.folder.name, claim.folder, quick
        self.claim, self.record, self._queue = claim, Record(model=model), queue
        self.outcome: Future[int] = Future()
        """The version that it published."""
        self.outcome.set_running_or_notify_cancel()

    def should_stop(self) -> bool:
        return self._queue.closing.is_set() or (self.folder / _CANCEL).exists()

    def check(self) -> None:
        if self._queue.closing.is_set():
            raise UnavailableError(_CUT_OFF)
        if self.should_stop():
            raise CancelledError(f"The job {self.id} was cancelled. Nothing was published.")

    def update(self, **fields: object) -> None:
        self.record = self.record.model_copy(update=fields)
        with self._queue.workspace.locked():
            self._queue.write(self.id, self.record)

    def report(self, share: float) -> None:
        if not self.quick and share > self.record.progress:
            self.update(progress=share)


class JobQueue:
    """Long jobs take turns, a few at a time on each machine. Quick ones start at once."""

    def __init__(self, workspace: Workspace, parallel: int, most_queued: int) -> None:
        self.workspace, self._parallel, self._most_queued = workspace, parallel, most_queued
        self.closing = Event()
        self._records = workspace.folder / "jobs"
        self._threads: dict[Job, Thread] = {}
        self._marker = f"{_IN_QUEUE}-{socket.gethostname()}"

    def submit(self, model: str, quick: bool, work: Callable[[Job], int]) -> Job:
        with self.workspace.locked():
            quick = quick and len(self._threads) < _MOST_QUICK_JOBS
            if not quick and len(self._in_queue()) >= self._parallel + self._most_queued:
                raise BusyError(
                    f"The queue of fits is full, at its limit of {self._most_queued}. Try again "
                    "when one has ended, or raise VICINAL_MAX_QUEUED_JOBS."
                )
            self._records.mkdir(exist_ok=True)
            for old in sorted(self._records.iterdir())[:-_KEPT_RECORDS]:
                old.unlink()
            job = Job(self, self.workspace.claim(), model, quick)
            if not quick:
                (job.folder / self._marker).touch()
            self.write(job.id, job.record)
            thread = Thread(target=copy_context().run, args=(self._run, job, work), daemon=True)
            self._threads[job] = thread
        thread.start()
        return job

    def _in_queue(self) -> list[str]:
        claims = self.workspace.live_claims()
        return [folder.name for folder in claims if (folder / self._marker).exists()]

    def _wait_for_turn(self, job: Job) -> None:
        while not job.quick:
            with self.workspace.locked():
                if job.id in self._in_queue()[: self._parallel]:
                    return
            time.sleep(4 * _POLL_SECONDS)
            job.check()

    def _attempt(self, job: Job, work: Callable[[Job], int]) -> int | VicinalError:
        try:
            try:
                self._wait_for_turn(job)
                job.update(state="running")
                return work(job)
            except FitFailedError:
                job.check()  # If it was killed on request, say that instead.
                raise
        except VicinalError as error:
            return error.with_traceback(None)
        except Exception:
            logger.exception("A job failed", extra={"fields": {"job": job.id}})
            return FitFailedError("The fit failed on a fault in Vicinal. See the server's log.")

    def _run(self, job: Job, work: Callable[[Job], int]) -> None:
        outcome = self._attempt(job, work)
        # On a full disk the record stays unfinished, which reads as failed once it is released.
        with suppress(StorageError):
            if isinstance(outcome, int):
                job.update(state="done", progress=1.0, version=outcome)
            else:
                state = "cancelled" if isinstance(outcome, CancelledError) else "failed"
                job.update(state=state, error=Notice(code=outcome.code, detail=str(outcome)))
        with suppress(StorageError):
            job.claim.release()
        del self._threads[job]
        if isinstance(outcome, int):
            job.outcome.set_result(outcome)
        else:
            job.outcome.set_exception(outcome)

    def write(self, job_id: str, record: Record) -> None:
        content = record.model_dump_json().encode()
        replace_file(self._records / f"{job_id}.json", content, self.workspace.folder)

    def _stored(self, job_id: str) -> Record:
        with suppress(OSError, ValueError):
            if _ID.fullmatch(job_id):
                return Record.model_validate_json((self._records / f"{job_id}.json").read_bytes())
        raise NotFoundError(
            f"There is no job {quote(job_id)}. The last {_KEPT_RECORDS:,} jobs are remembered."
        )

    def read(self, job_id: str, *, cancel: bool = False) -> Record:
        if (record := self._stored(job_id)).ended:
            return record
        with self.workspace.locked():
            record = self._stored(job_id)
            for folder in self.workspace.live_claims():
                if folder.name == job_id:
                    if cancel:
                        (folder / _CANCEL).touch()
                    return record
        cut_off = {"state": "failed", "error": Notice(code=UnavailableError.code, detail=_CUT_OFF)}
        return record if record.ended else record.model_copy(update=cut_off)

    def cancel(self, job_id: str) -> Record:
        """Waits a little for the job to end, so that the reply shows how it did."""
        record = self.read(job_id, cancel=True)
        deadline = time.monotonic() + 5
        while not record.ended and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            record = self.read(job_id)
        return record

    def close(self) -> None:
        """End this process's jobs as failed, and their processes with them."""
        self.closing.set()
        for thread in list(self._threads.values()):
            thread.join(timeout=5)
