"""Everything that decides a version of a model, and making that version."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..data.editing import add_samples, retire_sample, with_options
from ..data.references import LabelOptions
from ..data.table import Table
from ..data.training_set import DataOptions, TrainingSet
from ..errors import quote
from ..frozen import Notice
from ..training.plan import Plan
from ..training.runner import Runner, run_in_turn
from .calibrating import Calibrator
from .calibration import Calibration
from .describe import describe_spectrum
from .model import Model
from .summary import Change, Procedure, Summary
from .updating import Update


def _first_fit() -> Change:
    return {"kind": "fit", "from": None, "ids": []}


@dataclass(frozen=True, eq=False)
class Fit:
    training: TrainingSet
    plans: list[Plan]
    procedure: Procedure = field(default_factory=Procedure)
    change: Change = field(default_factory=_first_fit)
    earlier: Model | None = None
    """The version that is being changed."""
    warnings: tuple[Notice, ...] = ()
    """About the change itself."""

    @classmethod
    def adding(cls, model: Model, version: int, table: Table, options: LabelOptions) -> "Fit":
        training = add_samples(model.training, table, options)
        ids = training.ids[len(model.training) :].tolist()
        change: Change = {"kind": "add", "from": version, "ids": ids}
        return cls(training, model.plans, model.summary.procedure, change, model)

    @classmethod
    def retiring(cls, model: Model, version: int, sample_id: str) -> "Fit":
        training = retire_sample(model.training, sample_id)
        change: Change = {"kind": "retire", "from": version, "ids": [sample_id]}
        return cls(training, model.plans, model.summary.procedure, change, model)

    @classmethod
    def refitting(
        cls,
        model: Model,
        version: int,
        data: DataOptions,
        plans: list[Plan] | None,
        procedure: Procedure,
    ) -> "Fit":
        """Of `data` and `procedure`, only the fields that were set count."""
        changed = {
            key: getattr(procedure, key)
            for key in procedure.model_fields_set & Procedure.model_fields.keys()
        }
        procedure = model.summary.procedure.model_copy(update=changed)
        change: Change = {"kind": "refit", "from": version, "ids": []}
        return cls(
            with_options(model.training, data), plans or model.plans, procedure, change, model
        )

    @cached_property
    def _calibrators(self) -> list[Calibrator]:
        training, targets = self.training, self.training.schema.targets
        if self.earlier and self.change["kind"] != "refit":
            retired = self.change["ids"] if self.change["kind"] == "retire" else []
            return [
                Calibrator(
                    training,
                    [number],
                    [one.summary.recipe],
                    self.procedure,
                    Update(one, np.flatnonzero(~np.isin(one.samples.ids, retired))),
                )
                for number, one in enumerate(self.earlier.calibrations)
            ]
        alike: dict[tuple[bytes, int], list[int]] = {}
        for number, target in enumerate(targets):
            # Classes need folds of their own, in which each is spread evenly.
            key = training.rows_of(number).tobytes(), number if target.classes else -1
            alike.setdefault(key, []).append(number)
        return [
            Calibrator(training, numbers, self.plans, self.procedure) for numbers in alike.values()
        ]

    @property
    def seconds(self) -> float:
        """A rough time on one core."""
        return sum(one.splits.seconds * len(one.numbers) for one in self._calibrators)

    def run(self, runner: Runner = run_in_turn) -> Model:
        fitted: dict[int, Calibration] = {}
        for calibrator in self._calibrators:
            fitted.update(zip(calibrator.numbers, calibrator.run(runner), strict=True))
        calibrations = [fitted[number] for number in sorted(fitted)]
        return Model(self._summarise(calibrations), self.plans, self.training, calibrations)

    def _summarise(self, calibrations: list[Calibration]) -> Summary:
        schema = self.training.schema
        needed = np.any([one.reliability.needed for one in calibrations], axis=0)
        warnings = [*self.warnings, *self.training.warnings, *_warnings_of(calibrations)]
        return Summary(
            **dict(calibrations[0].summary)
            | {"n_samples": len(self.training), "warnings": warnings},
            target=schema.target.name,
            targets={one.target.name: one.summary for one in calibrations},
            n_features=schema.layout.width,
            spectrum=describe_spectrum(schema.layout, needed),
            columns=schema.layout.columns,
            group=schema.group_column,
            procedure=self.procedure,
            change=self.change,
        )


def _warnings_of(calibrations: list[Calibration]) -> list[Notice]:
    """Each once. One that is not true of every target names those of which it is."""
    owners: dict[Notice, list[str]] = {}
    for calibration in calibrations:
        for warning in calibration.summary.warnings:
            owners.setdefault(warning, []).append(quote(calibration.target.name))
    return [
        warning
        if len(names) == len(calibrations)
        else Notice(code=warning.code, detail=f"For {', '.join(names)}: {warning.detail}")
        for warning, names in owners.items()
    ]
