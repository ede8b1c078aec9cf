"""Large batches stepping aside for small requests.

The event loop lets go of the interpreter at each of a prediction's many numpy calls, and with a
batch at work it waits every time to get it back. So the batch pauses now and then.
"""

import time
from collections.abc import Callable
from typing import TypeVar

from ..core.arrays import blocks
from ..core.data.schema import Queries
from ..core.model import Model

Answer = TypeVar("Answer")

_WATCHFUL_SECONDS = 2.0
_PAUSE_SECONDS = 0.0015
_PIECE_SECONDS = 0.003
_SHORTEST_PIECE = 16


class Courtesy:
    def __init__(self) -> None:
        self._latest = -float("inf")

    def note_small_request(self) -> None:
        self._latest = time.perf_counter()

    def answer(
        self, model: Model, answer: Callable[[Queries], list[Answer]], block: Queries
    ) -> list[Answer]:
        """In pieces, if small requests are about and that changes no answer."""
        size, started = len(block.ids), time.perf_counter()
        if started - self._latest < _WATCHFUL_SECONDS and model.same_in_any_batch:
            piece = int(_PIECE_SECONDS / model.query_seconds)
            # A large library is scanned without the interpreter, and best for a whole block.
            size = piece if piece >= _SHORTEST_PIECE else size
        found: list[Answer] = []
        for rows in blocks(len(block.ids), 1, size):
            found += answer(block[rows])
            if self._latest > started:
                time.sleep(_PAUSE_SECONDS)
            started = time.perf_counter()
        return found
