"""Adjusting a model's answers for the bias that its checked results show."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Self

from pydantic import Field, model_validator

from ...core.data.cells import as_text
from ...core.data.schema import Schema
from ...core.errors import InputError, quote
from ...core.frozen import Frozen, Notice
from ...core.model.fitting import Transfer
from ...core.model.fitting.adjusting import adjusted
from ...core.model.instruments.adjustment import Bias
from ...store import StoredModel
from ...store.results.records import Filter
from .. import Service
from ..options import Time
from ..records.checked_results import CheckedResults, latest_checked, named_checked
from ..replies import Started, naming
from ..request import Request
from .options import ChangeOptions
from .publishing import start_change

_MOST_RESULTS = 1000


class AdjustedOptions(ChangeOptions):
    instrument: str | None = None
    """Which of the model's other instruments is meant. Default: its own."""


class AdjustmentOptions(AdjustedOptions):
    results: (
        Annotated[list[str | int], Field(min_length=1, max_length=_MOST_RESULTS, fail_fast=True)]
        | None
    ) = None
    """The ids of recorded results that have reference values."""
    since: Time | None = None
    """Use the checked results from this time on, in ISO 8601, or the latest 1,000 of them."""
    dry_run: bool = False
    """Answer with the `adjustments` that would be made, and change nothing."""

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        if (self.results is None) == (self.since is None):
            raise ValueError("give either the ids of checked `results`, or a time as `since`")
        return self


class AdjustmentDryRun(Frozen):
    """The biases that some results show, for the version that a change would start from."""

    model: str
    version: int
    fingerprint: str
    adjustments: list[Bias]
    ids: list[str]
    """The specimens that were read."""
    warnings: list[Notice]


def adjust(service: Service, request: Request[AdjustmentOptions]) -> AdjustmentDryRun | Started:
    name, instrument = request.name, request.options.instrument
    service.require(name)

    def base() -> StoredModel:
        return service.store.open_starting_point(name)

    def prepare() -> partial[Transfer]:
        checked = _read(service, name, base().model.on(instrument).training.schema, request.options)
        return partial(
            Transfer.adjusting,
            instrument=instrument,
            table=replace(checked.table, names=_specimen_names(checked)),
            since=min(one.measured for one in checked.results),
        )

    if request.options.dry_run:
        return _dry_run(base(), prepare())
    return start_change(service, request, name, "adjust", prepare, instrument=instrument)


def _dry_run(base: StoredModel, change: partial[Transfer]) -> AdjustmentDryRun:
    transfer = change(base.model, base.version_id.version)
    unwarned = replace(base.model, summary=base.model.summary.model_copy(update={"warnings": []}))
    summary = adjusted(unwarned, transfer.earlier.adjustments[-1:]).summary
    return AdjustmentDryRun(
        **naming(base.version_id),
        adjustments=summary.adjustments,
        ids=transfer.report.change["ids"],
        warnings=[*summary.warnings, *transfer.report.warnings],
    )


def remove_adjustment(service: Service, request: Request[AdjustedOptions]) -> Started:
    name, instrument = request.name, request.options.instrument
    service.require(name)
    change = partial(Transfer.unadjusting, instrument=instrument)
    event = "remove_adjustment"
    return start_change(service, request, name, event, lambda: change, instrument=instrument)


def _read(
    service: Service, name: str, schema: Schema, options: AdjustmentOptions
) -> CheckedResults:
    instrument = options.instrument
    wanted = Filter(instrument=instrument or "", since=options.since)
    which = f"the instrument {quote(instrument)}" if instrument else "the model's own instrument"
    if options.results:
        try:
            return named_checked(service, name, schema, list(map(as_text, options.results)), wanted)
        except InputError as error:
            raise InputError(f"{error} Only the results of {which} count here.") from None
    if found := latest_checked(service, name, schema, wanted, _MOST_RESULTS).get(instrument):
        return found
    raise InputError(
        f"No result of {which} has a reference value since that time. Record some, and send their "
        "reference values."
    )


def _specimen_names(checked: CheckedResults) -> list[str]:
    """Name each result's specimen. Later ones that reuse a name are S1 (2), S1 (3) and so on."""
    seen: dict[str, dict[str, int]] = {}
    names = []
    for result, key in zip(checked.results, checked.table.specimens or (), strict=True):
        namesakes = seen.setdefault(result.specimen, {})
        number = namesakes.setdefault(key, len(namesakes) + 1)
        names.append(result.specimen if number == 1 else f"{result.specimen} ({number})")
    return names
