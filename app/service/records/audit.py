"""The optional, append-only log of predictions and changes: one JSON object a line."""

import os
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from pydantic_core import to_json

from ...settings import Role
from ...store import VersionId
from ...store.disk import writing
from ...store.workspace import file_lock


class Caller(NamedTuple):
    """The name and role of a request's key. Where no key is needed, anybody may do anything."""

    name: str | None = None
    role: Role = "admin"


ANYBODY = Caller()

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
caller: ContextVar[Caller] = ContextVar("caller", default=ANYBODY)


class Audit:
    def __init__(self, path: Path | None) -> None:
        self._path = path and path.absolute()
        self.enabled = path is not None

    def check(self) -> None:
        """Raise a StorageError if nothing can be appended."""
        self._append(b"")

    def record(self, event: str, subject: VersionId | str, **details: object) -> None:
        """Append an event about a version, or about the name of a model that has none."""
        if self.enabled:
            entry: dict[str, object]
            entry = {"time": datetime.now(UTC), "request_id": request_id.get(), "event": event}
            entry["by"] = caller.get().name
            if isinstance(subject, VersionId):
                entry |= {"model": subject.name, "version": subject.version}
                entry["fingerprint"] = subject.fingerprint
            else:
                entry |= {"model": subject, "version": None}
            self._append(to_json(entry | details) + b"\n")

    def _append(self, line: bytes) -> None:
        if self._path is None:
            return
        # Opened each time, so that the file can be rotated by renaming it.
        lock = file_lock(self._path.with_name(f"{self._path.name}.lock"))
        with writing("the audit log"), lock, self._path.open("a+b") as log:
            if log.tell():
                log.seek(-1, os.SEEK_END)
                if log.read(1) != b"\n":  # A crash or a full disk cut the last line.
                    log.write(b"\n")
            log.write(line)
