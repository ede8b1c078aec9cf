"""Runs the folds of a fit side by side through joblib, here or on a Dask cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from threading import Thread
from typing import TypeAlias

from ..core.errors import UnavailableError, quote
from ..core.runner import Result, Workload
from .cores import count_cores, pin_blas

Progress: TypeAlias = Callable[[float], None]

_WORTH_PROCESSES = 2.0
"""Seconds of work. Starting the processes takes about one."""
_MOST_COPIED_VALUES = 5_000_000
"""Larger sets are shared by threads; their time goes into numpy, which lets threads run."""
_MOST_VALUES_AT_ONCE = 200_000_000
_CLUSTER_SECONDS = 10


def _ignore(share: float) -> None:
    pass


@dataclass(frozen=True)
class ParallelRunner:
    cores: int | None = None
    scheduler: str | None = None
    progress: Progress = _ignore

    def __call__(self, tasks: Sequence[Callable[[], Result]], load: Workload, /) -> list[Result]:
        results: dict[int, Result] = {}
        for number, result in self._finished(tasks, load):
            results[number] = result
            self.progress(len(results) / (len(tasks) + 1))
        return [results[number] for number in range(len(tasks))]

    def _finished(
        self, tasks: Sequence[Callable[[], Result]], load: Workload
    ) -> Iterator[tuple[int, Result]]:
        pin_blas()
        if not self.scheduler and (load.seconds < _WORTH_PROCESSES or len(tasks) == 1):
            yield from (_run(number, task) for number, task in enumerate(tasks))
            return
        from joblib import Parallel, delayed

        with _on_cluster(self.scheduler) if self.scheduler else self._here(len(tasks), load):
            parallel = Parallel(return_as="generator_unordered", batch_size=1)
            yield from parallel(delayed(_run)(number, task) for number, task in enumerate(tasks))

    def _here(self, n_tasks: int, load: Workload) -> AbstractContextManager[object]:
        from joblib import parallel_config

        n_jobs = min(self.cores or count_cores(), n_tasks)
        config: AbstractContextManager[object]
        if load.n_values > _MOST_COPIED_VALUES:
            n_jobs = min(n_jobs, max(1, _MOST_VALUES_AT_ONCE // load.n_values))
            config = parallel_config("threading", n_jobs=n_jobs)
        else:
            config = parallel_config(
                "loky",
                n_jobs=n_jobs,
                max_nbytes=None,
                inner_max_num_threads=1,
                initializer=_end_with,
                initargs=(os.getpid(),),
            )
        return config


def _run(number: int, task: Callable[[], Result]) -> tuple[int, Result]:
    pin_blas()
    return number, task()


def _end_with(parent: int) -> None:
    """A worker must not outlive a parent that was killed."""
    import time

    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    Thread(target=watch, daemon=True).start()


@contextmanager
def _on_cluster(address: str) -> Iterator[None]:
    from concurrent.futures import CancelledError

    from joblib import parallel_config

    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise UnavailableError(
            "VICINAL_DASK_SCHEDULER is set, but Dask is not installed. Install Vicinal with its "
            "extra `cluster`, or unset the variable."
        ) from error
    failure = "cannot be reached"
    try:
        with Client(address, timeout=_CLUSTER_SECONDS) as client:  # type: ignore[no-untyped-call]
            failure = "has no workers"
            client.wait_for_workers(1, timeout=_CLUSTER_SECONDS)
            failure = "lost the fit"
            with parallel_config("dask", client=client, n_jobs=-1):
                yield
    except (OSError, ValueError, ImportError, CancelledError, KilledWorker) as error:
        raise UnavailableError(
            f"The Dask scheduler at {quote(address, 200)} {failure} ({quote(str(error), 200)}). "
            "Check the cluster, or unset VICINAL_DASK_SCHEDULER to fit on this machine."
        ) from error
