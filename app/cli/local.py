"""Answering from a folder of models, with no server."""

import os
import signal
from collections.abc import Sequence
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic_core import from_json, to_json

from ..core.errors import InputError, StorageError
from ..core.limits import MEGABYTE
from ..jobs.parent import kill_workers
from ..operations import COMMANDS
from ..service import Service
from ..service.batch import Batch
from ..service.parsing import Options, parse_options
from ..service.replies import Started
from ..service.request import Request as ServiceRequest
from ..settings import Settings
from .exits import Exit
from .request import Reply, Request
from .terminal import handling, progress_bar, tell

_MOST_BYTES_COPIED = 64 * MEGABYTE
"""Less input is fitted in a child process, which can be cancelled at once. More stays in place."""


class Local:
    def __init__(self, settings: Settings, paths: Sequence[Path]) -> None:
        self._in_place = sum(path.stat().st_size for path in paths) > _MOST_BYTES_COPIED
        self._service = Service(settings, serving=not self._in_place)

    def close(self) -> None:
        self._service.close()

    def send(self, request: Request) -> Reply:
        operation, call = COMMANDS[request.command], _Call(request, self._service.settings)
        if request.command in ("job", "cancel") or not request.waits:
            raise InputError("Jobs that run unattended need a server. Name one with --url.")
        if operation.access == "change":
            with suppress(StorageError):  # The change itself will say what is wrong.
                self._service.sweep()
        path = {name: getattr(request, name) for name in operation.arguments}
        asked = ServiceRequest(call.parse(operation.options), path, call.batch)
        answer = operation.invoke(self._service, asked)
        if isinstance(answer, Started):
            answer = self._follow(answer)
        reply: Reply = from_json(to_json(answer or {}, inf_nan_mode="null"))
        return reply

    def _follow(self, started: Started) -> object:
        try:
            with progress_bar() as show:
                while not wait([started.outcome], 0.3).done:
                    record = self._service.jobs.read(started.job)
                    show(record.state, record.progress)
        except KeyboardInterrupt:
            with handling([signal.SIGINT], lambda *_: None):
                self._cancel(started)
        return started.outcome.result()

    def _cancel(self, started: Started) -> None:
        self._service.jobs.cancel(started.job)
        if not wait([started.outcome], 1 if self._in_place else 10).done:
            # Threads cannot be stopped. The next change to the store sweeps up their files.
            kill_workers(os.getpid())
            tell("The fit was cancelled.")
            os._exit(Exit.CANCELLED)


@dataclass(frozen=True)
class _Call:
    request: Request
    settings: Settings

    @property
    def batch(self) -> Batch:
        request = self.request
        samples = request.fields.get("samples")
        # The audit log keeps a hash of the body.
        body = to_json(samples) if samples is not None and self.settings.audit_log else b""
        return Batch(samples, body, request.uploads, request.paths, request.references)

    def parse(self, kind: type[Options]) -> Options:
        fields = {name: value for name, value in self.request.fields.items() if name != "samples"}
        return parse_options(kind, fields, self.settings)
