"""Another instrument: a correction of each calibration, and the error that it leaves."""

from dataclasses import dataclass, fields, replace

from ...data.schema import Queries
from ...data.training_set import TrainingSet
from ...numerics.arrays import Arrays, Floats, nest, unnest
from ...numerics.state import from_arrays, to_arrays
from ...training.predictor import Answers
from ...training.transfer import Correction, SpectralMap
from ..calibration import Calibration
from .standards import StandardSet, StandardsRecord


@dataclass(frozen=True, eq=False)
class CorrectedCalibration(Calibration):
    """A calibration for another instrument. It takes spectra that have been mapped already."""

    correction: Correction
    errors: Floats
    """The standards' errors while each was held out."""
    mapped: Floats
    """The standards as they were mapped then, which shows what the transfer adds to novelty."""

    @classmethod
    def of(
        cls, first: Calibration, correction: Correction, errors: Floats, mapped: Floats
    ) -> "CorrectedCalibration":
        parts = {one.name: getattr(first, one.name) for one in fields(Calibration) if one.init}
        corrected = cls(**parts, correction=correction, errors=errors, mapped=mapped)
        reliability = first.reliability.transferred(mapped, corrected.answer(mapped), errors)
        return replace(corrected, reliability=reliability)

    def save(self) -> Arrays:
        return self.correction.save() | {"errors": self.errors, "mapped": self.mapped}

    @property
    def query_seconds(self) -> float:
        return 2 * super().query_seconds

    def answer(self, values: Floats) -> Answers:
        first = super().answer(values)
        if self.target.classes:
            return first
        return replace(first, values=self.correction.predict(values, first.values))


@dataclass(frozen=True, eq=False)
class Instrument:
    standards: StandardSet
    spectral_map: SpectralMap
    calibrations: list[Calibration]

    def save(self) -> Arrays:
        state = nest("standards", to_arrays(self.standards))
        state |= nest("map", to_arrays(self.spectral_map))
        for number, calibration in enumerate(self.calibrations):
            state |= nest(f"targets.{number}", calibration.save())
        return state

    @classmethod
    def load(
        cls,
        record: StandardsRecord,
        state: Arrays,
        training: TrainingSet,
        calibrations: list[Calibration],
    ) -> "Instrument":
        kept = from_arrays(StandardSet, unnest("standards", state), record=record)
        spectral_map = from_arrays(SpectralMap, unnest("map", state))
        standards, corrected = kept.in_layout(training), list[Calibration]()
        for number, first in enumerate(calibrations):
            own = unnest(f"targets.{number}", state)
            correction = Correction(record.method, spectral_map, first.predictor).restored(
                first.samples, standards, own
            )
            corrected.append(
                CorrectedCalibration.of(first, correction, own["errors"], own["mapped"])
            )
        return cls(kept, spectral_map, corrected)

    def mapped(self, queries: Queries) -> Queries:
        """Map the queries. They are not flagged as resampled: the instrument's axis is known."""
        flags = [[one for one in own if one.code != "resampled"] for own in queries.flags]
        return replace(queries, values=self.spectral_map.apply(queries.values), flags=flags)
