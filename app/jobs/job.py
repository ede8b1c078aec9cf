"""A running job: its record, and its place in the lines that it waits in.

There is a line for each model, one for long jobs, and one for the cores of each machine. A job
stands in a line while its folder holds a file of that line's name, so every process can see it.
"""

import hashlib
import socket
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

from ..core.errors import BusyError, CancelledError, StorageError, UnavailableError
from ..store import VersionId
from .records import JobRecord

if TYPE_CHECKING:
    from .queue import JobQueue

CANCEL = "cancel"
ON_HOST = f"on-{socket.gethostname()}"
_LONG, _WANTS_CORES = f"long-{ON_HOST}", f"cores-{ON_HOST}"

POLL_SECONDS = 0.02


def line_of(model: str) -> str:
    return f"model-{hashlib.sha256(ascii(model).encode()).hexdigest()[:16]}"


class Job:
    def __init__(self, queue: "JobQueue", model: str) -> None:
        """Enter the model's line. The queue must be locked."""
        self._queue, self._ahead = queue, queue.in_line(line_of(model))
        self._claim = queue.store.workspace.claim()
        self.id, self.folder = self._claim.folder.name, self._claim.folder
        self.record = JobRecord(job=self.id, model=model)
        self.draft = self.folder / "draft"
        """The folder in which the job writes its model."""
        self.accepted = False
        self.checked = Event()
        """This is set once the job's input is accepted, or the job has ended."""
        self.outcome: Future[Any] = Future()
        self.outcome.set_running_or_notify_cancel()
        try:
            for line in ON_HOST, line_of(model):
                (self.folder / line).touch()
        except OSError:
            self._claim.release()
            raise

    def accept(self) -> None:
        self.accepted = True
        self.checked.set()

    def should_stop(self) -> bool:
        return self._queue.closing.is_set() or (self.folder / CANCEL).exists()

    def check(self) -> None:
        if self._queue.closing.is_set():
            raise UnavailableError("The server stopped before the job ended. Send it again.")
        if self.should_stop():
            raise CancelledError(
                f"The job {self.id} was cancelled, or its model was deleted. Nothing was published."
            )

    def update(self, **fields: object) -> None:
        self.record = self.record.model_copy(update=fields)
        self._queue.records.write(self.record, self.folder)

    def report(self, share: float) -> None:
        self.check()
        if share >= self.record.progress + 0.005:
            # The disk may have room again by the end of a long fit.
            with suppress(StorageError):
                self.update(progress=share)

    def wait_for_model(self) -> None:
        """Wait until the changes to its model that came before it have ended."""
        if self._ahead:
            self.accept()
        self._wait(self._ahead, 1)

    def count_as_long(self) -> None:
        """Join the line of long jobs. If it is full, refuse a job that is not accepted yet."""
        queue = self._queue
        with queue.locked():
            if not self.accepted and len(queue.in_line(_LONG)) >= queue.most_long:
                raise BusyError(
                    f"The queue of fits is full, at its limit of {queue.most_queued}. Try again "
                    "when one has ended, or raise VICINAL_MAX_QUEUED_JOBS."
                )
            (self.folder / _LONG).touch()
        self.accept()

    def wait_for_cores(self) -> None:
        """Wait for a turn, as only a few long jobs run at once on each machine."""
        with self._queue.locked():
            if (self.folder / _WANTS_CORES).exists():
                return
            ahead = self._queue.in_line(_WANTS_CORES)
            (self.folder / _WANTS_CORES).touch()
        self._wait(ahead, self._queue.parallel)

    def _wait(self, ahead: list[Path], room: int) -> None:
        while len(ahead) >= room:
            # Those far back look less often, so that a long line costs little.
            self._queue.closing.wait(min(POLL_SECONDS * (1 + len(ahead) - room), 0.5))
            self.check()
            ahead = [folder for folder in ahead if folder.exists()]
            with self._queue.locked():
                ahead[:room] = filter(self._queue.store.workspace.is_live, ahead[:room])
        self.check()

    def publishing(self, version: VersionId, reply: dict[str, Any]) -> AbstractContextManager[None]:
        """Wrap the step that makes `version` exist. The queue must be locked."""
        self.check()
        outcome = {"version": version.version, "checksum": version.fingerprint, "reply": reply}
        done = self.record.model_copy(update={"state": "done", "progress": 1.0} | outcome)
        return self._queue.records.publishing(done, self.folder)

    def release(self) -> None:
        with suppress(StorageError), self._queue.locked():
            self._claim.release()
        self._claim.release()  # The store may not have let itself be locked.


Work = Callable[[Job], Any]
