"""Comparing two versions by the predictions that each made while a sample was held out."""

from collections.abc import Iterator

import numpy as np

from ...data.groups import join_groups, places_in, stated_groups
from ...data.table import Table
from ...data.training_set import TrainingSet
from ...errors import quote
from ...frozen import Notice
from ...numerics.arrays import Integers
from ..calibration import Calibration
from ..model import Model
from .differences import shared_targets
from .evidence import Evidence
from .paired import Pairs, VersionPredictions


def from_validation(a: Model, b: Model, matching: Integers) -> Evidence:
    """Pair the held-out predictions of the samples that both have, by their `matching_rows`."""
    second = np.flatnonzero(matching >= 0)
    first = matching[second]
    groups = a.training.groups[first]
    if len(groups):
        groups = join_groups(groups, b.training.groups[second])
    specimens = _stated_specimens(b.training)[second]
    targets, warnings = [], []
    for in_a, in_b in shared_targets(a, b):
        one, other = _held_out(a.calibrations[in_a], first), _held_out(b.calibrations[in_b], second)
        targets.append(Pairs(one, other, specimens, groups))
        rows = np.flatnonzero(one.is_scored & other.is_scored).tolist()
        if count := sum(one.target.label(one.y[r]) != other.target.label(other.y[r]) for r in rows):
            detail = (
                f"The versions disagree on the reference value of {quote(one.target.name)} in "
                f"{count} of these rows. Each is scored against its own, so check which is right."
            )
            warnings.append(Notice(code="references_differ", detail=detail))
        warnings += _other_scale(one, other)
    changed = len(second) != len(a.training) or len(second) != len(b.training)
    if changed and any(_are_carried_over(one) for one in targets):
        detail = (
            "The held-out predictions are the same in both versions, as a change of samples may "
            "carry them over, so they cannot show what it did. Send samples that neither has seen."
        )
        warnings.append(Notice(code="validation_kept", detail=detail))
    return Evidence(targets, warnings=warnings)


def _other_scale(a: VersionPredictions, b: VersionPredictions) -> Iterator[Notice]:
    """Warn if most reference values moved one way by more than their standard deviation."""
    known = ~np.isnan(a.y + b.y)
    if a.target.classes or not known.any():
        return
    old, new = a.y[known], b.y[known]
    if abs(np.median(new - old)) > min(old.std(), new.std()):
        detail = (
            f"The same samples' reference values of {quote(a.target.name)} have a median of "
            f"{np.median(new):.4g} in place of {np.median(old):.4g}, as if in another unit."
        )
        yield Notice(code="other_scale", detail=detail)


def _are_carried_over(pairs: Pairs) -> bool:
    scored = pairs.a.is_scored & pairs.b.is_scored
    return bool(scored.any()) and np.array_equal(pairs.a.values[scored], pairs.b.values[scored])


def _stated_specimens(training: TrainingSet) -> Integers:
    table = Table(len(training), training.notes())
    return stated_groups(table, training.schema.group_column, training.ids.tolist())


def _held_out(calibration: Calibration, training_rows: Integers) -> VersionPredictions:
    own = places_in(training_rows, calibration.rows)
    values = np.append(calibration.held.values, np.nan)[places_in(own, calibration.held.rows)]
    return VersionPredictions(
        calibration.target, np.append(calibration.samples.y, np.nan)[own], values
    )
