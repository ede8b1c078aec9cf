"""Finding faulty scans, by the checks that judge a model's queries.

Only a gross outlier counts as faulty, since a calibration needs its extreme samples most.
"""

from dataclasses import dataclass

import numpy as np

from ..data.folds import spread_rows
from ..data.samples import Samples
from ..diagnostics.as_measured import FEWEST_CHANNELS, AsMeasured, intensities
from ..diagnostics.checked_rows import CheckedRows, Predicted
from ..diagnostics.checks import Checks
from ..diagnostics.components import Components
from ..diagnostics.flags import BLANK_SPECTRUM
from ..diagnostics.limits import COLUMN, DISTANCE, PEAK, Q
from ..diagnostics.odd_samples import gross_limits
from ..errors import quote
from ..frozen import Notice
from ..methods.recipe import Recipe
from ..numerics.arrays import Flags, Floats, Integers, blocks, row_squares
from ..training.predictor import Predictor
from ..training.validation import HeldOut
from .scans import Scans

FEWEST_SPECIMENS = 10
"""It takes this many to show what is usual."""

_MOST_REFERENCE_ROWS = 500
_COMPONENTS = 20
_BLANK = 0.05
"""A spectrum with less than this share of the median intensity is blank."""
_EMPTY_FLAG = Notice(code="unusable", detail="Most of its values are missing. Fill them in.")


@dataclass(frozen=True, eq=False)
class Faults:
    """Each array has an entry for each row. The rows of a model count as sound."""

    unusable: Flags
    novelty: Floats
    """The highest ratio of a check to its limit for a gross outlier, or NaN if not judged."""
    flags: dict[int, Notice]
    """What is wrong with each faulty row."""

    @property
    def sound(self) -> Flags:
        return ~(self.unusable | (self.novelty > 1))


def find_faults(scans: Scans) -> Faults:
    samples, unusable = scans.samples, _unusable(scans.samples) & scans.is_new
    flag = BLANK_SPECTRUM if samples.layout.n_channels else _EMPTY_FLAG
    flags = dict.fromkeys(np.flatnonzero(unusable).tolist(), flag)
    novelty = np.full(len(samples), np.nan)
    reference = reference_rows(scans, ~unusable & (scans.originals == np.arange(len(samples))))
    if len(np.unique(samples.groups[reference])) < FEWEST_SPECIMENS:
        return Faults(unusable, novelty, flags)
    with np.errstate(all="ignore"):
        judge = _judge_without_suspects(scans, reference)
        rows = np.flatnonzero(scans.is_new & ~unusable)
        ratios = judge.ratios(scans.originals[rows])
        novelty[rows] = ratios.max(axis=1)
        faulty = novelty[rows] > 1
        flags |= judge.reasons(rows[faulty], ratios[faulty])
    return Faults(unusable, novelty, flags)


def reference_rows(scans: Scans, wanted: Flags) -> Integers:
    """Pick some hundreds of the `wanted` rows. A large model does not crowd the new ones out."""
    parts = [np.flatnonzero(wanted & part) for part in (~scans.is_new, scans.is_new)]
    most = _MOST_REFERENCE_ROWS // 2 if scans.n_known else _MOST_REFERENCE_ROWS
    return np.concatenate([rows[spread_rows(scans.samples.take(rows), most, 0)] for rows in parts])


def _unusable(samples: Samples) -> Flags:
    """Mark blank spectra, or rows of a table with under half the values of the median row."""
    layout = samples.layout
    if not layout.n_channels:
        counts = np.count_nonzero(~np.isnan(samples.values), axis=1)
        lacking: Flags = (2 * counts < np.median(counts)) | (counts == 0)
        return lacking
    if layout.n_channels < FEWEST_CHANNELS:
        return np.zeros(len(samples), bool)
    parts = [samples.spectra[rows] for rows in blocks(len(samples), layout.n_channels)]
    sizes = np.concatenate([intensities(part.astype(float)) for part in parts])
    blank: Flags = (sizes < _BLANK * np.median(sizes)) | (np.ptp(samples.spectra, axis=1) == 0)
    return blank


def _judge_without_suspects(scans: Scans, reference: Integers) -> "_Judge":
    """Fit the checks without the extreme rows, as scans with one fault vouch for each other.

    That narrows the limits, so those that pass come back, and may clear others in turn.
    """
    suspects = _extremes(scans, reference)
    judge = _Judge.fit(scans.samples, np.setdiff1d(reference, suspects))
    failing = judge.failing(reference[scans.is_new[reference]])
    while not np.array_equal(failing, suspects):
        suspects = failing
        judge = _Judge.fit(scans.samples, np.setdiff1d(reference, suspects))
        failing = judge.failing(suspects)
    return judge


def _extremes(scans: Scans, rows: Integers) -> Integers:
    """Return the tenth of the new rows that lie furthest out on any principal component."""
    values, layout = scans.samples.values[rows], scans.samples.layout
    measured = AsMeasured.fit(values, layout, np.ones(layout.n_channels, bool), shape_only=False)
    vectors, new = measured.vectors(values)[:, : measured.n_numbers], scans.is_new[rows]
    if not vectors.size:
        return rows[:0]
    components = Components.of(vectors, min(_COMPONENTS, len(rows) // 3))
    scores = (vectors[new] - components.centre) @ components.axes.T
    order = np.argsort(-(scores**2 * components.precisions).max(axis=1))
    return rows[new][order[: len(order) // 10]]


@dataclass(frozen=True, eq=False)
class _Judge:
    """The checks of a classic kNN that was fitted on some of the samples."""

    samples: Samples
    predictor: Predictor
    checks: Checks
    checked: Integers
    """The rows that the checks measured while they were held out."""
    limits: Floats

    @classmethod
    def fit(cls, samples: Samples, rows: Integers) -> "_Judge":
        some, none = samples.take(rows, share=False), np.empty(0, int)
        predictor = Predictor.fit(Recipe(), some, 0)
        checked = CheckedRows.of(some, predictor, HeldOut.of_values(none, np.empty(0), 0))
        needed = np.ones(samples.layout.n_channels, bool)
        checks = Checks.fit(some, predictor, needed, checked, none)
        # Few columns leave tiny gaps between neighbours. A gap must be wider than the set itself.
        limits, vectors = gross_limits(checks), checks.measured.vectors(some.values)
        width = 2 * np.sqrt(row_squares(vectors - vectors.mean(axis=0)).max())
        limits[DISTANCE] = max(limits[DISTANCE], width)
        return cls(samples, predictor, checks, rows[checks.rows], limits)

    def failing(self, rows: Integers) -> Integers:
        failing: Integers = rows[self.ratios(rows).max(axis=1) > 1]
        return failing

    def ratios(self, rows: Integers) -> Floats:
        """Return each row's checks over their limits, with 0 where one does not apply."""
        limits = self.limits
        found = np.empty((len(self.samples), len(limits)))
        found[self.checked] = self.checks.limits.held_out[:, : len(limits)]
        others = np.setdiff1d(rows, self.checked)
        for part in blocks(len(others), self.samples.layout.width):
            found[others[part]] = self.checks.measure(*self._placed(others[part]))[:, : len(limits)]
        return np.nan_to_num(found[rows] / limits)

    def reasons(self, rows: Integers, ratios: Floats) -> dict[int, Notice]:
        if not len(rows):
            return {}
        positions, columns = self.checks.culprits(*self._placed(rows))
        each = zip(rows.tolist(), ratios > 1, positions, columns, strict=True)
        return {row: self._reason(*rest) for row, *rest in each}

    def _reason(self, failed: Flags, position: float, column: int) -> Notice:
        if failed[COLUMN]:
            name = quote(self.samples.layout.columns[column].name)
            detail = f"Its {name} is odd given the other columns. Check the value and its unit."
            return Notice(code="far_from_others", detail=detail)
        if (failed[Q] or failed[PEAK]) and self.checks.measured.has_spectrum:
            detail = (
                f"The other spectra cannot explain it, least of all near {position:.6g}. "
                "Measure it again."
            )
            return Notice(code="spectral_residual", detail=detail)
        return Notice(code="far_from_others", detail="It lies far from all the other samples.")

    def _placed(self, rows: Integers) -> tuple[Floats, Predicted]:
        values = self.samples.values[rows]
        return values, Predicted.apart(self.predictor, values, self.samples.groups[rows])
