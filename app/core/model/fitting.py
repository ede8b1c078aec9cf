"""Everything that decides a version of a model, and making that version."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..data.editing import add_samples, retire_sample, with_options
from ..data.references import LabelOptions
from ..data.table import Spectra, Table
from ..data.training_set import DataOptions, TrainingSet
from ..errors import quote
from ..frozen import Notice
from ..methods.recipe import Recipe, join_leaves
from ..training.plan import Plan
from ..training.runner import Runner, run_in_turn
from .additions import CheckedAddition, check_addition
from .calibrating import Calibrator
from .calibration import Calibration
from .describe import describe_spectrum
from .model import Model
from .standards import StandardOptions, StandardSet, read_standards
from .summary import Change, InstrumentSummary, Procedure, Summary
from .transferring import Transfer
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
    standards: dict[str, StandardSet] | None = None
    """Each instrument's, where they are not those of the earlier version."""
    sent: Table | None = None
    """What reading an instrument's standards has to report."""

    @classmethod
    def adding(
        cls,
        model: Model,
        version: int,
        table: Table,
        options: LabelOptions,
        instrument: str | None = None,
    ) -> "Fit":
        if instrument is not None:
            table = _as_on_first_instrument(model.on(instrument), table, options.id)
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

    @classmethod
    def with_instrument(
        cls, model: Model, version: int, name: str, table: Table, options: StandardOptions
    ) -> "Fit":
        own, sent = read_standards(model.training, model.needed, table, options)
        fit = cls._of_instruments(model, version, name, _standards_of(model) | {name: own})
        return replace(fit, sent=sent)

    @classmethod
    def without_instrument(cls, model: Model, version: int, name: str) -> "Fit":
        model.on(name)  # Refuses an unknown one.
        standards = {other: one for other, one in _standards_of(model).items() if other != name}
        return cls._of_instruments(model, version, name, standards)

    @classmethod
    def _of_instruments(
        cls, model: Model, version: int, name: str, standards: dict[str, StandardSet]
    ) -> "Fit":
        change: Change = {"kind": "instrument", "from": version, "ids": [name]}
        return cls(
            model.training, model.plans, model.summary.procedure, change, model, standards=standards
        )

    @property
    def _unchanged(self) -> Model | None:
        """The earlier version, if its calibrations stay as they are."""
        return self.earlier if self.change["kind"] == "instrument" else None

    @cached_property
    def _transfers(self) -> list[Transfer]:
        standards = _standards_of(self.earlier) if self.standards is None else self.standards
        return [
            Transfer(name, one, self.training, self.procedure.seed)
            for name, one in standards.items()
        ]

    @cached_property
    def _calibrators(self) -> list[Calibrator]:
        if self._unchanged:
            return []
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
        seconds = sum(one.splits.seconds * len(one.numbers) for one in self._calibrators)
        for calibration in self.earlier.calibrations if self.earlier else ():
            seconds += sum(transfer.seconds(calibration) for transfer in self._transfers)
            if self.change["kind"] == "add":
                seconds += calibration.query_seconds * len(self.change["ids"])
        return seconds

    @cached_property
    def checked_addition(self) -> CheckedAddition:
        """What the earlier version makes of the added samples. Nothing is fitted for it."""
        if self.earlier is None or self.change["kind"] != "add":
            raise TypeError("Only an addition has samples to check.")
        return check_addition(self.earlier, self.training)

    def run(self, runner: Runner = run_in_turn) -> Model:
        fitted = dict(enumerate(self._unchanged.calibrations if self._unchanged else ()))
        for calibrator in self._calibrators:
            fitted.update(zip(calibrator.numbers, calibrator.run(runner), strict=True))
        calibrations = [fitted[number] for number in sorted(fitted)]
        instruments, summaries = {}, {}
        for transfer in self._transfers:
            instruments[transfer.name], summaries[transfer.name] = transfer.run(calibrations)
        summary = self._summarise(calibrations, summaries)
        return Model(summary, self.training, calibrations, instruments)

    def _summarise(
        self, calibrations: list[Calibration], instruments: dict[str, InstrumentSummary]
    ) -> Summary:
        schema = self.training.schema
        needed = np.any([one.reliability.needed for one in calibrations], axis=0)
        added, warnings = None, [*self.training.warnings, *_warnings_of(calibrations)]
        warnings += self.sent.warnings if self.sent else ()
        if self.earlier and self.change["kind"] == "add":
            added, doubts = self.checked_addition.validated(
                calibrations, len(self.earlier.training)
            )
            warnings = [*doubts, *warnings]
        return Summary(
            **dict(calibrations[0].summary)
            | {"n_samples": len(self.training), "warnings": warnings},
            target=schema.target.name,
            targets={one.target.name: one.summary for one in calibrations},
            n_features=schema.layout.width,
            spectrum=describe_spectrum(schema.layout, schema.form.units, needed),
            columns=schema.layout.columns,
            id_column=schema.id_column,
            group=schema.group_column,
            # JSON forgets which fields a member of an ensemble left unset, so they are filled in.
            requested=[
                join_leaves([*one.leaves()]) if isinstance(one, Recipe) else one
                for one in self.plans
            ],
            procedure=self.procedure,
            instruments=instruments,
            added=added,
            change=self.change,
            skipped=(self.sent or self.training).skipped,
            join=(self.sent or self.training).join,
        )


def _standards_of(model: Model | None) -> dict[str, StandardSet]:
    return {name: one.standards for name, one in model.instruments.items()} if model else {}


def _as_on_first_instrument(model: Model, table: Table, id_column: str | None) -> Table:
    layout = model.training.schema.layout
    if not layout.n_channels:
        return table
    table, queries = model.training.schema.adapt(table).attempt(
        lambda rest: model.encode(rest, id_column)
    )
    spectra = queries.values[:, : layout.n_channels]
    return replace(table, spectra=(Spectra(spectra, layout.axis.positions),))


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
