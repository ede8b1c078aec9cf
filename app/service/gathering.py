"""Small predictions that arrive together, answered as one batch.

For one sample, numpy's calls cost more than their arithmetic, and a batch makes them once.
Nothing waits for company: a batch is whatever came in one turn of the event loop.
"""

import asyncio
from typing import TypeAlias

import numpy as np

from ..core.data.schema import Queries
from ..core.model import answers
from ..core.model.model import Model
from ..core.model.replies import Prediction

_Waiting: TypeAlias = list[tuple[Queries, "asyncio.Future[list[Prediction]]"]]


class Gatherer:
    def __init__(self) -> None:
        self._waiting: dict[tuple[asyncio.AbstractEventLoop, Model, float], _Waiting] = {}

    async def predict(self, model: Model, queries: Queries, confidence: float) -> list[Prediction]:
        loop = asyncio.get_running_loop()
        key, future = (loop, model, confidence), loop.create_future()
        if key not in self._waiting:
            self._waiting[key] = []
            loop.call_soon(self._answer, *key)
        self._waiting[key].append((queries, future))
        found: list[Prediction] = await future
        return found

    def _answer(self, loop: asyncio.AbstractEventLoop, model: Model, confidence: float) -> None:
        waiting = [one for one in self._waiting.pop((loop, model, confidence)) if not one[1].done()]
        if not waiting:
            return
        found: list[Prediction] = []
        try:
            joined = _join([queries for queries, _ in waiting])
            for rows in model.blocks(len(joined.ids)):
                found += answers.predict(model, joined[rows], answers.Question(confidence))
        except Exception as error:
            for _, future in waiting:
                future.set_exception(error)
            return
        start = 0
        for queries, future in waiting:
            future.set_result(found[start : (start := start + len(queries.ids))])


def _join(parts: list[Queries]) -> Queries:
    if len(parts) == 1:
        return parts[0]
    return Queries(
        np.concatenate([part.values for part in parts]),
        [name for part in parts for name in part.ids],
        [flags for part in parts for flags in part.flags],
    )
