"""What the dossier says of one target: its samples, its errors, and its fitness for purpose."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ....core.data.columns import Label
from ....core.data.statistics import ClassValidation, Validation
from ....core.diagnostics.purpose import Judgement, judge_purpose
from ....core.model.calibration import Calibration
from ....core.model.reports.summary import CalibrationSummary
from ....store.results.records import RecordedEvaluation
from ...predicting.answers import held_out
from ...predicting.shapes import HeldOutSample
from .recipes import Member, describe_members
from .words import count, number, percent

_MOST_LISTED = 1000

Scored: TypeAlias = tuple[RecordedEvaluation, dict[str, Any]]
Tone: TypeAlias = Literal["good", "warn", "bad", "quiet"]

_OUTCOMES: dict[str, tuple[Tone, str]] = {
    "serves": ("good", "Fit for purpose"),
    "does_not_serve": ("bad", "Not fit for purpose"),
    "no_skill": ("bad", "Not fit for purpose"),
    "not_judged": ("quiet", "No limit stated"),
    "not_validated": ("warn", "Error not known"),
}


class Fitness(NamedTuple):
    tone: Tone
    label: str
    sentence: str


class ClassRow(NamedTuple):
    label: Label
    size: int
    correct: float | None
    """The share of its held-out samples that were named rightly."""


@dataclass(frozen=True)
class TargetRecord:
    calibration: Calibration
    version: int
    evaluations: list[RecordedEvaluation]

    @property
    def name(self) -> str:
        return self.calibration.target.name

    @property
    def summary(self) -> CalibrationSummary:
        return self.calibration.summary

    @property
    def range(self) -> tuple[float, float]:
        return float(self.calibration.samples.y.min()), float(self.calibration.samples.y.max())

    @property
    def is_searched(self) -> bool:
        """Whether it is a library of substances, which is searched for the best match."""
        found = self.summary.identification
        return found is not None and found.method == "library"

    @property
    def is_simulated(self) -> bool:
        found = self.summary.identification
        return found is not None and found.chosen_from == "simulated_distortions"

    @property
    def validation(self) -> Validation | None:
        """The validation, unless its figures would say nothing of real samples."""
        is_one_class = len(self.calibration.target.classes) == 1
        return None if self.is_simulated or is_one_class else self.summary.validation

    @cached_property
    def judgement(self) -> Judgement | None:
        """It is judged afresh, since a version of an earlier release holds no judgement."""
        own = self.calibration
        return judge_purpose(own.target, own.samples, own.held) if self.validation else None

    @property
    def within(self) -> str | None:
        """The size that holds 95% of the errors, rounded as in the judgement's sentence."""
        return self.judgement and f"±{number(float(f'{self.judgement.half_width:.3g}'))}"

    @property
    def fitness(self) -> Fitness:
        if self.judgement:
            return Fitness(*_OUTCOMES[self.judgement.outcome], self.judgement.summary)
        if not isinstance(scores := self.validation, ClassValidation):
            return Fitness(*_OUTCOMES["not_validated"], self._why_unknown)
        right = f"{percent(scores.accuracy)} of {count(scores.n, 'held-out sample')}"
        if any(warning.code == "no_skill" for warning in self.summary.warnings):
            words = f"The model named {right} rightly, which is no better than one fixed answer."
            return Fitness(*_OUTCOMES["no_skill"], words)
        words = f"The model named {right} rightly. Whether that is enough is for the reviewer."
        return Fitness(*_OUTCOMES["not_judged"], words)

    @property
    def _why_unknown(self) -> str:
        if len(self.calibration.target.classes) == 1:
            return (
                "The model knows one class, and only tells whether a sample is like it. How often "
                "it lets other things pass must be tested with such things."
            )
        if self.is_simulated:
            return (
                "The library was not validated. Its limits come from simulated copies of its own "
                "spectra, which say nothing of the error on real ones."
            )
        return "The model was not validated, so its error on new samples is not known."

    @cached_property
    def _held(self) -> list[HeldOutSample]:
        return held_out(self.calibration)

    @property
    def pairs(self) -> list[tuple[Label, Label | None]]:
        return [(one["target"], one["value"]) for one in self._held]

    @cached_property
    def classes(self) -> list[ClassRow]:
        """List the classes: those that were named rightly least often first, then the largest."""
        labels = self.calibration.target.classes
        if not labels:
            return []
        sizes = np.bincount(self.calibration.samples.y.astype(int), minlength=len(labels)).tolist()
        shares: dict[Label, float] = {}
        if isinstance(self.validation, ClassValidation):
            confusion = self.validation.confusion
            for place, row in enumerate(confusion.matrix):
                if any(row):
                    shares[confusion.labels[place]] = row[place] / sum(row)
        rows = [ClassRow(one, n, shares.get(one)) for one, n in zip(labels, sizes, strict=True)]
        return sorted(rows, key=lambda row: (row.correct is None, row.correct or 0, -row.size))

    @property
    def samples(self) -> list[tuple[str, Label, Label | None]]:
        """List the first training samples: the id, the reference and the held-out prediction."""
        own = self.calibration
        values = {one["index"]: one["value"] for one in self._held}
        listed = (one[:_MOST_LISTED].tolist() for one in (own.samples.ids, own.samples.y, own.rows))
        return [
            (name, own.target.label(y), values.get(row))
            for name, y, row in zip(*listed, strict=True)
        ]

    @property
    def members(self) -> list[Member]:
        return describe_members(self.summary.recipe)

    @cached_property
    def _scored(self) -> list[Scored]:
        # An earlier version may have had other targets, or another task.
        measure = "accuracy" if self.classes else "rmse"
        every = [(one, one.scores.get(self.name, {})) for one in self.evaluations]
        return [(one, scores) for one, scores in every if measure in scores]

    @property
    def independent(self) -> list[Scored]:
        return [pair for pair in self._scored if pair[1]["n_in_training"] == 0]

    @property
    def not_independent(self) -> list[Scored]:
        return [pair for pair in self._scored if pair[1]["n_in_training"] != 0]

    @property
    def latest_test(self) -> Scored | None:
        """The latest independent evaluation of this very version."""
        own = (pair for pair in self.independent if pair[0].version == self.version)
        return next((pair for pair in own if pair[1]["n"]), None)
