"""`Idempotency-Key`: a change that is sent again gets its first reply, and changes nothing."""

import hashlib
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from threading import Thread
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from ..core.errors import InputError, NotFoundError, StorageError, UnavailableError, error_of, quote
from ..jobs.queue import JobQueue
from ..jobs.records import KEPT_SECONDS, JobRecord
from ..store.disk import entries, replace_file, writing
from ..store.workspace import file_lock
from .replies import STATUSES, Changed, Released, Started
from .request import Request

_LONGEST_KEY = 255
_SWEEP_SECONDS = 3600


@dataclass(frozen=True)
class _IdempotencyRecord:
    """The file of one key, with a hash of its request, and its reply or the job that makes one."""

    path: Path
    scratch: Path
    request: str

    def read(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            return dict(from_json(self.path.read_bytes()))
        return {}

    def write(self, **outcome: object) -> None:
        content = to_json({"request": self.request} | outcome, inf_nan_mode="null")
        replace_file(self.path, content, self.scratch)

    def note_job(self, job: str) -> None:
        self.write(job=job)

    def note_release(self, reply: Released) -> None:
        self.write(reply=reply, unconfirmed=True)


class Idempotency:
    def __init__(self, jobs: JobQueue) -> None:
        self._jobs, self._folder = jobs, jobs.store.workspace.folder / "receipts"
        self._swept = 0.0

    def once(
        self, operation: str, request: Request[Any], run: Callable[[Request[Any]], Any], kind: Any
    ) -> Any:
        """Give `run`'s reply, or the one that the request's key got before.

        `kind` is the type of the reply, unless that is a job. A refusal does not use up the key.
        """
        key = (request.idempotency_key or "").strip().strip('"')
        if not 0 < len(key) <= _LONGEST_KEY:
            raise InputError(f"An Idempotency-Key takes 1 to {_LONGEST_KEY} characters.")
        name = _hash(ascii(key))[:32]
        kept = _IdempotencyRecord(
            self._folder / f"{name}.json", self._folder.parent, _digest(operation, request)
        )
        with ExitStack() as stack:
            with writing():
                stack.enter_context(file_lock(self._folder / f"{name}.lock"))
            first = kept.read()
            if first.get("unconfirmed") and not self._was_released(first["reply"]):
                first = {}
            record = self._job_to_repeat(first.get("job"))
            if record or "reply" in first:
                if first["request"] != kept.request:
                    raise InputError(
                        f"The Idempotency-Key {quote(key)} was used for another request. Send a "
                        "new key with each new change."
                    )
                if record:
                    return self._follow(record.job, request.options.wait)
                return TypeAdapter(kind).validate_python(first["reply"])
            reply = run(replace(request, note_job=kept.note_job, note_release=kept.note_release))
            # The change is made, so its caller must not be told that it failed.
            with suppress(OSError, StorageError):
                if not isinstance(reply, Started):
                    with self._jobs.locked():
                        kept.write(reply=reply)
                self._forget_old()
            return reply

    def _was_released(self, reply: object) -> bool:
        """Ask the store about a release whose process was killed just before or after it."""
        released = Released.model_validate(reply)
        return released.release in self._jobs.store.releases(released.model)

    def _job_to_repeat(self, job: str | None) -> JobRecord | None:
        """Find the key's job, unless it failed for the server's own reasons and changed nothing."""
        with suppress(NotFoundError):
            record = self._jobs.read(job or "")
            if not record.error or STATUSES[record.error.code] < STATUSES["queue_full"]:
                return record
        return None

    def _follow(self, job: str, wait: bool) -> Started:
        """Wait for a job that may run in another process."""
        outcome: Future[Changed] = Future()
        outcome.set_running_or_notify_cancel()

        def follow() -> None:
            try:
                if (record := self._jobs.wait(job, inf)).error:
                    raise error_of(record.error.code, record.error.detail)
                if not record.ended:
                    raise UnavailableError("The server is stopping. Send the request again.")
                outcome.set_result(Changed.model_validate(record.reply))
            except Exception as error:
                outcome.set_exception(error)

        if wait:
            Thread(target=follow, daemon=True).start()
        return Started(job, wait, outcome)

    def _forget_old(self) -> None:
        if (now := time.time()) > self._swept + _SWEEP_SECONDS:
            self._swept = now
            for name in entries(self._folder):
                if (self._folder / name).stat().st_mtime < now - KEPT_SECONDS:
                    (self._folder / name).unlink()


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _digest(operation: str, request: Request[Any]) -> str:
    """Hash what was sent. A multipart body itself would not do, as its boundary varies."""
    options = request.options.model_dump_json(exclude_unset=True)
    return _hash(ascii([operation, dict(request.path), options, request.batch.digests()]))
