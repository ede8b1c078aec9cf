"""Checking added samples against the version before, which has not seen them."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from ..data.cells import as_text
from ..data.editing import as_table
from ..data.references import LabelOptions, References, read_references
from ..data.statistics import score
from ..data.training_set import TrainingSet
from ..errors import quote, quote_some
from ..frozen import Notice
from .answers import Question, predict
from .calibration import Calibration
from .evaluation import ClassScores, score_targets
from .model import Model
from .replies import Prediction
from .summary import Added, AddedAmounts, AddedClasses

_MOST_LISTED = 1000
_MOST_NAMED = 10
_FAR_OUTSIDE = 3
"""Half-widths of the interval."""
_MUCH_WORSE = 2


class CheckedAddition(NamedTuple):
    added: Added
    warnings: list[Notice]

    def validated(self, calibrations: list[Calibration], first_new: int) -> "CheckedAddition":
        """With the error of the added samples while the new version's fits held them out."""
        added, warnings = self.added, list(self.warnings)
        for one in calibrations:
            rows, values = one.held.rows[~np.isnan(one.held.values)], one.held.values
            values, y, new = (
                values[~np.isnan(values)],
                one.samples.y[rows],
                one.rows[rows] >= first_new,
            )
            if new.all() or not new.any():
                continue
            if one.target.name == added.target:
                added = added.model_copy(
                    update={"held_out": score(one.target, y[new], values[new])}
                )
            task = one.samples.task
            own, rest = task.error(y[new], values[new]), task.error(y[~new], values[~new])
            apart = 2 * len(added.outliers) > added.n_samples
            if new.sum() > 1 and (apart or (new.sum() > 2 and own > _MUCH_WORSE * rest > 0)):
                detail = (
                    f"The {new.sum()} added samples form a group of their own. Held out, their "
                    f"{task.measure} for {quote(one.target.name)} is {own:.3g}, against {rest:.3g} "
                    "for the others; `validation` mixes the two. Go by theirs for samples like "
                    "them, and add more of those. If they are from another instrument, add it."
                )
                warnings.append(Notice(code="separate_group", detail=detail))
        return CheckedAddition(added, warnings)


def check_addition(earlier: Model, training: TrainingSet) -> CheckedAddition:
    """`training` is the earlier version's, with the new samples at its end."""
    table = as_table(training, np.arange(len(earlier.training), len(training)))
    references = read_references(table, LabelOptions(), earlier.training.schema.targets)
    queries = earlier.encode(references.table, None)
    if resampled := [one for one in training.warnings if one.code == "resampled"]:
        queries = replace(queries, flags=[[*own, *resampled] for own in queries.flags])
    predictions = [
        one
        for rows in earlier.blocks(len(queries.ids))
        for one in predict(earlier, queries[rows], Question())
    ]
    targets = {
        name: scores.model_copy(update={"samples": scores.samples[:_MOST_LISTED]})
        for name, scores in score_targets(references, predictions).items()
    }
    name, first = max(targets.items(), key=lambda item: item[1].n_samples > 0)
    outliers = [one for one in predictions if one["verdict"] != "ok"]
    added = (AddedClasses if isinstance(first, ClassScores) else AddedAmounts)(
        **dict(first) | {"n_samples": len(predictions)},
        outliers=[one["id"] for one in outliers],
        target=name,
        targets=targets,
    )
    warnings = [*_unlike_training(outliers), *_new_classes(earlier, references, queries.ids)]
    return CheckedAddition(added, [*warnings, *_unexpected(references, predictions)])


def _unlike_training(outliers: list[Prediction]) -> Iterator[Notice]:
    if not outliers:
        return
    first, names = outliers[0], quote_some((one["id"] for one in outliers), _MOST_NAMED)
    minor = ("approximate_interval", "no_interval", "wide_interval", "resampled")
    reasons = " ".join(flag.detail for flag in first["flags"] if flag.code not in minor)
    detail = (
        f"The added samples {names} are unlike those that the model had. Retire them if they are "
        f"faulty, mistyped or in another unit. Of {quote(first['id'])}: {reasons}"
    )
    yield Notice(code="unlike_training", detail=detail)


def _new_classes(earlier: Model, references: References, ids: list[str]) -> Iterator[Notice]:
    targets = earlier.training.schema.targets, references.targets
    for before, after, codes in zip(*targets, references.values.T, strict=True):
        known, new = list(map(as_text, before.classes)), after.classes[len(before.classes) :]
        cases = []
        for code, label in enumerate(new[:_MOST_NAMED], len(known)):
            names = quote_some((ids[row] for row in np.flatnonzero(codes == code)), _MOST_NAMED)
            alike = "".join(
                f", like {quote(one)}" for one in get_close_matches(as_text(label), known, 1)
            )
            cases.append(f"{quote(label)}{alike}, for {names}")
        if cases:
            detail = (
                f"{quote(after.name)} has a class that it had not: {'; '.join(cases)}"
                f"{'; and more' * (len(new) > _MOST_NAMED)}. If it is misspelt, retire those "
                "samples and add them again."
            )
            yield Notice(code="new_class", detail=detail)


def _unexpected(references: References, predictions: list[Prediction]) -> Iterator[Notice]:
    """Ordinary samples whose reference value lies far outside their interval."""
    for target, values in zip(references.targets, references.values.T.tolist(), strict=True):
        names = []
        for prediction, y in zip(predictions, values, strict=True):
            answer = prediction["targets"][target.name]
            if answer["verdict"] == "ok" and answer["interval"]:
                low, high = answer["interval"]
                if abs(2 * y - low - high) > _FAR_OUTSIDE * (high - low) + 1e-9 * abs(y):
                    names.append(prediction["id"])
        if names:
            detail = (
                f"The {quote(target.name)} of {quote_some(names, _MOST_NAMED)} lies far outside "
                "the interval that the model gave. Check the reference values and their unit."
            )
            yield Notice(code="unexpected_reference", detail=detail)
