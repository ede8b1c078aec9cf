"""Where and when work runs. It knows nothing of models.

Work is a coroutine that awaits nothing but the scheduler. In a server it starts on the event loop,
which is quickest for a small request, and goes on in a thread once it says that it may take long.
Anywhere else it runs in the caller's thread.
"""

import time
import types
from collections.abc import Callable, Coroutine, Generator, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, partial
from threading import Lock
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from ..jobs.cores import count_cores

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop, Future

    from anyio import CapacityLimiter

SMALL_BYTES = 128 * 1024
"""A request's body up to this size is read on the event loop."""

_LOOP_SECONDS = 0.004
"""Longer work leaves the event loop."""
_ALONE = 16
"""After a task that found no company, so many do not spend a turn of the loop to look."""
_LARGE_AT_ONCE = 4
_WATCHFUL_SECONDS = 0.5
_LULL_SECONDS = 0.001
_PIECE_SECONDS = 0.003
_SHORTEST_PIECE = 16
_PAUSE_SHARE = 0.3
"""Of the time that batches have worked: how long they may pause for small requests."""
_LONGEST_PAUSE = 0.05

_is_small = ContextVar("is_small", default=False)


Rows = TypeVar("Rows", bound="Sliceable[Any]")
Part = TypeVar("Part", covariant=True)
Result = TypeVar("Result")


class Sliceable(Protocol[Part]):
    def __getitem__(self, rows: slice, /) -> Part: ...


@dataclass(slots=True)
class Task(Generic[Rows, Result]):
    """Work that gives one result for each row."""

    work: Callable[[Rows], list[Result]]
    rows: Sliceable[Rows]
    count: int
    seconds: float
    """A rough time for one row."""
    blocks: Callable[[int], Iterable[slice]]
    """Parts of so many rows that are small enough to work on at once."""
    join: Callable[[list[Rows]], Rows]
    kind: Hashable | None = None
    """Tasks of one kind do the same work, and give a row the same result in any company. So they
    may be joined, or cut anywhere. None: neither."""


@types.coroutine
def _hand_over(task: Task[Any, Any] | None) -> Generator[Any, Any, Any]:
    """To `Scheduler.serve`, which answers a task, or `Scheduler.blocking`, which answers None."""
    return (yield task)


class Scheduler:
    def __init__(self, cores: int | None = None) -> None:
        self._cores = cores
        self._waiting: dict[Hashable, list[tuple[Task[Any, Any], Future[list[Any]]]]] = {}
        self._alone_for = 0
        self._n_small, self._last_small = 0, -float("inf")
        self._turn, self._pause_left = Lock(), _LONGEST_PAUSE

    async def leave_loop(self) -> None:
        """What follows may take long, or wait for a disk."""
        await _hand_over(None)

    async def expect(self, seconds: float) -> None:
        """What follows takes about so long."""
        if seconds > _LOOP_SECONDS:
            await self.leave_loop()

    async def map(self, task: Task[Rows, Result]) -> list[Result]:
        if task.count * task.seconds > _LOOP_SECONDS:
            await self.leave_loop()
        elif self._alone_for > 0:
            self._alone_for -= 1
        elif task.kind is not None and (found := await _hand_over(task)) is not None:
            return found  # type: ignore[no-any-return]
        return self._in_blocks(task)

    def blocking(self, work: Coroutine[Any, Any, Result] | Result) -> Result:
        """Finishes work in this thread, which needs no event loop."""
        if not isinstance(work, Coroutine):
            return work
        try:
            while isinstance(work.send(None), Task | None):
                pass
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        raise TypeError("Work may await only the scheduler.")

    async def serve(self, work: Coroutine[Any, Any, Result], size: int) -> Result:
        """Finishes work from an event loop. `size` is that of the request's body."""
        small = 0 < size <= SMALL_BYTES
        _is_small.set(small)
        self._n_small += small
        try:
            try:
                task = work.send(None) if size <= SMALL_BYTES else None
                while task is not None:
                    task = work.send(await self._with_others(task))
            except StopIteration as end:
                return end.value  # type: ignore[no-any-return]
            from anyio import to_thread

            # Large bodies wait for each other, which bounds their memory and spares small ones.
            limiter = self._large if size > SMALL_BYTES else None
            return await to_thread.run_sync(
                self.blocking, work, abandon_on_cancel=True, limiter=limiter
            )
        finally:
            if small:
                self._n_small, self._last_small = self._n_small - 1, time.perf_counter()

    def _with_others(self, task: Task[Any, Any]) -> "Future[list[Any]]":
        """For a few rows numpy's calls cost more than their arithmetic, and a batch makes them
        once. Nothing waits for company: a batch is whatever came in one turn of the event loop."""
        from asyncio import get_running_loop

        loop = get_running_loop()
        if (waiting := self._waiting.get((loop, task.kind))) is None:
            waiting = self._waiting[loop, task.kind] = []
            loop.call_soon(self._run_waiting, loop, task.kind)
        waiting.append((task, future := loop.create_future()))
        return future

    def _run_waiting(self, loop: "AbstractEventLoop", kind: Hashable) -> None:
        if not (waiting := [one for one in self._waiting.pop((loop, kind)) if not one[1].done()]):
            return
        first, found = waiting[0][0], []
        self._alone_for = 0 if waiting[1:] or self._waiting else _ALONE
        try:
            rows = first.join([one.rows[:] for one, _ in waiting]) if waiting[1:] else first.rows
            for block in first.blocks(sum(task.count for task, _ in waiting)):
                found += first.work(rows[block])
        except Exception as error:
            for _, future in waiting:
                future.set_exception(error)
            return
        start = 0
        for task, future in waiting:
            future.set_result(found[start : (start := start + task.count)])

    def _in_blocks(self, task: Task[Rows, Result]) -> list[Result]:
        if task.count == 1:
            return task.work(task.rows[:])
        work = partial(self._in_pieces, task, _is_small.get())
        if len(parts := list(task.blocks(task.count))) == 1:
            return work(parts[0])
        found: list[Result] = []
        # A few blocks at a time, so that a huge batch does not hold up a smaller one.
        for start in range(0, len(parts), step := 4 * self._n_threads):
            for results in self._threads.map(work, parts[start : start + step]):
                found += results
        return found

    def _in_pieces(self, task: Task[Rows, Result], small: bool, block: slice) -> list[Result]:
        """A small request lets go of the interpreter at each of its many numpy calls, and beside a
        batch it waits every time to get it back. So a batch goes in the lulls between them."""
        rows, size = task.rows[block], int(_PIECE_SECONDS / task.seconds)
        # A large library is scanned without the interpreter, and best for a whole block.
        divisible = task.kind is not None and size >= _SHORTEST_PIECE
        if small or not divisible or not self._asked_within(_WATCHFUL_SECONDS):
            return task.work(rows)
        found: list[Result] = []
        while len(found) < block.stop - block.start:
            with self._turn:
                # Where no lull comes, small pieces would only add their overhead.
                end = len(found) + size if self._wait_for_lull() else None
                started = time.thread_time()
                found += task.work(rows[len(found) : end])
                earned = _PAUSE_SHARE * (time.thread_time() - started)
                self._pause_left = min(self._pause_left + earned, _LONGEST_PAUSE)
        return found

    def _wait_for_lull(self) -> bool:
        """Only as long as batches have earned, so that a stream of requests cannot stop one."""
        while self._asked_within(_LULL_SECONDS):
            if self._pause_left <= 0:
                return False
            started = time.perf_counter()
            time.sleep(_LULL_SECONDS)
            self._pause_left -= time.perf_counter() - started
        return True

    def _asked_within(self, seconds: float) -> bool:
        return self._n_small > 0 or time.perf_counter() - self._last_small < seconds

    @cached_property
    def _large(self) -> "CapacityLimiter":
        from anyio import CapacityLimiter

        return CapacityLimiter(_LARGE_AT_ONCE)

    @cached_property
    def _n_threads(self) -> int:
        return self._cores or count_cores()

    @cached_property
    def _threads(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self._n_threads, "vicinal-batch")

    def close(self) -> None:
        if "_threads" in vars(self):
            self._threads.shutdown(wait=False, cancel_futures=True)
