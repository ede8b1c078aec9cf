"""Large batches stepping aside for small requests.

A prediction lets go of the interpreter at each of its many numpy calls, and with a batch at work
it waits every time to get it back. So a batch goes in short pieces, in the lulls between requests.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from threading import Lock
from typing import TypeAlias, TypeVar

from ..core.data.schema import Queries
from ..core.model.model import Model
from ..core.numerics.arrays import blocks

Answer = TypeVar("Answer")
Answering: TypeAlias = Callable[[Queries], list[Answer]]

_WATCHFUL_SECONDS = 0.5
_LULL_SECONDS = 0.001
_LONGEST_WAIT_SECONDS = 0.05
"""For each piece, so that a stream of small requests cannot stop a batch."""
_PIECE_SECONDS = 0.003
_SHORTEST_PIECE = 16

_is_small = ContextVar("is_small", default=False)


class Courtesy:
    def __init__(self) -> None:
        self._under_way, self._latest, self._turn = 0, -float("inf"), Lock()

    @contextmanager
    def small_request(self) -> Iterator[None]:
        """For the event loop's thread alone."""
        token = _is_small.set(True)
        self._under_way += 1
        try:
            yield
        finally:
            self._latest = time.perf_counter()
            self._under_way -= 1
            _is_small.reset(token)

    def polite(self, model: Model, answer: Answering[Answer]) -> Answering[Answer]:
        return answer if _is_small.get() else partial(self._in_pieces, model, answer)

    def _asked_within(self, seconds: float) -> bool:
        return self._under_way > 0 or time.perf_counter() - self._latest < seconds

    def _in_pieces(self, model: Model, answer: Answering[Answer], block: Queries) -> list[Answer]:
        """Only if small requests are about, and that changes no answer."""
        size = int(_PIECE_SECONDS / model.query_seconds)
        # A large library is scanned without the interpreter, and best for a whole block.
        divisible = size >= _SHORTEST_PIECE and model.same_in_any_batch
        if not (divisible and self._asked_within(_WATCHFUL_SECONDS)):
            return answer(block)
        found: list[Answer] = []
        for rows in blocks(len(block.ids), 1, size):
            with self._turn:
                deadline = time.perf_counter() + _LONGEST_WAIT_SECONDS
                while self._asked_within(_LULL_SECONDS) and time.perf_counter() < deadline:
                    time.sleep(_LULL_SECONDS)
                found += answer(block[rows])
        return found
