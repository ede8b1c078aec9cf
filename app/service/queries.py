"""Asking a model about samples."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TypeVar
from weakref import WeakSet

import numpy as np

from ..core.data import schema
from ..core.data.references import read_references
from ..core.data.table import Table
from ..core.errors import InputError, NotFoundError, VicinalError
from ..core.model import answers, evaluation
from ..core.model.answers import Question, neighbourhoods
from ..core.model.evaluation import Evaluation
from ..core.model.model import Model
from ..core.model.replies import Prediction
from ..jobs.cores import count_cores
from ..settings import Settings
from ..store import Store, StoredModel
from . import Service, inspection
from .audit import Audit
from .batch import Batch
from .courtesy import Courtesy
from .gathering import Gatherer
from .options import EvaluateOptions, InspectOptions, NeighbourOptions, PredictOptions, QueryOptions
from .replies import Inspection, Neighbourhoods, Predictions
from .request import Request

Answer = TypeVar("Answer")

logger = logging.getLogger("vicinal")

_INSTANT_SECONDS = 0.004
_SECONDS_A_NEIGHBOUR = 2e-5
_AUDITED = ("id", "value", "interval", "verdict")


class Queries:
    def __init__(self, store: Store, settings: Settings, audit: Audit) -> None:
        self._store, self._settings, self._audit = store, settings, audit
        # A model's first answer may import libraries and build its caches.
        self._warm: WeakSet[Model] = WeakSet()
        self._gatherer, self.courtesy = Gatherer(), Courtesy()

    def preload(self) -> None:
        """Load the current versions, as far as the cache has room."""
        for name in self._store.names():
            try:
                if self._store.fits_in_cache(self._store.describe(name)[1]):
                    self._store.open(name)
            except NotFoundError:
                continue
            except VicinalError as error:
                logger.warning(str(error), extra={"fields": {"model": name}})

    def if_instant(self, batch: Batch, options: QueryOptions) -> StoredModel | None:
        """The model, if it will answer so soon that a server need not leave its event loop."""
        if self._audit.enabled or not isinstance(batch.samples, list):
            return None
        stored = self._store.peek(options.model, options.version)
        if stored is None or stored.model not in self._warm:
            return None
        each = stored.model.query_seconds
        if isinstance(options, NeighbourOptions):
            each += _SECONDS_A_NEIGHBOUR * (options.k or stored.model.calibration().k)
        elif isinstance(options, PredictOptions) and options.explain:
            return None
        return stored if len(batch.samples) * each <= _INSTANT_SECONDS else None

    def predict(
        self, batch: Batch, options: PredictOptions, stored: StoredModel | None = None
    ) -> Predictions:
        stored = stored or self._store.open(options.model, options.version)
        table = batch.read(options, self._settings)
        found = self._predict(stored.model, table, options.id, options.confidence, options.explain)
        name, version, checksum = stored.identity
        if self._audit.enabled:
            answers = [{key: value for key, value in p.items() if key in _AUDITED} for p in found]
            inputs = batch.digests()
            self._audit.record(
                "predict", name, version, checksum=checksum, inputs=inputs, predictions=answers
            )
        warnings = list(table.warnings)
        return {"model": name, "version": version, "predictions": found, "warnings": warnings}

    async def predict_instantly(
        self, batch: Batch, options: PredictOptions, stored: StoredModel
    ) -> Predictions:
        """For what `if_instant` let through. An answer never depends on who else is asking."""
        model, (name, version, _) = stored.model, stored.identity
        if not model.same_in_any_batch:
            return self.predict(batch, options, stored)
        table = batch.read(options, self._settings)
        queries, warnings = model.encode(table, options.id), list(table.warnings)
        found = await self._gatherer.predict(model, queries, options.confidence)
        return {"model": name, "version": version, "predictions": found, "warnings": warnings}

    def neighbours(
        self, batch: Batch, options: NeighbourOptions, stored: StoredModel | None = None
    ) -> Neighbourhoods:
        stored = stored or self._store.open(options.model, options.version)
        model, (name, version, _) = stored.model, stored.identity
        k = options.k or model.calibration().k
        if k > model.summary.n_samples:
            raise InputError(
                f"k is {k}, but the model has only {model.summary.n_samples} samples. Lower it."
            )
        table = batch.read(options, self._settings)
        self._settings.check("max_neighbours", k * table.n_rows, "k × the number of samples")
        found = self._answer(
            model, table, options.id, lambda block: neighbourhoods(model.calibration(), block, k)
        )
        warnings = list(table.warnings)
        return {"model": name, "version": version, "results": found, "warnings": warnings}

    def evaluate(self, batch: Batch, options: EvaluateOptions) -> Evaluation:
        stored = self._store.open(options.model, options.version)
        known = stored.model.training.schema.targets
        references = read_references(batch.read(options, self._settings), options, known)
        table, target, y = references.table, references.targets[0], references.values[:, 0]
        self._settings.check("max_classes", len(target.classes), "The number of classes")
        found = self._predict(stored.model, table, options.id, options.confidence, False)
        with np.errstate(all="ignore"):
            return evaluation.evaluate(
                stored.identity.name, stored.identity.version, target, y, found
            )

    def _predict(
        self, model: Model, table: Table, id_column: str | None, confidence: float, explain: bool
    ) -> list[Prediction]:
        if explain:
            count = (
                model.calibration().k * len(model.calibration().predictor.pipelines) * table.n_rows
            )
            self._settings.check("max_neighbours", count, "k × the number of samples to explain")
        if classes := model.summary.classes:
            self._settings.check_unpacked(64 * len(classes) * table.n_rows, "the probabilities")
        found = self._answer(
            model,
            table,
            id_column,
            lambda block: answers.predict(model, block, Question(confidence, explain=explain)),
        )
        self._warm.add(model)
        return found

    def _answer(
        self,
        model: Model,
        table: Table,
        id_column: str | None,
        answer: Callable[[schema.Queries], list[Answer]],
    ) -> list[Answer]:
        if table.n_rows > 1:
            # Short spectra may be interpolated onto a much longer axis.
            size = 4 * table.n_rows * model.summary.n_features
            sent = sum(block.values.nbytes for block in table.spectra)
            self._settings.check_unpacked(size - sent, "the samples on the model's axis")
        queries = model.encode(table, id_column)
        blocks = list(model.blocks(table.n_rows))
        politely = self.courtesy.polite(model, answer)
        if len(blocks) == 1:
            return politely(queries)
        found: list[Answer] = []
        # A few blocks at a time, so that a huge batch does not hold up a smaller one.
        for start in range(0, len(blocks), step := 4 * self._n_threads):
            some = (queries[rows] for rows in blocks[start : start + step])
            for part in self._threads.map(politely, some):
                found += part
        return found

    @cached_property
    def _n_threads(self) -> int:
        return self._settings.cores or count_cores()

    @cached_property
    def _threads(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self._n_threads, "vicinal-batch")

    def close(self) -> None:
        if "_threads" in vars(self):
            self._threads.shutdown(wait=False, cancel_futures=True)


def predict(service: Service, request: Request[PredictOptions]) -> Predictions:
    return service.queries.predict(request.batch, request.options)


def neighbours(service: Service, request: Request[NeighbourOptions]) -> Neighbourhoods:
    return service.queries.neighbours(request.batch, request.options)


def evaluate(service: Service, request: Request[EvaluateOptions]) -> Evaluation:
    return service.queries.evaluate(request.batch, request.options)


def inspect(service: Service, request: Request[InspectOptions]) -> Inspection:
    return inspection.inspect(request.batch, request.options, service.settings)
