"""Scoring a model on samples whose reference values are known."""

from dataclasses import replace

import numpy as np

from ...core.data.groups import stated_groups
from ...core.data.references import LabelOptions, References, read_references
from ...core.errors import InputError, quote_some
from ...core.frozen import Notice
from ...core.model.answering.answers import Question
from ...core.model.answering.averaging import AveragedScans, share_references
from ...core.model.answering.evaluation import (
    AnswersToScore,
    Averaging,
    first_scored,
    score_targets,
)
from ...core.model.reports.scores import ClassScores
from .. import Service
from ..replies import naming
from ..request import Request
from .averages import find_specimens, left_out, specimen_column
from .evaluations import ClassEvaluation, Evaluation, RegressionEvaluation
from .options import IntervalOptions
from .predict import audit_predictions, predict_samples
from .recording import record
from .submission import Submission


class EvaluateOptions(LabelOptions, IntervalOptions):
    group: str | None = None
    """The column that marks replicates, for `repeatability`. Default: the model's, else the id."""


def evaluate(service: Service, request: Request[EvaluateOptions]) -> Evaluation:
    options, submission = request.options, Submission.read(service, request)
    model, schema = submission.model, submission.model.training.schema
    # A specimen's reference value may stand beside only one of its scans.
    averages = options.average is not False
    references = read_references(submission.table, options, schema.targets, every_row=averages)
    question = Question(options.confidence, options.alarm_rate)
    submission, parts = replace(submission, table=references.table).answer(
        lambda block: [AnswersToScore.of(model, block, question)]
    )
    table, answers = submission.table, AnswersToScore.join(parts)
    kept = references.table.row_numbers.searchsorted(table.row_numbers)
    references = replace(references, table=table, values=references.values[kept])
    groups = stated_groups(table, schema.find_group_column(table, options.group), answers.ids)
    averaging, left = None, list[Notice]()
    if averages:
        references, averaging, left = _averaged(references, answers, question, options.average)
    targets, warnings = score_targets(model, references, answers, groups, averaging)
    name, first = first_scored(targets)
    evaluation = (ClassEvaluation if isinstance(first, ClassScores) else RegressionEvaluation)(
        **naming(submission.stored.version_id),
        **dict(first),
        target=name,
        targets=targets,
        warnings=[*table.warnings, *left, *warnings],
        skipped=list(table.skipped),
    )
    recorded = False
    if service.audit.enabled or options.records(service.settings):
        # The audit log and the record keep whole answers, of which scoring needs only a part.
        _, found, scans = predict_samples(submission, question, options.average)
        audit_predictions(submission, "evaluate", found)
        recorded = record(submission, options, found, (references, evaluation), scans)
    return evaluation.model_copy(update={"recorded": recorded})


def _averaged(
    references: References, answers: AnswersToScore, question: Question, option: bool | str
) -> tuple[References, Averaging, list[Notice]]:
    """Gather the scans by specimen, and warn of the scans and specimens that are left out."""
    table = references.table
    specimens, names = find_specimens(table, specimen_column(table, option), answers.ids)
    references = share_references(references, specimens, names)
    replicates = AveragedScans.of(specimens, answers.estimates)
    warnings = [flag for _, flag in left_out(table, answers.ids, replicates)]
    lacking = np.isnan(references.values[replicates.worst]).all(axis=1)
    if lacking.all():
        raise InputError("No sample has a reference value. Fill them in.")
    if lacking.any():
        listed = quote_some(names[one] for one in np.flatnonzero(lacking))
        detail = f"No scan of {listed} has a reference value. Those samples were left out."
        warnings.append(Notice(code="missing_target", detail=detail))
    return references, Averaging(replicates, names, question), warnings
