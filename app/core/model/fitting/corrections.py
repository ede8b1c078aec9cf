"""Fitting an instrument's corrections, and validating them on standards that are held out."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...data.folds import others
from ...data.statistics import Validation, as_validation, score
from ...data.training_set import TrainingSet
from ...errors import InputError, quote
from ...numerics.arrays import Floats, Integers
from ...training.cost import fit_seconds
from ...training.predictor import Predictor
from ...training.transfer import Correction, SpectralMap, Standards, n_disturbed
from ..calibration import Calibration
from ..instruments.instrument import CorrectedCalibration, Instrument
from ..instruments.standards import StandardSet
from ..reports.summary import CorrectionSummary, InstrumentSummary

_MOST_FOLDS = 10
_FEWEST_FOLDS = 3
_CHEAP_SECONDS = 10.0


@dataclass(frozen=True, eq=False)
class InstrumentFit:
    """Fits the corrections that carry a model's calibrations over to one instrument."""

    name: str
    standards: StandardSet
    training: TrainingSet
    seed: int

    @cached_property
    def _encoded(self) -> Standards:
        return self.standards.in_layout(self.training)

    @cached_property
    def _usual(self) -> Floats:
        """The mean training spectrum."""
        spectra = self.training.values[:, : self.training.schema.layout.n_channels]
        usual: Floats = spectra.mean(axis=0, dtype=float)
        return usual

    def _map(self, standards: Standards) -> SpectralMap:
        return SpectralMap.fit(self.standards.record.method, standards, self._usual)

    def run(self, calibrations: list[Calibration]) -> tuple[Instrument, InstrumentSummary]:
        spectral_map, summaries = self._map(self._encoded), {}
        corrected: list[Calibration] = []
        for number, first in enumerate(calibrations):
            calibration, summaries[first.target.name] = self._correct(first, number, spectral_map)
            corrected.append(calibration)
        summary = InstrumentSummary(
            **dict(summaries[calibrations[0].target.name]),
            method=self.standards.record.method,
            n_samples=len(self.standards.specimens),
            n_paired=int(self.standards.paired.sum()),
            targets=summaries,
        )
        return Instrument(self.standards, spectral_map, corrected), summary

    def _correct(
        self, first: Calibration, number: int, spectral_map: SpectralMap
    ) -> tuple[Calibration, CorrectionSummary]:
        standards, method = self._encoded, self.standards.record.method
        references = self.standards.references(self.training, number)
        folds = _folds(self.standards.specimens, first)
        if not len(standards.paired) and np.count_nonzero(~np.isnan(references)) < 2:
            raise InputError(
                f"The instrument {quote(self.name)} has no paired standards, and too few with a "
                f"value of {quote(first.target.name)}. Send those values, or measure training "
                "specimens on it and send them under their own ids."
            )
        mapped = standards.values.astype(float)
        before, after, on_first = np.full((3, len(references)), np.nan)
        for held in folds:
            rest = others(held, len(references))
            fold_map = self._map(standards.take(rest))
            mapped[held] = fold_map.apply(standards.values[held])
            with suppress(InputError):  # Too few samples are left, so these stay unscored.
                answers = self._hold_out(first, held, rest, fold_map, references, mapped[held])
                before[held], after[held], on_first[held] = answers
        correction = Correction(method, spectral_map, first.predictor).fitted(
            first.samples, standards, references, self.seed
        )
        errors = _errors(first, after, references, on_first)
        one_each = len(folds) > self.standards.specimens.max()
        known, target = ~np.isnan(references), first.target

        def validation(values: Floats) -> Validation:
            statistics = score(target, references[known], target.within_bounds(values[known]))
            return as_validation(statistics, "leave_one_out" if one_each else "k_fold", len(folds))

        summary = CorrectionSummary(validation=validation(after), uncorrected=validation(before))
        return CorrectedCalibration.of(first, correction, errors, mapped), summary

    def _hold_out(
        self,
        first: Calibration,
        held: Integers,
        rest: Integers,
        fold_map: SpectralMap,
        references: Floats,
        mapped: Floats,
    ) -> tuple[Floats, Floats, Floats]:
        """Answer some standards uncorrected and corrected, and their counterparts too.

        Their specimens leave the training set too, or it would know their values.
        """
        samples, predictor, standards = first.samples, first.predictor, self._encoded.take(held)
        specimens = np.array(self.standards.record.ids)[held][self.standards.paired[held]]
        seen = np.isin(samples.groups, samples.groups[np.isin(samples.ids, specimens)])
        if seen.all():
            raise InputError("No training sample is left.")
        if seen.any():
            samples = samples.take(np.flatnonzero(~seen), share=False)
            predictor = Predictor.fit(predictor.recipe, samples, self.seed, in_fold=True)
        correction = Correction(self.standards.record.method, fold_map, predictor).fitted(
            samples, self._encoded.take(rest), references[rest], self.seed
        )
        on_first = np.full(len(held), np.nan)
        if len(standards.paired):
            on_first[standards.paired] = predictor.predict(standards.counterpart_values)[1]
        return predictor.predict(standards.values)[1], correction.predict(mapped), on_first


def correction_seconds(standards: dict[str, StandardSet], calibrations: list[Calibration]) -> float:
    """Return a rough time for correcting these calibrations for all instruments."""
    return sum(
        _fold_seconds(first) * (1 + len(_folds(own.specimens, first)))
        for own in standards.values()
        for first in calibrations
    )


def _folds(specimens: Integers, first: Calibration) -> list[Integers]:
    affordable = int(np.clip(_CHEAP_SECONDS / _fold_seconds(first), _FEWEST_FOLDS, _MOST_FOLDS))
    count = min(affordable, int(specimens.max()) + 1)
    return [np.flatnonzero(specimens % count == fold) for fold in range(count)]


def _fold_seconds(first: Calibration) -> float:
    n_rows, width = first.samples.values.shape
    sizes = n_rows, n_disturbed(n_rows)
    return 2e-3 + sum(fit_seconds([first.summary.recipe], size, width) for size in sizes)


def _errors(first: Calibration, found: Floats, references: Floats, on_first: Floats) -> Floats:
    """A standard with no reference value has the transfer's error, and the calibration's own."""
    own = getattr(first.summary.validation, "rmse", None) or 0.0
    errors = np.where(np.isnan(references), np.hypot(found - on_first, own), found - references)
    return errors[np.isfinite(errors)]
