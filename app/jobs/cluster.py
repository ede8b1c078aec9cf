"""joblib's Dask back end, with a watch on it: alone, it waits for ever for a task that is lost."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from threading import Event, Thread
from typing import Any

from distributed import Client, Future, KilledWorker
from joblib import Parallel, delayed, parallel_config

from .. import __version__
from ..core.errors import UnavailableError, VicinalError, quote
from ..core.training.runner import Result
from .cores import pin_blas

CONNECT_SECONDS = 5.0
PATIENCE_SECONDS = 30.0
"""With no workers, or no word from the scheduler. Workers that are restarted are back by then."""
_POLL_SECONDS = 0.25


class _Client(Client):
    """Keeps the tasks that joblib submits, so that their fate can be seen."""

    def __init__(self, address: str) -> None:
        self.submitted: list[Future[Any]] = []
        super().__init__(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]

    def submit(self, *args: Any, **kwargs: Any) -> Any:
        self.submitted.append(future := super().submit(*args, **kwargs))
        return future


class _Watch(Thread):
    def __init__(self, client: _Client) -> None:
        super().__init__(daemon=True)
        self._client, self._had_workers = client, time.monotonic()
        self.ended = Event()
        self.fault: str | None = None
        self.parallel: Parallel | None = None

    def run(self) -> None:
        while not self.ended.wait(_POLL_SECONDS):
            if self.look() and self.parallel:
                self.parallel.timeout = 0  # joblib then stops waiting, and raises.

    def look(self) -> str | None:
        self.fault = self.fault or self._find_fault()
        return self.fault

    def _find_fault(self) -> str | None:
        try:
            if self._client.nthreads(callback_timeout=PATIENCE_SECONDS):  # type: ignore[no-untyped-call]
                self._had_workers = time.monotonic()
        except Exception:  # What a lost connection raises depends on the moment.
            return "stopped answering"
        if time.monotonic() - self._had_workers > PATIENCE_SECONDS:
            return f"has had no workers for {PATIENCE_SECONDS:g} seconds"
        for future in list(self._client.submitted):
            if future.status == "cancelled":
                return "dropped the fit"
            if future.status == "error":
                return _explain(future.exception())  # type: ignore[no-untyped-call]
        return None


def _explain(error: BaseException) -> str:
    """joblib returns a task's own errors as results, so these are the cluster's."""
    if isinstance(error, KilledWorker):
        return "gave up on a fold after its workers kept dying, perhaps for lack of memory"
    return (
        f"cannot run the fit ({quote(str(error), 120)}). It and its workers must be able to import "
        f"the package `{__name__.partition('.')[0]}`"
    )


def _run_if_same(version: str, task: Callable[[], Result]) -> Result:
    """Another version could give another model, and nothing would show it."""
    if version != __version__:
        raise UnavailableError(
            f"A Dask worker has Vicinal {__version__}, but this is {version}. Install the same "
            "version everywhere."
        )
    pin_blas()
    return task()


def _unavailable(address: str, fault: str) -> UnavailableError:
    return UnavailableError(
        f"The Dask scheduler at {quote(address, 200)} {fault}. Check the cluster, or unset "
        "VICINAL_DASK_SCHEDULER to fit on this machine."
    )


def run_on_cluster(address: str, tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
    """Each task's result, as it is finished."""
    with ExitStack() as stack:
        try:
            client = stack.enter_context(_Client(address))
        except (OSError, ValueError, RuntimeError) as error:
            raise _unavailable(address, f"cannot be reached ({quote(str(error), 200)})") from error
        watch = _Watch(client)
        watch.start()
        stack.callback(watch.ended.set)
        try:
            with parallel_config("dask", client=client, wait_for_workers_timeout=PATIENCE_SECONDS):
                watch.parallel = Parallel(-1, return_as="generator_unordered", batch_size=1)
                yield from watch.parallel(delayed(_run_if_same)(__version__, one) for one in tasks)
        except VicinalError:
            raise
        except Exception as error:
            if fault := watch.look():
                raise _unavailable(address, fault) from error
            raise
