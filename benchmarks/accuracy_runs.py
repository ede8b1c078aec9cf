"""Fitting a data set and measuring the model on its test samples."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from joblib.externals.loky import get_reusable_executor

from app.core.data.samples import Samples
from app.core.data.statistics import ClassValidation
from app.core.data.training_set import TrainingSet
from app.core.model.fitting import Fit
from app.core.model.model import Model
from app.core.numerics.arrays import Floats
from app.core.training.plan import Plan
from app.jobs.parallel import ParallelRunner
from tests.support.datasets import DataSet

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
    )
