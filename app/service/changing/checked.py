"""The option `results`: reading checked results as if their samples had been sent."""

from dataclasses import replace
from math import isnan

from ...core.data.cells import as_text
from ...core.data.table import Spectra, Table
from ...core.data.training_set import TrainingSet
from ...core.errors import InputError
from ...core.model.model import Model
from ...store.results.records import Filter, Result
from .. import Service
from ..records.checked_results import named_checked
from ..request import Request
from .options import AdditionOptions, CheckedOptions


def as_additions(service: Service, request: Request[AdditionOptions]) -> Table:
    """Return the results as samples, with spectra as the model's own instrument would give them."""
    model = service.store.open_starting_point(request.name).model
    results, table = _read(service, request, model, request.options.instrument)
    table = replace(table, names=[_name_in(model.training, one) for one in results])
    layout = model.training.schema.layout
    if not layout.n_channels:
        return table
    spectra: list[Spectra] = []
    for row, result in enumerate(results):
        own = table.take(table.row_numbers[row, None])
        if result.instrument:
            mapped = model.on(result.instrument).encode(own, None).values[:, : layout.n_channels]
            own = replace(own, spectra=(Spectra(mapped, layout.axis.positions),))
        spectra += own.spectra
    return replace(table, spectra=tuple(spectra))


def as_standards(service: Service, request: Request[CheckedOptions]) -> Table:
    model = service.store.open_starting_point(request.name).model
    results, table = _read(service, request, model, None)
    if len({one.instrument for one in results}) > 1:
        raise InputError("These results are from several instruments. Name those of one.")
    return table


def _read(
    service: Service, request: Request[CheckedOptions], model: Model, instrument: str | None
) -> tuple[list[Result], Table]:
    options, batch, schema = request.options, request.batch, model.training.schema
    if not batch.is_empty or options.target or options.y or options.id:
        raise InputError("`results` stand in place of samples, values and ids. Send them alone.")
    ids = list(map(as_text, options.results or ()))
    checked = named_checked(service, request.name, schema, ids, Filter(instrument=instrument))
    return checked.results, checked.table


def _name_in(training: TrainingSet, result: Result) -> str:
    """Name a result's sample. It gains its date if another training specimen has that name."""
    known = training.references[training.ids == result.specimen].T.tolist()
    for target, column in zip(training.schema.targets, known, strict=True):
        values = {as_text(target.label(y)) for y in column if not isnan(y)}
        sent = {as_text(one["value"]) for one in result.history if one["target"] == target.name}
        if values and sent and values.isdisjoint(sent):
            return f"{result.specimen}@{result.measured.date()}"
    return result.specimen
