"""A calibration's answers as arrays, and what identification adds to those about classes."""

from collections.abc import Sequence
from dataclasses import replace
from operator import add

import numpy as np

from ..data.target import Target
from ..diagnostics.reliability import Assessment
from ..errors import quote, quote_some
from ..frozen import Notice, read_only
from ..identification.finding import Finding
from ..identification.identifier import Identifier
from ..numerics.arrays import Floats
from ..training.predictor import Answers

_CONTRADICTED = 2.0
"""The novelty of a value that identification rules out."""


@read_only
class Estimates:
    values: Floats
    """Amounts, not yet within the target's bounds, or indices of classes; NaN where unusable."""
    assessment: Assessment
    answers: Answers
    """How the predictor came to them."""
    findings: Sequence[Finding] = ()
    """Of the identifier, if there is one."""


def with_best_hits(estimates: Estimates, findings: list[Finding], y: Floats) -> Estimates:
    """The best hit as the value. The substances that fit share the probability."""
    values, outputs = np.full(len(findings), np.nan), np.zeros(estimates.answers.outputs.shape)
    for row, finding in enumerate(findings):
        if len(classes := y[finding.rows[: finding.n_fitting or 1]].astype(int)):
            values[row], outputs[row, classes] = classes[0], 1 / len(classes)
    tied = np.zeros(len(values), bool)
    answers = replace(estimates.answers, outputs=outputs, values=values, tied=tied)
    return replace(estimates, values=values, answers=answers)


def with_identities(
    estimates: Estimates, findings: list[Finding], identifier: Identifier, target: Target
) -> Estimates:
    """An unknown substance is an outlier, and so is a value that the sample does not fit.

    In a library no other check counts: their limits come from samples that were held out, and
    there those are strangers.
    """
    assessment, y = estimates.assessment, identifier.samples.y
    in_library = identifier.is_library
    ratios, flags = np.array([one.novelty for one in findings]), list[tuple[int, Notice]]()
    for row, (finding, value) in enumerate(zip(findings, estimates.values.tolist(), strict=True)):
        fitting = y[finding.rows[: finding.n_fitting]].tolist()
        if np.isnan(value):
            continue
        if in_library or not fitting:
            flags += [(row, notice) for notice in doubts_of(finding, y, target)]
        if fitting and value not in fitting:
            detail = (
                f"The recipe answers {quote(target.label(value))}, but the spectrum fits only "
                f'{quote_some(map(target.label, fitting), 5)}. Use /identify, or the recipe "auto".'
            )
            flags.append((row, Notice(code="other_identity", detail=detail)))
            ratios[row] = _CONTRADICTED
    limits = {"identity": 1.0}
    checks: list[tuple[float, ...]] = [(ratio,) for ratio in ratios.tolist()]
    if in_library:
        flags += [(row, notice) for row, notice in assessment.flags if ratios[row] > 1]
    else:
        limits, flags = assessment.limits | limits, assessment.flags + flags
        checks = list(map(add, assessment.checks, checks))
        ratios = np.fmax(ratios, assessment.novelty)
    assessment = Assessment(assessment.half_widths, ratios.tolist(), checks, limits, flags)
    return replace(estimates, assessment=assessment, findings=findings)


def doubts_of(finding: Finding, y: Floats, target: Target) -> list[Notice]:
    """Why it is not identified, with the figures."""
    if not len(finding.rows):
        return [Notice(code="unusable", detail="The spectrum is blank or flat. Measure it again.")]
    if finding.n_fitting == 1:
        return []
    names = quote_some(map(target.label, y[finding.rows[: finding.n_fitting or 1]].tolist()), 5)
    if finding.n_fitting:
        return [Notice(code="ambiguous", detail=f"It fits each of {names}. {finding.figures}.")]
    detail = f"It is none of the known substances; the nearest is {names}. {finding.figures}."
    return [Notice(code="unknown", detail=detail)]
