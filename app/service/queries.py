"""Asking a model about samples."""

from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from ..core.data.references import read_references
from ..core.errors import InputError
from ..core.model import answers
from ..core.model.answers import Question
from ..core.model.evaluation import Evaluation, evaluate_targets, find_groups
from ..core.model.replies import Prediction
from . import Service
from .inquiry import Inquiry
from .options import EvaluateOptions, NeighbourOptions, PredictOptions
from .recording import record
from .replies import File, Neighbourhoods, Predictions
from .request import Request
from .sheets import answers_as_file

_SECONDS_A_NEIGHBOUR = 2e-5
_SECONDS_TO_EXPLAIN = 0.005
_VERDICT = itemgetter("verdict")


class _Nearest(NamedTuple):
    target: str
    k: int


async def predict(service: Service, request: Request[PredictOptions]) -> Predictions | File:
    options, inquiry = request.options, await Inquiry.of(service, request)
    question = Question(
        options.confidence, options.alarm_rate, options.explain, options.diagnostics
    )
    found = await predictions(inquiry, question, "predict")
    recorded = await record(inquiry, options, found)
    if service.metrics:
        service.metrics.count_predictions(options.model, list(map(_VERDICT, found)))
    if options.format != "json":
        await service.scheduler.leave_loop()
        return answers_as_file(options.format, inquiry.stored.identity, found)
    return {**inquiry.heading(), "predictions": found, "recorded": recorded}


async def evaluate(service: Service, request: Request[EvaluateOptions]) -> Evaluation:
    await service.scheduler.leave_loop()
    options, inquiry = request.options, await Inquiry.of(service, request)
    schema = inquiry.model.training.schema
    references = read_references(inquiry.table, options, schema.targets)
    # A large library's classes are tabulated only as far as the samples name them.
    n_classes = max(
        len(set(y.tolist())) if known.has_many_classes else len(target.classes)
        for known, target, y in zip(
            schema.targets, references.targets, references.values.T, strict=True
        )
    )
    service.settings.check("max_classes", n_classes, "The number of classes")
    inquiry.table = references.table
    found = await predictions(inquiry, Question(options.confidence, options.alarm_rate), "evaluate")
    kept = references.table.row_numbers.searchsorted(inquiry.table.row_numbers)
    references = replace(references, table=inquiry.table, values=references.values[kept])
    identity, groups = inquiry.stored.identity, find_groups(inquiry.table, schema, options.group)
    scores = evaluate_targets(
        references,
        found,
        groups,
        model=identity.name,
        version=identity.version,
        fingerprint=identity.fingerprint,
    )
    recorded = await record(inquiry, options, found, (references, scores))
    return scores.model_copy(update={"recorded": recorded})


async def predictions(inquiry: Inquiry, question: Question, event: str) -> list[Prediction]:
    model, limits, n_rows = inquiry.model, inquiry.service.settings, inquiry.table.n_rows
    if question.explain:
        count = n_rows * sum(one.k * len(one.predictor.pipelines) for one in model.calibrations)
        limits.check("max_neighbours", count, "k × the number of samples to explain")
    if n_classes := model.n_classes:
        # Of many classes, only those with a vote are listed.
        limits.check_unpacked(64 * min(n_classes, limits.max_classes) * n_rows, "the probabilities")
    seconds = _SECONDS_TO_EXPLAIN * question.explain
    found = await inquiry.answer(
        lambda queries: answers.predict(model, queries, question), question, seconds
    )
    await inquiry.audit(event, lambda: {"predictions": list(map(_audited, found))})
    return found


def _audited(prediction: Prediction) -> dict[str, object]:
    kept = "id", "value", "interval", "verdict"
    entry = {key: value for key, value in prediction.items() if key in kept}
    if len(prediction["targets"]) > 1:
        entry["targets"] = {
            name: {key: value for key, value in answer.items() if key in kept}
            for name, answer in prediction["targets"].items()
        }
    return entry


async def neighbours(service: Service, request: Request[NeighbourOptions]) -> Neighbourhoods:
    inquiry = await Inquiry.of(service, request)
    calibration = inquiry.model.calibration(request.options.target)
    k, n_known = request.options.k or calibration.k, len(calibration.rows)
    if k > n_known:
        raise InputError(f"k is {k}, but the model has only {n_known} samples. Lower it.")
    service.settings.check("max_neighbours", k * inquiry.table.n_rows, "k × the number of samples")
    work = partial(answers.neighbourhoods, calibration, k=k)
    question = _Nearest(calibration.target.name, k)
    found = await inquiry.answer(work, question, _SECONDS_A_NEIGHBOUR * k)
    await inquiry.audit(
        "neighbours",
        lambda: {
            "results": [
                {"id": one["id"], "neighbours": [near["id"] for near in one["neighbours"]]}
                for one in found
            ]
        },
    )
    return {**inquiry.heading(), "results": found}
