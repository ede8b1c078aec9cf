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
from ..jobs.process import kill_workers
from ..jobs.queue import Job
from ..service import Service, inspection, options
from ..service.batch import Batch
from ..service.parsing import Options, parse_options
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
        call = _Call(request, self._service.settings)
        if request.command in ("job", "cancel") or not request.waits:
            raise InputError("Jobs that run unattended need a server. Name one with --url.")
        answer = self._read(call) or self._change(call)
        reply: Reply = from_json(to_json(answer or {}, inf_nan_mode="null"))
        return reply

    def _read(self, call: "_Call") -> object:
        queries, catalogue, name = self._service.queries, self._service.catalogue, call.request.name
        match call.request.command:
            case "predict":
                return queries.predict(call.batch, call.parse(options.PredictOptions))
            case "neighbours":
                return queries.neighbours(call.batch, call.parse(options.NeighbourOptions))
            case "evaluate":
                return queries.evaluate(call.batch, call.parse(options.EvaluateOptions))
            case "inspect":
                chosen = call.parse(options.InspectOptions)
                return inspection.inspect(call.batch, chosen, call.settings)
            case "models":
                return catalogue.models()
            case "report":
                return catalogue.report(name, call.parse(options.VersionOptions).version)
            case "versions":
                return catalogue.versions(name)
            case "validation":
                return catalogue.held_out(name, call.parse(options.VersionOptions).version)
            case "samples":
                return catalogue.samples(name, call.parse(options.PageOptions))
        return None

    def _change(self, call: "_Call") -> object:
        changes, name = self._service.changes, call.request.name
        with suppress(StorageError):  # The change itself will say what is wrong.
            self._service.store.sweep()
        match call.request.command:
            case "fit":
                return self._follow(changes.fit(call.batch, call.parse(options.FitOptions)))
            case "add":
                chosen = call.parse(options.AdditionOptions)
                return self._follow(changes.add(name, call.batch, chosen))
            case "retire":
                return self._follow(changes.retire(name, call.request.id))
            case "rollback":
                return changes.make_current(name, call.parse(options.CurrentOptions).version)
        changes.delete(name)
        return None

    def _follow(self, job: Job) -> object:
        try:
            with progress_bar() as show:
                while not wait([job.outcome], 0.3).done:
                    show(job.record.state, job.record.progress)
        except KeyboardInterrupt:
            with handling([signal.SIGINT], lambda *_: None):
                self._cancel(job)
        return self._service.catalogue.report(job.record.model, job.outcome.result())

    def _cancel(self, job: Job) -> None:
        self._service.changes.jobs.read(job.id, cancel=True)
        if not wait([job.outcome], 1 if self._in_place else 10).done:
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
