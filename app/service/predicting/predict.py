"""Predicting each sample, with an interval and a verdict."""

from dataclasses import replace

from typing_extensions import TypedDict

from ...core.data.target import Specification
from ...core.model.answering.answers import Question
from .. import Service
from ..options import FormatOptions
from ..replies import File
from ..request import Request
from ..sheets import answers_as_file
from .answers import predictions
from .as_read import add_samples_as_read
from .averages import averaged_predictions
from .conformity import add_conformity, specifications
from .notes import add_notes, kept_columns
from .options import IntervalOptions, KeepOptions
from .recording import record
from .shapes import Prediction
from .submission import Answered, Submission

_AUDITED = "id", "value", "interval", "verdict", "n_replicates", "conformity", "notes"


class PredictOptions(FormatOptions, KeepOptions, IntervalOptions):
    specification: Specification | dict[str, Specification] | None = None
    """[low, high], either of which may be null; by target, if there are several. Each answer then
    has a `conformity`. Default: the model's own."""
    explain: bool = False
    """Add the neighbours, their weights, and what makes up each distance."""
    diagnostics: bool = False
    """Add each check behind the verdict, with its limit."""
    spectra: bool = False
    """Add each sample as the model saw it: its `spectrum`, on the reply's `axis`, and `columns`."""


class _Axis(TypedDict, total=False):
    axis: list[float]
    """It is given with the option `spectra`, by a model that takes spectra."""


class Predictions(Answered, _Axis):
    predictions: list[Prediction]
    recorded: bool


def predict(service: Service, request: Request[PredictOptions]) -> Predictions | File:
    options = request.options
    question = Question(
        options.confidence,
        options.alarm_rate,
        options.explain,
        options.diagnostics,
        options.spectra,
    )
    submission = Submission.read(service, request)
    limits = specifications(submission.model.training.schema, options.specification)
    kept = kept_columns(submission.table, options.keep)
    submission, found, scans = predict_samples(submission, question, options.average)
    if limits:
        add_conformity(found, limits)
    if kept:
        add_notes(found, submission.table, kept, scans)
    audit_predictions(submission, "predict", found)
    recorded = record(submission, options, found, scans=scans)
    if service.metrics:
        service.metrics.count_predictions(options.model, [one["verdict"] for one in found])
    heading, axis = submission.heading(scans), _Axis()
    layout = submission.model.training.schema.layout
    if options.spectra and layout.n_channels:
        axis["axis"] = layout.axis.positions.tolist()
    reply: Predictions = {**heading, **axis, "predictions": found, "recorded": recorded}
    return reply if options.format == "json" else answers_as_file(options, reply)


def predict_samples(
    submission: Submission, question: Question, average: bool | str
) -> tuple[Submission, list[Prediction], list[list[int]] | None]:
    """Predict the samples within the limits. Averages come with the rows that went into each."""
    model, limits, n_rows = submission.model, submission.service.settings, submission.table.n_rows
    if question.explain:
        count = n_rows * sum(one.k * len(one.predictor.pipelines) for one in model.calibrations)
        limits.check("max_neighbours", count, "k × the number of samples to explain")
    if n_classes := model.n_classes:
        # Where there are many classes, only those with a vote are listed.
        limits.check_unpacked(64 * min(n_classes, limits.max_classes) * n_rows, "the probabilities")
    if average is False:
        submission, found = submission.answer(lambda block: predictions(model, block, question))
        if question.spectra:
            add_samples_as_read(found, submission, range(len(found)))
        return submission, found, None
    submission, found, scans = averaged_predictions(submission, question, average)
    # Averages are no longer the pixels of an image.
    return replace(submission, table=replace(submission.table, shape=None)), found, scans


def audit_predictions(submission: Submission, event: str, found: list[Prediction]) -> None:
    submission.audit(event, lambda: {"predictions": list(map(_audited, found))})


def _audited(prediction: Prediction) -> dict[str, object]:
    entry = {key: value for key, value in prediction.items() if key in _AUDITED}
    if len(prediction["targets"]) > 1:
        entry["targets"] = {
            name: {key: value for key, value in answer.items() if key in _AUDITED}
            for name, answer in prediction["targets"].items()
        }
    return entry
