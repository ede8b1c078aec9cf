"""The one way from a request's samples to a model's answers, with its limits and its audit."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..core.data.schema import Queries
from ..core.data.table import BadRowsError, Table
from ..core.model.model import Model
from ..core.numerics.arrays import blocks
from ..store import StoredModel
from . import Service
from .options import QueryOptions
from .replies import Answered
from .request import Request
from .scheduler import Task

Answer = TypeVar("Answer")

_MOST_ENCODED = 4_000_000
"""Values that are encoded at once."""


@dataclass(slots=True)
class Inquiry:
    """Samples, and the version of a model that is to answer about them."""

    service: Service
    request: Request[QueryOptions]
    stored: StoredModel
    model: Model
    """As it answers for the request's instrument."""
    table: Table
    """Once it is answered: without the rows that were skipped."""

    @classmethod
    async def of(cls, service: Service, request: Request[QueryOptions]) -> "Inquiry":
        options = request.options
        stored = service.store.peek(options.model, options.version)
        if stored is None or not request.batch.is_parsed:
            await service.scheduler.leave_loop()
            stored = stored or service.store.open(options.model, options.version)
        model = stored.model.on(options.instrument)
        table = model.training.schema.adapt(request.batch.read(options, service.settings))
        return cls(service, request, stored, model, table)

    async def answer(
        self,
        work: Callable[[Queries], list[Answer]],
        question: Hashable,
        seconds: float = 0.0,
        *,
        joinable: bool = True,
    ) -> list[Answer]:
        """`work` answers a block of samples, in a query's time and `seconds` more for each.

        Equal `question`s stand for the same work. Small requests that ask the same are answered as
        one batch, if that changes no answer; `joinable` says that `work` itself would not.
        """
        service, model, table = self.service, self.model, self.table
        seconds += model.query_seconds
        # A model's first answer of a kind may import libraries and build its caches.
        warm = service.answered_kinds.setdefault(model, set())
        if type(question) not in warm:
            await service.scheduler.leave_loop()
        if table.n_rows > 1:
            await service.scheduler.expect(table.n_rows * seconds)
            # Short spectra may be interpolated onto a much longer axis.
            sent = sum(block.values.nbytes for block in table.spectra)
            size = 4 * table.n_rows * model.summary.n_features - sent
            service.settings.check_unpacked(size, "the samples on the model's axis")
        queries: Queries | _Unencoded
        if table.n_rows * model.summary.n_features <= _MOST_ENCODED:
            self.table, queries = table.attempt(self._encode)
        else:
            self.table = table.attempt(self._find_bad_rows)[0] if table.skip_bad else table
            queries = _Unencoded(self.table, self._encode)
        kind = (model, question) if joinable and model.same_in_any_batch else None
        task = Task(work, queries, self.table.n_rows, seconds, model.blocks, _join, kind)
        found = await service.scheduler.map(task)
        warm.add(type(question))
        return found

    def _encode(self, table: Table) -> Queries:
        return self.model.encode(table, self.request.options.id)

    def _find_bad_rows(self, table: Table) -> None:
        reasons: dict[int, str] = {}
        for rows in blocks(table.n_rows, self.model.summary.n_features, _MOST_ENCODED):
            try:
                _Unencoded(table, self._encode)[rows]
            except BadRowsError as error:
                reasons |= error.reasons
        bad = table.row_numbers.searchsorted(list(reasons)).tolist()
        table.refuse(zip(bad, reasons.values(), strict=True))

    async def audit(self, event: str, details: Callable[[], dict[str, object]]) -> None:
        """No answer leaves before the audit log has it."""
        if self.service.audit.enabled:
            await self.service.scheduler.leave_loop()
            inputs, instrument = self.request.batch.digests(), self.request.options.instrument
            self.service.audit.record(
                event, self.stored.identity, instrument=instrument, inputs=inputs, **details()
            )

    def heading(self) -> Answered:
        """What every reply about samples starts with."""
        identity, table = self.stored.identity, self.table
        heading: Answered = {
            "model": identity.name,
            "version": identity.version,
            "fingerprint": identity.fingerprint,
            "warnings": list(table.warnings),
            "skipped": list(table.skipped),
        }
        if table.shape:
            heading["shape"] = table.shape
        return heading


@dataclass(frozen=True)
class _Unencoded:
    """A large batch or an image, of which only the block at hand is put on the model's axis."""

    table: Table
    encode: Callable[[Table], Queries]

    def __getitem__(self, rows: slice) -> Queries:
        return self.encode(self.table.take(np.arange(*rows.indices(self.table.n_rows))))


def _join(parts: list[Queries]) -> Queries:
    return Queries(
        np.concatenate([part.values for part in parts]),
        [name for part in parts for name in part.ids],
        [flags for part in parts for flags in part.flags],
    )
