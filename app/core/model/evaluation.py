"""Scoring a model on samples whose reference values are known, with ISO 12099's statistics."""

from typing import Any, TypeAlias

import numpy as np
from typing_extensions import TypedDict

from ..data.cells import as_text, find_name, is_missing
from ..data.columns import Label
from ..data.references import References
from ..data.schema import Schema
from ..data.spectra import conversion_warnings
from ..data.statistics import (
    ClassStatistics,
    RegressionStatistics,
    bias_is_significant,
    defined,
    fit_line,
    group_means,
    repeatability,
    score,
)
from ..data.table import Skipped, Table
from ..data.target import Target
from ..errors import quote
from ..frozen import Frozen, Notice
from ..numerics.arrays import Floats, Integers
from .identity_scores import IdentificationScores, score_identities
from .replies import Prediction, Verdict


class ScoredSample(TypedDict):
    id: str
    reference: Label
    value: Label | None
    verdict: Verdict


class _Scores(Frozen):
    n_samples: int
    """Those with a reference value for this target."""
    n_outliers: int
    """They are scored like the rest."""
    n_unusable: int
    """They are left out."""
    unit: str | None = None
    sep: float | None = None
    """The standard deviation of the errors: the error with the bias taken out."""
    slope: float | None = None
    """Of the reference values regressed on the predictions, as in ISO 12099."""
    intercept: float | None = None
    """Of the same line."""
    rpd: float | None = None
    """The standard deviation of the reference values, over `sep`."""
    bias_significant: bool | None = None
    """Whether the bias differs from 0, by a two-sided t test at 95%."""
    slope_significant: bool | None = None
    """Whether the slope differs from 1, by the same test."""
    repeatability: float | None = None
    """The pooled standard deviation of the predictions within each `group`."""
    coverage: float | None = None
    """The share of reference values that lie in their interval."""
    samples: list[ScoredSample]


class RegressionScores(RegressionStatistics, _Scores):
    pass


class ClassScores(ClassStatistics, _Scores):
    identification: IdentificationScores | None = None
    """How /identify decides these samples; null for a model with no spectrum."""


Scores: TypeAlias = RegressionScores | ClassScores


class _Evaluation(Frozen):
    model: str
    version: int
    fingerprint: str
    target: str
    """Which target the statistics beside it describe: the first that has reference values."""
    targets: dict[str, Scores]
    warnings: list[Notice]
    skipped: list[Skipped]
    recorded: bool = False


class RegressionEvaluation(RegressionScores, _Evaluation):
    pass


class ClassEvaluation(ClassScores, _Evaluation):
    pass


Evaluation: TypeAlias = RegressionEvaluation | ClassEvaluation


def find_groups(table: Table, schema: Schema, option: str | None) -> Integers | None:
    """A number for each row's specimen: by `option`, else by the model's own group column."""
    if option is not None:
        column: str | None = table.require(option, "group")
    else:
        column = find_name(schema.group_column, table.columns) if schema.group_column else None
    if column is None:
        return None
    numbers: dict[str | int, int] = {}
    cells = enumerate(table.columns[column])
    keys = (row if is_missing(cell) else as_text(cell) for row, cell in cells)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def evaluate_targets(
    references: References,
    predictions: list[Prediction],
    groups: Integers | None = None,
    *,
    model: str,
    version: int,
    fingerprint: str,
) -> Evaluation:
    """`predictions` and `groups` are those of the rows of `references.table`."""
    flags = ((one["id"], flag) for one in predictions for flag in one["flags"])
    warnings = [*references.table.warnings, *conversion_warnings(flags)]
    targets = score_targets(references, predictions, groups, warnings)
    name, first = max(targets.items(), key=lambda item: item[1].n_samples > 0)
    kind = ClassEvaluation if isinstance(first, ClassScores) else RegressionEvaluation
    return kind(
        model=model,
        version=version,
        fingerprint=fingerprint,
        target=name,
        targets=targets,
        warnings=warnings,
        skipped=list(references.table.skipped),
        **dict(first),
    )


def score_targets(
    references: References,
    predictions: list[Prediction],
    groups: Integers | None = None,
    warnings: list[Notice] | None = None,
) -> dict[str, Scores]:
    """Each target on the samples that have it. Doubts about the tests join `warnings`."""
    groups = np.arange(len(predictions)) if groups is None else groups
    doubts = [] if warnings is None else warnings
    with np.errstate(all="ignore"):
        return {
            target.name: _score(target, y, predictions, groups, doubts)
            for target, y in zip(references.targets, references.values.T, strict=True)
        }


def _score(
    target: Target, y: Floats, predictions: list[Prediction], groups: Integers, doubts: list[Notice]
) -> Scores:
    rows = np.flatnonzero(~np.isnan(y))
    y, answers = y[rows], [predictions[row]["targets"][target.name] for row in rows]
    codes = {as_text(label): code for code, label in enumerate(target.classes)}
    values = [one["value"] for one in answers]
    predicted = np.array([codes.get(as_text(v)) for v in values] if codes else values, float)
    verdicts = [one["verdict"] for one in answers]
    fields = dict(score(target, y, predicted)) | {
        "n_samples": len(rows),
        "n_outliers": verdicts.count("outlier"),
        "n_unusable": verdicts.count("unusable"),
        "unit": target.unit,
        "samples": [
            ScoredSample(
                id=predictions[row]["id"], reference=target.label(truth), value=value, verdict=word
            )
            for row, truth, value, word in zip(rows, y.tolist(), values, verdicts, strict=True)
        ],
    }
    if codes:
        return ClassScores(**fields, identification=score_identities(target, y, answers))
    covered = [
        interval[0] <= truth <= interval[1]
        for one, truth in zip(answers, y.tolist(), strict=True)
        if (interval := one["interval"])
    ]
    answered = ~np.isnan(predicted)
    y, predicted = y[answered], predicted[answered]
    groups = np.unique(groups[rows[answered]], return_inverse=True)[1]
    fields |= _tests(y, predicted) | {"coverage": float(np.mean(covered)) if covered else None}
    if len(y) and (spread := repeatability(predicted, groups)) is not None:
        fields["repeatability"] = spread
        of_specimens = _tests(group_means(y, groups), group_means(predicted, groups))
        doubts += [
            _replicates_notice(target, test)
            for test in ("bias", "slope")
            if fields[f"{test}_significant"] and not of_specimens[f"{test}_significant"]
        ]
    return RegressionScores(**fields)


def _tests(y: Floats, predicted: Floats) -> dict[str, Any]:
    sep = defined(float(np.std(predicted - y, ddof=1))) if len(y) > 1 else None
    return fit_line(y, predicted)._asdict() | {
        "sep": sep,
        "rpd": defined(np.std(y, ddof=1) / sep) if sep else None,
        "bias_significant": bias_is_significant(y, predicted),
    }


def _replicates_notice(target: Target, test: str) -> Notice:
    detail = (
        f"The {test} of {quote(target.name)} is significant only because replicates count as "
        "samples of their own; on the groups' means it is not. Check more specimens before "
        "correcting it."
    )
    return Notice(code="replicates_counted", detail=detail)


def evaluate(
    model: str, version: int, target: Target, y: Floats, predictions: list[Prediction]
) -> Evaluation:
    references = References(Table(len(y)), [target.name], (target,), y[:, None])
    return evaluate_targets(references, predictions, model=model, version=version, fingerprint="")
