"""Fitting in a process of its own, which can be killed and cannot stall the server."""

import json
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event, Thread

from ..core.errors import FitFailedError, VicinalError
from ..core.model.fitting import Fit
from ..store import write_version
from .parallel import ParallelRunner, Progress

FAULT = "The fit failed on a fault in Vicinal. Nothing was published. See the log."

_ERRORS = {error.code: error for error in VicinalError.__subclasses__()}
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class FitTask:
    """A fit, where to run its folds, and the folder to write the model into."""

    fit: Fit
    runner: ParallelRunner
    folder: Path

    def run(self, progress: Progress) -> None:
        try:
            write_version(self.fit.run(replace(self.runner, progress=progress)), self.folder)
        except MemoryError as error:
            raise FitFailedError(
                "The fit ran out of memory. Use fewer samples, or lower VICINAL_CORES."
            ) from error
        except BrokenExecutor as error:
            raise FitFailedError(
                "A process of the fit died, perhaps for lack of memory. Nothing was published. "
                "Try again, or lower VICINAL_CORES."
            ) from error

    def run_apart(self, progress: Progress, should_stop: Callable[[], bool]) -> None:
        """`run` in a child process. Once `should_stop`, it is killed and this raises."""
        paths = os.pathsep.join(str(Path(path).absolute()) for path in sys.path)
        ended = Event()
        with subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # joblib's tracker cleans up after the child, and need not warn that it does.
            env=os.environ | {"PYTHONPATH": paths, "PYTHONWARNINGS": "ignore:resource_tracker"},
            process_group=0,  # Or Ctrl-C could reach the child while it still starts up.
            bufsize=0,
        ) as child:
            guard = Thread(target=_kill_on_request, args=(child, should_stop, ended), daemon=True)
            guard.start()
            try:
                self._converse(child, progress)
            finally:
                ended.set()
                guard.join()

    def _converse(self, child: "subprocess.Popen[bytes]", progress: Progress) -> None:
        if child.stdin is None or child.stdout is None:
            raise TypeError("The child needs both pipes.")
        # Only objects that this program made are pickled, and only down this pipe.
        with suppress(OSError), open(child.stdin.fileno(), "wb", closefd=False) as pipe:
            pickle.dump(self, pipe, pickle.HIGHEST_PROTOCOL)
        for line in child.stdout:
            match json.loads(line):
                case {"progress": share}:
                    progress(share)
                case {"code": code, "detail": detail}:
                    raise _ERRORS[code](detail)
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
            kill_workers(child.pid)
            child.kill()
            return


def kill_workers(parent: int) -> None:
    """Its resource trackers are spared: they clean up, and end when the others have."""
    import psutil

    with suppress(psutil.Error):
        for process in psutil.Process(parent).children(recursive=True):
            with suppress(psutil.Error):
                if "resource_tracker" not in " ".join(process.cmdline()):
                    process.kill()
