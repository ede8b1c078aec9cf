"""Validating a calibration again after its samples changed, while its recipe stays.

A recipe that was chosen on the samples has seen them, so holding them out again would be
optimistic. They keep their earlier held-out predictions, and only the new ones are held out. The
same spares a large set the cost of validating everything for one more sample.
"""

from dataclasses import dataclass

import numpy as np

from ..data.cells import as_text
from ..data.folds import make_folds
from ..data.samples import Samples
from ..data.target import Target
from ..errors import InputError
from ..frozen import Notice
from ..numerics.arrays import Floats, Integers
from ..training.cost import fit_seconds, search_seconds, shared_seconds
from ..training.splits import Splits
from ..training.validation import HeldOut
from .calibration import Calibration

_CHEAP_SECONDS = 2.0
_SMALL_SHARE = 0.1
_MOST_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Update:
    earlier: Calibration
    kept: Integers
    """The rows of its samples that remain. They come first, and any new ones follow."""

    def _fit_seconds(self, samples: Samples) -> float:
        return fit_seconds([self.earlier.summary.recipe], *samples.values.shape)

    def carries_over(self, samples: Samples) -> bool:
        """Whether the samples that remain keep their held-out predictions."""
        summary = self.earlier.summary
        if summary.validation is None or not np.isin(self.earlier.held.rows, self.kept).any():
            return False
        if summary.chosen_by != "user":
            return True
        seconds = _MOST_FOLDS * self._fit_seconds(samples)
        seconds += search_seconds(len(samples), *samples.values.shape)
        return seconds > _CHEAP_SECONDS and len(samples) < (1 + _SMALL_SHARE) * len(self.kept)

    def _new_rows(self, samples: Samples) -> Integers:
        return np.arange(len(self.kept), len(samples))

    def splits(self, samples: Samples, seed: int) -> Splits:
        """Folds of the new samples' groups; none where the earlier version can stand for them."""
        each, groups = self._fit_seconds(samples), np.unique(samples.groups[len(self.kept) :])
        rows = np.flatnonzero(np.isin(samples.groups, groups))
        strangers = len(rows) == len(samples) - len(self.kept)
        folds: list[Integers] = []
        unreadable = len(rows) and not _same_coding(samples, self.earlier.samples)
        if (
            unreadable
            or not strangers
            or (len(groups) > 1 and each * _MOST_FOLDS < 5 * _CHEAP_SECONDS)
        ):
            parts = make_folds(samples.take(rows, share=False), _MOST_FOLDS, seed)
            folds = [rows[part] for part in parts if len(part) < len(samples)]
        summary = self.earlier.summary
        seconds = each * (1 + len(folds)) + shared_seconds([summary.recipe], *samples.values.shape)
        if summary.validation is None or summary.validation.scheme == "leave_one_out":
            return Splits("leave_one_out", samples.n_groups, folds, np.empty(0, int), seconds)
        return Splits("k_fold", summary.validation.folds, folds, np.empty(0, int), seconds)

    def held_out(
        self, samples: Samples, target: Target, folds: HeldOut | InputError | None
    ) -> HeldOut:
        """The earlier predictions, then those of the new samples."""
        before, new = self.earlier.held, self._new_rows(samples)
        remain = np.isin(before.rows, self.kept)
        rows: list[Integers] = [np.searchsorted(self.kept, before.rows[remain])]
        values = [self._recoded(before.values[remain], target)]
        if isinstance(folds, HeldOut):
            rows.append(folds.rows[folds.rows >= len(self.kept)])
            values.append(folds.values[folds.rows >= len(self.kept)])
        elif len(new) and _same_coding(samples, self.earlier.samples):
            rows.append(new)
            values.append(
                self._recoded(self.earlier.predictor.predict(samples.values[new])[1], target)
            )
        return HeldOut.of_values(np.concatenate(rows), np.concatenate(values), samples.n_classes)

    def _recoded(self, values: Floats, target: Target) -> Floats:
        """Classes are numbered in order, so one that comes or goes moves the others."""
        if not target.classes:
            return values
        codes = {as_text(label): code for code, label in enumerate(target.classes)}
        moved = [codes.get(as_text(label), np.nan) for label in self.earlier.target.classes]
        return np.take([*moved, np.nan], np.nan_to_num(values, nan=-1).astype(int))

    def notice(self, carried_over: bool) -> Notice:
        estimate = (
            "The earlier samples keep their held-out predictions, and only new ones were held out."
            if carried_over
            else "That choice was not repeated in the folds, so the error may be optimistic."
        )
        if self.earlier.summary.chosen_by == "user":
            return Notice(
                code="validation_kept", detail=f"{estimate} `refit` validates them all again."
            )
        detail = (
            f"The recipe was kept as it was chosen on an earlier version. {estimate} "
            "`refit` chooses and validates again."
        )
        return Notice(code="recipe_chosen_earlier", detail=detail)


def _same_coding(samples: Samples, earlier: Samples) -> bool:
    return samples.layout.columns == earlier.layout.columns
