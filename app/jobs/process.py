"""Writing a model's next version, here or in a process that can be killed and stalls no server."""

import json
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event, Thread
from typing import Protocol, TypeAlias

from ..core.data.training_set import TrainingSet
from ..core.errors import FitFailedError, UnreadableModelError, error_of
from ..core.identification.identifier import is_library
from ..core.limits import Limits
from ..core.model.fitting.fit import first_fit
from ..core.model.fitting.memory import check_memory
from ..core.model.model import Model
from ..core.training.plan import Plan, check_limits
from ..core.training.runner import Runner
from ..store import Store, StoredModel, VersionId, write_version
from ..store.history import History
from .cores import ONE_THREAD, one_blas_thread
from .parallel import ParallelRunner, Progress
from .parent import kill_workers

FAULT = "The fit failed on a fault in Vicinal. Nothing was published. See the log."

_POLL_SECONDS = 0.05


class Fitting(Protocol):
    """Whatever makes a version: a fit, an update, a transfer, or a model that is ready."""

    @property
    def training(self) -> TrainingSet: ...
    @property
    def plans(self) -> list[Plan]: ...
    @property
    def seconds(self) -> float: ...
    def run(self, runner: Runner, /) -> Model: ...


def check_fit(fit: Fitting, limits: Limits) -> None:
    """Refuse a fit that is past a limit, before any of its work is done."""
    schema = fit.training.schema
    limits.check("max_samples", len(fit.training), "The number of training samples")
    for number, target in enumerate(schema.targets):
        many = len(target.classes) > limits.max_classes
        library = many and is_library(fit.training.samples_of(number))
        limit = "max_substances" if library else "max_classes"
        limits.check(limit, len(target.classes), "The number of classes")
    check_memory(fit.training, fit.plans, limits)
    check_limits(fit.plans, schema.layout.width, limits)


@dataclass(frozen=True)
class Imported:
    """A model that was fitted elsewhere, in the form in which a job takes a fit."""

    model: Model
    histories: list[History]
    seconds: float = 0.0

    @property
    def training(self) -> TrainingSet:
        return self.model.training

    @property
    def plans(self) -> list[Plan]:
        return [*self.model.plans, *(one.summary.recipe for one in self.model.calibrations[:1])]

    def run(self, runner: Runner, /) -> Model:
        # Here it comes from no earlier version. What made it is in its history.
        first = {"change": first_fit(), "added": None}
        return replace(self.model, summary=self.model.summary.model_copy(update=first))


PendingChange: TypeAlias = Callable[[Model, int], Fitting]
"""A change to the version that is the starting point when its turn comes. It must be picklable."""


@dataclass(frozen=True)
class FitTask:
    change: Fitting | PendingChange
    base: VersionId | None
    """The version that it changes, or whose files it may share."""
    store: Path
    limits: Limits
    runner: ParallelRunner
    folder: Path
    """Where to write the model."""
    by: str | None = None
    reason: str | None = None

    def run(self, progress: Progress, base: StoredModel | None = None) -> None:
        """Fit the model and write it. Passing `base` spares loading that version again."""
        try:
            with one_blas_thread():
                fit, base = self._plan(base)
                model = fit.run(replace(self.runner, progress=progress))
            histories = fit.histories if isinstance(fit, Imported) else ()
            write_version(self._signed(model), self.folder, base, histories)
        except MemoryError as error:
            raise FitFailedError(
                "The fit ran out of memory. Use fewer samples, or lower VICINAL_CORES."
            ) from error
        except BrokenExecutor as error:
            raise FitFailedError(
                "A process of the fit died, perhaps for lack of memory. Nothing was published. "
                "Try again, or lower VICINAL_CORES."
            ) from error

    def _signed(self, model: Model) -> Model:
        change = {**(model.summary.change or first_fit()), "by": self.by, "reason": self.reason}
        return replace(model, summary=model.summary.model_copy(update={"change": change}))

    def _plan(self, base: StoredModel | None) -> tuple[Fitting, StoredModel | None]:
        if base is None and self.base:
            # A new fit is how a damaged model is mended.
            with nullcontext() if callable(self.change) else suppress(UnreadableModelError):
                base = Store(self.store).open(self.base.name, self.base.version)
        if not callable(self.change):
            return self.change, base
        if base is None:
            raise TypeError("A pending change needs a version to change.")
        check_fit(fit := self.change(base.model, base.version_id.version), self.limits)
        return fit, base

    def run_apart(self, progress: Progress, should_stop: Callable[[], bool]) -> None:
        """Call `run` in a child process. Once `should_stop` says so, kill it and raise."""
        paths = os.pathsep.join(str(Path(path).absolute()) for path in sys.path)
        # joblib's tracker cleans up after the child, and need not warn that it does.
        variables = {"PYTHONPATH": paths, "PYTHONWARNINGS": "ignore:resource_tracker"}
        ended = Event()
        with subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD | variables,
            process_group=0,  # Or Ctrl-C could reach the child while it still starts up.
        ) as child:
            guard = Thread(target=_kill_on_request, args=(child, should_stop, ended), daemon=True)
            guard.start()
            try:
                self._converse(child, progress)
            except BaseException:
                _kill(child)
                raise
            finally:
                ended.set()
                guard.join()

    def _converse(self, child: "subprocess.Popen[bytes]", progress: Progress) -> None:
        if child.stdin is None or child.stdout is None:
            raise TypeError("The child needs both pipes.")
        # Only objects that this program made are pickled, and only down this pipe.
        with suppress(OSError), child.stdin as pipe:
            pickle.dump(self, pipe, pickle.HIGHEST_PROTOCOL)
        for line in child.stdout:
            match json.loads(line):
                case {"progress": share}:
                    progress(share)
                case {"code": code, "detail": detail}:
                    raise error_of(code, detail)
                case _:
                    return
        raise FitFailedError(
            f"The process of the fit died (exit code {child.wait()}), perhaps for lack of memory. "
            "Nothing was published. See the server's log, and try again."
        )


def _kill_on_request(
    child: "subprocess.Popen[bytes]", should_stop: Callable[[], bool], ended: Event
) -> None:
    while not ended.wait(_POLL_SECONDS):
        if should_stop():
            _kill(child)
            return


def _kill(child: "subprocess.Popen[bytes]") -> None:
    if child.poll() is None:
        kill_workers(child.pid)
        child.kill()
