"""Fitting a data set and measuring the model on its test samples."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from joblib.externals.loky import get_reusable_executor

from app.core.data.samples import Samples
from app.core.data.schema import Queries
from app.core.data.statistics import ClassValidation
from app.core.data.training_set import TrainingSet
from app.core.model import answers
from app.core.model.evaluation import evaluate
from app.core.model.fitting import Fit
from app.core.model.model import Model
from app.core.model.replies import Prediction
from app.core.numerics.arrays import Floats
from app.core.training.plan import Plan
from app.jobs.parallel import ParallelRunner
from tests.support.datasets import DataSet
from tests.support.faults import faulty

from .report import peak_memory


@dataclass
class Cost:
    seconds: float = 0.0
    megabytes: float = 0.0


@dataclass(frozen=True)
class Run:
    cost: Cost
    error: float
    reported_error: float
    """From the fit's own validation."""
    coverage: float | None
    outliers: float
    """The share of the test samples that are not ok."""
    caught: dict[str, float]
    """The same with each fault."""
    warnings: list[str]


@contextmanager
def measured() -> Iterator[Cost]:
    """Wall time and peak memory, with worker processes started afresh."""
    get_reusable_executor().shutdown()
    cost, start = Cost(), time.perf_counter()
    with peak_memory() as peak:
        yield cost
        cost.seconds = time.perf_counter() - start
    cost.megabytes = peak.megabytes


def error_of(samples: Samples, predicted: Floats, y: Floats) -> float:
    """The error rate, or the RMSE."""
    if samples.n_classes:
        return float(np.mean(predicted != y))
    return float(np.sqrt(np.mean((predicted - y) ** 2)))


def timed_fit(training: TrainingSet, plan: Plan) -> tuple[Model, Cost]:
    with measured() as cost:
        model = Fit(training, [plan]).run(ParallelRunner())
    return model, cost


def run(data: DataSet, plan: Plan) -> Run:
    model, cost = timed_fit(data.training, plan)
    (queries, y), summary = data.test, model.summary
    predictions = _predict(model, queries.values)
    faults = faulty(queries.values) if data.has_spectra else {}
    if isinstance(validation := summary.validation, ClassValidation):
        reported = 1 - (validation.accuracy or 0)
    else:
        reported = (validation and validation.rmse) or np.nan
    return Run(
        cost,
        error_of(
            model.training.samples, model.calibration().predictor.predict(queries.values)[1], y
        ),
        reported,
        evaluate(data.name, 1, model.training.schema.target, y, predictions).coverage,
        _share_not_ok(predictions),
        {name: _share_not_ok(_predict(model, spectra)) for name, spectra in faults.items()},
        [warning.code for warning in summary.warnings],
    )


def _predict(model: Model, values: Floats) -> list[Prediction]:
    queries = Queries(values, [""] * len(values), [[] for _ in values])
    blocks = model.blocks(len(values))
    return [
        one
        for rows in blocks
        for one in answers.predict(model, queries[rows], answers.Question(0.95))
    ]


def _share_not_ok(predictions: list[Prediction]) -> float:
    return float(np.mean([one["verdict"] != "ok" for one in predictions]))
