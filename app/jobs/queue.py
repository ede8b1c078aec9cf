"""Jobs, kept in the store's workspace so that every worker and replica sees the same ones."""

import logging
import re
import shutil
import socket
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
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
from ..core.frozen import Frozen, Notice
from ..store import Identity
from ..store.disk import entries, replace_file, writing
from ..store.workspace import Claim, Workspace
from .process import FAULT

JobState: TypeAlias = Literal["queued", "running", "done", "failed", "cancelled"]

_ID = re.compile(r"[0-9a-f]{24}")
_CANCEL = "cancel"
_KEPT_RECORDS = 1000
_MOST_QUICK_JOBS = 32
_POLL_SECONDS = 0.02
_PATIENCE_SECONDS = 5
_CUT_OFF = Notice(
    code=UnavailableError.code,
    detail="The server stopped, or could not write to the models folder, before it recorded the "
    "job's end. Look at the model's versions, and send the job again if its own is missing.",
)

logger = logging.getLogger("vicinal")


class Record(Frozen):
    model: str
    state: JobState = "queued"
    progress: float = 0.0
    version: int | None = None
    checksum: str = ""
    error: Notice | None = None

    @property
    def ended(self) -> bool:
        return self.state not in ("queued", "running")


class Job:
    """The side of a job that the process running it holds."""

    def __init__(self, queue: "JobQueue", claim: Claim, model: str, quick: bool) -> None:
        self.id, self.folder, self.quick = claim.folder.name, claim.folder, quick
        self.claim, self.record, self._queue = claim, Record(model=model), queue
        self.draft = self.folder / "draft"
        """Where it is to write the model."""
        self.lines: list[tuple[list[Path], int]] = []
        """For each line that it stands in, the jobs ahead, and how many may run at once."""
        self.outcome: Future[int] = Future()
        """The version that it published."""
        self.outcome.set_running_or_notify_cancel()

    def should_stop(self) -> bool:
        return self._queue.closing.is_set() or (self.folder / _CANCEL).exists()

    def check(self) -> None:
        if self._queue.closing.is_set():
            raise UnavailableError("The server stopped before the job ended. Send it again.")
        if self.should_stop():
            raise CancelledError(f"The job {self.id} was cancelled. Nothing was published.")

    def update(self, **fields: object) -> None:
        self.record = self.record.model_copy(update=fields)
        with writing():
            content = self.record.model_dump_json().encode()
            replace_file(self._queue.path_of(self.id), content, self.folder)

    def report(self, share: float) -> None:
        self.check()
        if not self.quick and share >= self.record.progress + 0.005:
            # The disk may have room again by the end of a long fit.
            with suppress(StorageError):
                self.update(progress=share)


Work: TypeAlias = Callable[[Job], Identity]


class JobQueue:
    """Long jobs take turns, a few at a time on each machine. Quick ones start at once.

    Edits of one model, long or quick, run one at a time in the order in which they came.
    """

    def __init__(self, workspace: Workspace, parallel: int, most_queued: int) -> None:
        self._workspace, self._parallel, self._most_queued = workspace, parallel, most_queued
        self.closing = Event()
        self._records = workspace.folder / "jobs"
        self._threads: dict[Job, Thread] = {}

    def submit(self, model: str, work: Work, *, quick: bool, edits: bool) -> Job:
        with self._workspace.locked():
            quick = quick and len(self._threads) < _MOST_QUICK_JOBS
            live, machine = self._workspace.live_claims(), f"on-{socket.gethostname()}"
            rooms = {f"edits-{model}": 1} if edits else {}
            rooms |= {} if quick else {machine: self._parallel}
            ahead = {line: [one for one in live if (one / line).exists()] for line in rooms}
            if len(ahead.get(machine, ())) >= self._parallel + self._most_queued:
                raise BusyError(
                    f"The queue of fits is full, at its limit of {self._most_queued}. Try again "
                    "when one has ended, or raise VICINAL_MAX_QUEUED_JOBS."
                )
            self._forget_old({folder.name for folder in live})
            job = Job(self, self._workspace.claim(), model, quick)
            try:
                for line, room in rooms.items():
                    (job.folder / line).touch()
                    job.lines.append((ahead[line], room))
                job.update()
                thread = Thread(target=copy_context().run, args=(self._run, job, work), daemon=True)
                thread.start()
            except BaseException:
                job.claim.release()
                raise
            self._threads[job] = thread
        return job

    def path_of(self, job_id: str) -> Path:
        return self._records / f"{job_id}.json"

    def _forget_old(self, live: set[str]) -> None:
        self._records.mkdir(exist_ok=True)
        for name in sorted(entries(self._records))[:-_KEPT_RECORDS]:
            if name.removesuffix(".json") not in live:
                (self._records / name).unlink()

    def _wait_for_turn(self, job: Job) -> None:
        for ahead, room in job.lines:
            while len(ahead) >= room:
                # Those far back look less often, so that a long line costs little.
                self.closing.wait(min(_POLL_SECONDS * (1 + len(ahead) - room), 0.5))
                job.check()
                ahead = [folder for folder in ahead if folder.exists()]
                with self._workspace.locked():
                    ahead[:room] = filter(self._workspace.is_live, ahead[:room])
        job.check()

    def _attempt(self, job: Job, work: Work) -> Identity | VicinalError:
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
        except KeyboardInterrupt:  # joblib passes it on from a worker that Ctrl-C reached.
            return CancelledError("The fit was interrupted. Nothing was published.")
        except Exception:
            logger.exception("A job failed", extra={"fields": {"job": job.id}})
            return FitFailedError(FAULT)

    def _run(self, job: Job, work: Work) -> None:
        outcome = self._attempt(job, work)
        # If the draft filled the disk, this makes room to say so.
        shutil.rmtree(job.draft, ignore_errors=True)
        # Else the record stays unfinished, which reads as failed once the claim is released.
        with suppress(StorageError):
            if isinstance(outcome, Identity):
                checksum = outcome.checksum.decode()
                job.update(state="done", progress=1.0, version=outcome.version, checksum=checksum)
            else:
                state = "cancelled" if isinstance(outcome, CancelledError) else "failed"
                job.update(state=state, error=Notice(code=outcome.code, detail=str(outcome)))
        with suppress(StorageError), self._workspace.locked():
            job.claim.release()
        job.claim.release()  # Also where the store could not be locked.
        self._threads.pop(job, None)
        if isinstance(outcome, Identity):
            job.outcome.set_result(outcome.version)
        else:
            job.outcome.set_exception(outcome)

    def _stored(self, job_id: str) -> Record:
        with suppress(OSError, ValueError):
            if _ID.fullmatch(job_id):
                return Record.model_validate_json(self.path_of(job_id).read_bytes())
        raise NotFoundError(
            f"There is no job {quote(job_id)}. The last {_KEPT_RECORDS:,} jobs are remembered."
        )

    def read(self, job_id: str, *, cancel: bool = False) -> Record:
        if (record := self._stored(job_id)).ended:
            return record
        with self._workspace.locked():
            if self._workspace.is_live(folder := self._workspace.claim_folder(job_id)):
                if cancel:
                    (folder / _CANCEL).touch()
                return record
        if (record := self._stored(job_id)).ended:
            return record
        return record.model_copy(update={"state": "failed", "error": _CUT_OFF})

    def cancel(self, job_id: str) -> Record:
        """Waits a little for the job to end, so that the reply shows how it did."""
        record = self.read(job_id, cancel=True)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not record.ended and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            record = self.read(job_id)
        return record

    def close(self) -> None:
        """End this process's jobs as failed, and their processes with them."""
        self.closing.set()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for thread in list(self._threads.values()):
            thread.join(max(0, deadline - time.monotonic()))
