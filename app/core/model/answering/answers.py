"""Asking a model about samples."""

from typing import NamedTuple

import numpy as np

from ...data.schema import Queries
from ...numerics.arrays import Flags
from ..model import Model
from .estimates import Estimates


class Question(NamedTuple):
    """What is asked about each sample."""

    confidence: float = 0.95
    alarm_rate: float = 0.01
    explain: bool = False
    diagnostics: bool = False
    spectra: bool = False


def estimate(model: Model, queries: Queries, question: Question) -> list[Estimates]:
    """Answer any number of queries, with one `Estimates` for each of the model's calibrations."""
    values, resampled = queries.values, _resampled(queries)
    blocks = [
        (values[rows], None if resampled is None else resampled[rows])
        for rows in model.blocks(len(values))
    ]
    confidence, alarm_rate = (
        question.confidence,
        question.alarm_rate / model.independent_targets,
    )
    found = []
    for one in model.calibrations:
        bias = model.biases.get(one.target.name)
        parts = [one.estimate(part, confidence, alarm_rate, marks, bias) for part, marks in blocks]
        found.append(Estimates.join(parts))
    return found


def _resampled(queries: Queries) -> Flags | None:
    """Mark the spectra that were interpolated onto the model's axis, if there are any."""
    if not any(queries.flags):
        return None
    resampled = [any(flag.code == "resampled" for flag in own) for own in queries.flags]
    return np.array(resampled) if any(resampled) else None
