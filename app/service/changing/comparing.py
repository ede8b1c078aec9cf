"""Comparing two versions of a model."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from ...core.data.references import LabelOptions
from ...core.data.statistics import ClassStatistics, RegressionStatistics
from ...core.data.table import Table
from ...core.errors import InputError
from ...core.frozen import Frozen, Notice
from ...core.model.comparing.comparison import Basis, Comparison, compare
from ...core.model.comparing.differences import (
    EditedValue,
    VersionDifferences,
    find_differences,
    list_edits,
    matching_rows,
)
from ...core.model.comparing.evidence import Evidence
from ...core.model.comparing.on_samples import from_samples
from ...core.model.comparing.on_validation import from_validation
from ...core.model.comparing.paired import Statistics
from ...core.numerics.arrays import Integers
from ...store import StoredModel
from ...store.releases import Status
from ...store.results.records import Filter
from .. import Service
from ..options import MeasuredOnOptions, Number, SourceOptions
from ..records.checked_results import latest_checked
from ..request import Request


class CompareOptions(SourceOptions, LabelOptions, MeasuredOnOptions):
    a: Number | None = None
    """One version. Default: the current one."""
    b: Number | None = None
    """The other version. Default: the newest."""
    group: str | None = None
    """The column that marks replicates. Default: the model's, else the id."""


class ComparedVersion(Frozen):
    """One of the two versions. It has no statistics if they have no target in common."""

    version: int
    fingerprint: str
    status: Status


class ComparedRegression(RegressionStatistics, ComparedVersion):
    pass


class ComparedClasses(ClassStatistics, ComparedVersion):
    pass


Compared: TypeAlias = ComparedRegression | ComparedClasses | ComparedVersion


class VersionComparison(Comparison):
    model: str
    a: Compared  # type: ignore[assignment]
    b: Compared  # type: ignore[assignment]
    edits: list[EditedValue]
    """The old and new values of the samples that were edited. It holds the first 1,000."""


@dataclass(frozen=True)
class VersionPair:
    """Two versions of one model, and the three things that they can be compared on."""

    service: Service
    a: StoredModel
    b: StoredModel

    def on_samples(self, table: Table, options: CompareOptions) -> Comparison:
        for stored in self.a, self.b:  # Short spectra may be interpolated onto a much longer axis.
            growth = 4 * table.n_rows * stored.model.summary.n_features
            growth -= sum(one.values.nbytes for one in table.spectra)
            self.service.settings.check_unpacked(growth, "the samples on the model's axis")
        tables = {options.instrument: table}
        evidence = from_samples(self.a.model, self.b.model, tables, options, options.group)
        return self._compare("samples", evidence)

    def on_validation(self) -> Comparison:
        evidence = from_validation(self.a.model, self.b.model, self._matching)
        return self._compare("validation", evidence)

    def on_results_or_validation(self, instrument: str | None = None) -> Comparison:
        """Use the checked results that neither version was fitted on, if there are any."""
        a, b = self.a.model, self.b.model
        wanted = Filter(instrument=instrument)
        checked = latest_checked(self.service, self.a.version_id.name, a.training.schema, wanted)
        tables = {
            name: replace(one.table, skip_bad=True)
            for name, one in checked.items()
            if name is None or (name in a.instruments and name in b.instruments)
        }
        try:
            found = self._compare("results", from_samples(a, b, tables, LabelOptions()))
            return found if found.n_samples else self.on_validation()
        except InputError as error:
            detail = f"A version cannot read the checked results, so they were not used. {error}"
            found = self.on_validation()
            warnings = [Notice(code="results_not_used", detail=detail), *found.warnings]
            return found.model_copy(update={"warnings": warnings})

    def edits(self) -> list[EditedValue]:
        return list_edits(self.a.model, self.b.model, self._matching)

    @cached_property
    def _matching(self) -> Integers:
        return matching_rows(self.a.model, self.b.model)

    @cached_property
    def _differences(self) -> VersionDifferences:
        return find_differences(self.a.model, self.b.model, self._matching)

    def _compare(self, basis: Basis, evidence: Evidence) -> Comparison:
        numbers = self.a.version_id.version, self.b.version_id.version
        return compare(self.a.model, self.b.model, numbers, basis, evidence, self._differences)


def compare_versions(service: Service, request: Request[CompareOptions]) -> VersionComparison:
    store, name, options, batch = service.store, request.name, request.options, request.batch
    a, b = store.open(name, options.a), store.open(name, options.b or store.versions(name)[-1])
    for stored in a, b:
        stored.model.on(options.instrument)  # This refuses an instrument that it lacks.
    pair = VersionPair(service, a, b)
    if not batch.is_empty:
        found = pair.on_samples(batch.read(options, service.settings), options)
    elif options.target or options.y or options.id or options.group:
        raise InputError("`target`, `y`, `id` and `group` describe samples, but none were sent.")
    else:
        found = pair.on_results_or_validation(options.instrument)
    sides = {"a": _compared(service, a, found.a), "b": _compared(service, b, found.b)}
    return VersionComparison(model=name, edits=pair.edits(), **dict(found) | sides)


def _compared(service: Service, stored: StoredModel, statistics: Statistics | None) -> Compared:
    version_id = stored.version_id
    named = ComparedVersion(
        version=version_id.version,
        fingerprint=version_id.fingerprint,
        status=service.store.status(version_id),
    )
    if statistics is None:
        return named
    kind = ComparedClasses if isinstance(statistics, ClassStatistics) else ComparedRegression
    return kind(**dict(named), **dict(statistics))
