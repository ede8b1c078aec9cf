"""The one way from a request's samples to a model's answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NotRequired, Self, TypeVar

import numpy as np

from ...core.data.schema import Queries
from ...core.data.table import BadRowsError, Table
from ...core.errors import PreconditionError, quote
from ...core.frozen import Notice
from ...core.model.model import Model
from ...core.numerics.arrays import blocks
from ...store import StoredModel
from .. import Service
from ..records.repeats import version_that_recorded
from ..records.requested_rows import requested_rows
from ..replies import NamedVersion
from ..request import Request, names_tag
from .options import QueryOptions
from .skipping import SkippedSample, skipped_samples

Answer = TypeVar("Answer")

_MOST_ENCODED = 4_000_000
"""A batch with more values is put on the model's axis a block at a time, to bound its memory."""


class Answered(NamedVersion):
    warnings: list[Notice]
    skipped: list[SkippedSample]
    shape: NotRequired[tuple[int, int]]
    rows: NotRequired[list[list[int]]]
    """The rows that gave each answer, counted from 0 as they were sent. It is given where rows
    were skipped, chosen or averaged."""


@dataclass(frozen=True)
class Submission:
    """A request's samples, and the version of a model that is to answer about them."""

    service: Service
    request: Request[QueryOptions]
    stored: StoredModel
    model: Model
    """The stored model, as it answers for the request's instrument."""
    table: Table
    partial: bool = False
    """Whether spectra may cover only a part of the model's range."""

    @classmethod
    def read(cls, service: Service, request: Request[QueryOptions], partial: bool = False) -> Self:
        options = request.options
        stored = (
            version_that_recorded(service, request)
            or request.stored
            or service.store.open(options.model, options.version)
        )
        _check_fingerprint(request, stored)
        model = stored.model.on(options.instrument)
        table = model.training.schema.adapt(request.batch.read(options, service.settings))
        table = requested_rows(table, model.training.schema, options, service.settings)
        return cls(service, request, stored, model, table, partial)

    def answer(self, work: Callable[[Queries], list[Answer]]) -> tuple[Self, list[Answer]]:
        """Apply `work`, which gives one answer a row, to the samples in blocks.

        The submission that comes back with the answers lacks the rows that were skipped.
        """
        table, n_features = self.table, self.model.summary.n_features
        # Short spectra may be interpolated onto a much longer axis.
        growth = 4 * table.n_rows * n_features - sum(one.values.nbytes for one in table.spectra)
        self.service.settings.check_unpacked(growth, "the samples on the model's axis")

        queries: Queries | None = None
        if table.n_rows * n_features <= _MOST_ENCODED:
            table, queries = table.attempt(self._encode)
        elif table.skip_bad:
            table, _ = table.attempt(self._refuse_bad_rows)

        def answer_block(rows: slice) -> list[Answer]:
            return work(self._encode_rows(table, rows) if queries is None else queries[rows])

        answers = self.service.pool.map(answer_block, list(self.model.blocks(table.n_rows)))
        self.service.answered.setdefault(self.model, set()).add(type(self.request.options))
        return self if table is self.table else replace(self, table=table), answers

    def _encode(self, table: Table) -> Queries:
        return self.model.encode(table, self.request.options.id, partial=self.partial)

    def _encode_rows(self, table: Table, rows: slice) -> Queries:
        return self._encode(table.take(np.arange(*rows.indices(table.n_rows))))

    def _refuse_bad_rows(self, table: Table) -> None:
        reasons: dict[int, str] = {}
        for rows in blocks(table.n_rows, self.model.summary.n_features, _MOST_ENCODED):
            try:
                self._encode_rows(table, rows)
            except BadRowsError as error:
                reasons |= error.reasons
        bad = table.row_numbers.searchsorted(list(reasons)).tolist()
        table.refuse(zip(bad, reasons.values(), strict=True))

    def audit(self, event: str, details: Callable[[], dict[str, object]]) -> None:
        """Write the answers to the audit log, if there is one, before they leave."""
        if self.service.audit.enabled:
            inputs, instrument = self.request.batch.digests(), self.request.options.instrument
            self.service.audit.record(
                event, self.stored.version_id, instrument=instrument, inputs=inputs, **details()
            )

    def heading(self, scans: Sequence[Sequence[int]] | None = None) -> Answered:
        """Give the fields that every reply starts with. `scans` has the rows of each average."""
        version_id, table = self.stored.version_id, self.table
        id_column = self.model.training.schema.find_id_column(table, self.request.options.id)
        heading: Answered = {
            "model": version_id.name,
            "version": version_id.version,
            "fingerprint": version_id.fingerprint,
            "warnings": list(table.warnings),
            "skipped": list(skipped_samples(table, id_column, scans)) if table.skipped else [],
        }
        if table.shape:
            heading["shape"] = table.shape
        if scans or table.n_rows < table.n_sent:
            sent = table.row_numbers.tolist()
            each = scans or [[row] for row in range(table.n_rows)]
            heading["rows"] = [[sent[row] for row in own] for own in each]
        return heading


def _check_fingerprint(request: Request[QueryOptions], stored: StoredModel) -> None:
    """Hold the version to If-Match. A model that is fitted anew has the same name and numbers."""
    version_id = stored.version_id
    if request.if_match is not None and not names_tag(request.if_match, version_id.fingerprint):
        raise PreconditionError(
            f"Version {version_id.version} of the model {quote(version_id.name)} would answer, "
            "which is not the one in If-Match. Nothing was answered or recorded."
        )
