"""Keeping a request's answers, with their samples."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from ...core.data.cells import Cell, as_typed, find_name
from ...core.data.columns import decode_column, encode_column
from ...core.data.references import References
from ...core.data.schema import Schema
from ...core.data.table import Table
from ...store.results import samples
from ...store.results.records import Naming, Recording, Reference
from ..records.dating import times_in_column
from ..records.reference_values import as_history, values_in_file
from ..records.repeats import idempotency_digest
from .evaluations import Evaluation
from .options import RecordOptions
from .submission import Submission

_NOT_KEPT = ("neighbours", "spectrum", "columns")
_MOST_SCORED = 500
"""The most samples that are kept with an evaluation's statistics, for the dossier's plot."""
_VERDICT_OF_DECISION = {"identified": "ok", "ambiguous": "imprecise"}


def record(
    submission: Submission,
    options: RecordOptions,
    answers: Sequence[Any],
    evaluated: tuple[References, Evaluation] | None = None,
    scans: Sequence[Sequence[int]] | None = None,
) -> bool:
    """Put the answers on the disk if that was asked for, and tell whether it was.

    Each answer gains its number as `result`. If the answers are averages, `scans` holds the rows
    of the table that went into each, and their mean is kept as its sample.
    """
    service, version_id = submission.service, submission.stored.version_id
    if not options.records(service.settings):
        return False
    table, schema = submission.table, submission.model.training.schema
    id_column = schema.find_id_column(table, options.id)
    rows = scans or [[row] for row in range(table.n_rows)]
    if evaluated:
        references, dropped = (
            as_history(evaluated[0].targets, evaluated[0].values),
            evaluated[0].columns,
        )
    else:
        references, dropped = _references_in_file(table, schema, options, answers, rows), []
    kept = replace(table, columns=_columns(table, schema, [id_column, *dropped]))
    times = [options.measured or datetime.now(UTC)] * table.n_rows
    if options.measured_column:
        times = times_in_column(table, options.measured_column, options.measured_zone)
    marks = {"candidate": True} if service.store.status(version_id) == "candidate" else {}
    recording = Recording(
        version=version_id.version,
        fingerprint=version_id.fingerprint,
        instrument=options.instrument,
        measured=[times[own[0]] for own in rows],
        alarm_rate=options.alarm_rate,
        naming="column" if id_column else _naming(table, answers, rows),
        samples=_samples(kept, scans),
        answers=[_kept(answer) | marks for answer in answers],
        references=[_first_of_each_target(references[row] for row in own) for own in rows],
        check=options.check,
        evaluation=_scores(evaluated[1]) if evaluated else None,
        idempotency_digest=idempotency_digest(submission.request),
    )
    with service.recorder.writing(version_id) as writer:
        first = writer.record(recording)
    for number, answer in enumerate(answers, first):
        answer["result"] = number
    return True


def _naming(table: Table, answers: Sequence[Any], rows: Sequence[Sequence[int]]) -> Naming:
    if table.paths or table.names:
        return "file"
    # An average may be named by the column that holds its specimen.
    return "row" if answers[0]["id"] == str(table.row_numbers[rows[0][0]]) else "column"


def _references_in_file(
    table: Table,
    schema: Schema,
    options: RecordOptions,
    answers: Sequence[Any],
    rows: Sequence[Sequence[int]],
) -> list[list[Reference]]:
    """List each row's reference values, and flag the answers of those that cannot be read."""
    claims = getattr(options, "claimed_column", None)  # What a label claims is no reference.
    others = [*schema.find_columns(table), claims and find_name(claims, table.columns)]
    values, flags = values_in_file(table, schema.targets, others)
    for answer, own in zip(answers, rows, strict=True):
        if found := dict.fromkeys(flag for row in own for flag in flags.get(row, ())):
            answer["flags"] = [*answer["flags"], *found]
    return as_history(schema.targets, values)


def _first_of_each_target(histories: Iterable[list[Reference]]) -> list[Reference]:
    first: dict[str, Reference] = {}
    for history in histories:
        first |= {one["target"]: one for one in history if one["target"] not in first}
    return list(first.values())


def _samples(
    table: Table, scans: Sequence[Sequence[int]] | None
) -> Iterable[samples.RecordedSample]:
    if scans is None:
        return samples.split(table)
    single = list(samples.split(table))
    return (samples.mean([single[row] for row in own]) for own in scans)


def _kept(answer: Mapping[str, Any]) -> dict[str, Any]:
    kept = _without_drawings(answer)
    if "targets" in kept:
        kept["targets"] = {name: _without_drawings(one) for name, one in kept["targets"].items()}
    if "hits" in kept:
        kept["hits"] = list(map(_without_drawings, kept["hits"]))
        otherwise = "outlier" if kept["hits"] else "unusable"
        kept.setdefault("verdict", _VERDICT_OF_DECISION.get(kept["decision"], otherwise))
    return kept


def _without_drawings(answer: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in answer.items() if key not in _NOT_KEPT}


def _columns(table: Table, schema: Schema, dropped: list[str | None]) -> dict[str, list[Cell]]:
    """Return the cells as JSON would carry them, which means the same without their file."""
    roles = ["id", schema.id_column, *(target.name for target in schema.targets)]
    dropped = dropped + [find_name(name, table.columns) for name in roles if name]
    found = schema.find_columns(table)
    columns = {
        name: cells if table.typed else list(map(as_typed, cells))
        for name, cells in table.columns.items()
        if name not in dropped and name not in found
    }
    if schema.group_column and (group := find_name(schema.group_column, table.columns)):
        columns.pop(group, None)
        columns[schema.group_column] = table.columns[group]
    for feature, name, levels in zip(schema.layout.columns, found, schema.levels, strict=True):
        columns[feature.name] = table.columns[name]
        if feature.is_continuous:
            columns[feature.name] = decode_column(
                feature, encode_column(table, name, feature, levels)
            )
    return columns


def _scores(evaluation: Evaluation) -> dict[str, Any]:
    return {
        name: dict(scores) | {"samples": scores.samples[:: -(-scores.n_samples // _MOST_SCORED)]}
        for name, scores in evaluation.targets.items()
        if scores.n_samples
    }
