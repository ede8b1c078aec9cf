"""What is remembered of each job, in the store's workspace, for every worker and replica to see."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, TypeAlias

from ..core.errors import NotFoundError, UnreadableModelError, quote
from ..core.frozen import Frozen, Notice
from ..store import Store, VersionId
from ..store.disk import entries, move, replace_file, writing

JobState: TypeAlias = Literal["queued", "running", "done", "failed", "cancelled"]

KEPT_RECORDS = 1000
KEPT_SECONDS = 25 * 3600
"""A record is forgotten once it is older than this, and not among the latest KEPT_RECORDS."""

_ID = re.compile(r"[0-9a-f]{24}")


class JobRecord(Frozen):
    job: str = ""
    model: str
    state: JobState = "queued"
    progress: float = 0.0
    version: int | None = None
    checksum: str = ""
    reply: dict[str, Any] = {}
    """The reply is kept for a repeat, if the request had an `Idempotency-Key`."""
    error: Notice | None = None

    @property
    def ended(self) -> bool:
        return self.state not in ("queued", "running")

    @property
    def version_id(self) -> VersionId | None:
        return VersionId(self.model, self.version, self.checksum.encode()) if self.version else None


def arrival(job: str) -> float:
    """Read from a job's id when it came, in seconds since 1970."""
    return int(job[:16], 16) / 1e9


class JobRecords:
    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.workspace.folder / "jobs"
        self._pending = store.workspace.folder / "publishing.json"

    def ids(self) -> list[str]:
        """List the ids of the remembered jobs, newest first."""
        names = (name.removesuffix(".json") for name in entries(self._folder))
        return sorted(filter(_ID.fullmatch, names), reverse=True)

    def read(self, job: str) -> JobRecord:
        with suppress(OSError, ValueError):
            if _ID.fullmatch(job):
                record = JobRecord.model_validate_json(self._path(job).read_bytes())
                return record.model_copy(update={"job": job})
        raise NotFoundError(
            f"There is no job {quote(job)}. The last {KEPT_RECORDS:,} jobs are remembered."
        )

    def write(self, record: JobRecord, scratch: Path) -> None:
        with writing():
            self._folder.mkdir(exist_ok=True)
            replace_file(self._path(record.job), record.model_dump_json().encode(), scratch)

    def forget(self, job: str) -> None:
        with suppress(OSError):
            self._path(job).unlink()

    def forget_old(self, live: set[str]) -> None:
        for job in reversed(self.ids()[KEPT_RECORDS:]):
            if arrival(job) > time.time() - KEPT_SECONDS:
                break
            if job not in live:
                self.forget(job)

    @contextmanager
    def publishing(self, done: JobRecord, scratch: Path) -> Iterator[None]:
        """Make sure, even past a kill, that the job is `done` if its version exists. Lock first."""
        replace_file(self._pending, done.model_dump_json().encode(), scratch)
        try:
            yield
        finally:
            with suppress(OSError):  # Whoever takes the lock next does it then.
                self.settle()

    @property
    def unsettled(self) -> bool:
        return self._pending.exists()

    def settle(self) -> None:
        """Finish a publication that got as far as storing its version. Lock first."""
        if not self.unsettled:
            return
        with suppress(NotFoundError, ValueError):
            done = JobRecord.model_validate_json(self._pending.read_bytes())
            if (stored := self._store.look_up(done.model, done.version)) == done.version_id:
                with suppress(UnreadableModelError):
                    is_candidate = self._store.is_released(done.model)
                    if not is_candidate and self._store.look_up(done.model) != stored:
                        self._store.make_current(done.model, stored.version)
                move(self._pending, self._path(done.job))
        self._pending.unlink(missing_ok=True)

    def _path(self, job: str) -> Path:
        return self._folder / f"{job}.json"
