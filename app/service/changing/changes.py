"""Making, changing and deleting models."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial

from ...core.data.table import Skipped
from ...core.data.training_set import build_training_set
from ...core.errors import ConflictError, NotFoundError, quote
from ...core.frozen import Frozen, Notice
from ...core.model.fitting import Fit, Transfer, Update
from ...core.model.fitting.memory import check_targets
from ...core.model.reports.summary import Added
from ...jobs.process import PendingChange, check_fit
from ...store import Store, check_name
from .. import Service
from ..replies import Report, Started, naming
from ..request import Request
from .checked import as_additions, as_standards
from .options import (
    AdditionOptions,
    ChangeOptions,
    CurrentOptions,
    DeleteOptions,
    EditOptions,
    FitOptions,
    InstrumentOptions,
    RefitOptions,
)
from .publishing import start_change


class DryRun(Frozen):
    """What the version that a change would start from makes of samples that were not added."""

    model: str
    version: int
    fingerprint: str
    added: Added | None
    warnings: list[Notice]
    skipped: list[Skipped]


def fit(service: Service, request: Request[FitOptions]) -> Started:
    options = request.options
    check_name(options.model)
    service.store.check_free(options.model)

    def prepare() -> Fit:
        table = request.batch.read(options, service.settings, training=True)
        check_targets(table, options, service.settings)
        training = build_training_set(table, options)
        return Fit(training, options.plans_for(training), options.procedure)

    return start_change(service, request, options.model, "fit", prepare)


def refit(service: Service, request: Request[RefitOptions]) -> Started:
    options = request.options
    change = partial(Fit.again, data=options, plans=options.plans, procedure=options)
    return _start(service, request, "refit", lambda: change)


def add_samples(service: Service, request: Request[AdditionOptions]) -> DryRun | Started:
    options = request.options

    def prepare() -> partial[Update]:
        if options.results is None:
            table, instrument = request.batch.read(options, service.settings), options.instrument
        else:
            table, instrument = as_additions(service, request), None
        return partial(
            Update.adding, table=table, options=options, instrument=instrument, force=options.force
        )

    if not options.dry_run:
        return _start(service, request, "add_samples", prepare, instrument=options.instrument)
    base = service.store.open_starting_point(request.name)
    update = prepare()(base.model, base.version_id.version)
    check_fit(update, service.settings)
    return DryRun(
        **naming(base.version_id),
        added=update.addition.added if update.addition else None,
        warnings=[*update.warnings, *update.training.warnings],
        skipped=list(update.training.skipped),
    )


def edit_sample(service: Service, request: Request[EditOptions]) -> Started:
    sample, options = request.path["id"], request.options
    change = partial(Update.editing, sample_id=sample, values=options.values, force=options.force)
    return _start(
        service, request, "edit_sample", lambda: change, sample=sample, values=options.values
    )


def retire_sample(service: Service, request: Request[ChangeOptions]) -> Started:
    sample = request.path["id"]
    change = partial(Update.retiring, sample_id=sample)
    return _start(service, request, "retire_sample", lambda: change, sample=sample)


def set_instrument(service: Service, request: Request[InstrumentOptions]) -> Started:
    check_name(instrument := request.path["instrument"], "an instrument")

    def prepare() -> PendingChange:
        if request.options.results is None:
            table = request.batch.read(request.options, service.settings)
        else:
            table = as_standards(service, request)
        return partial(Transfer.adding, name=instrument, table=table, options=request.options)

    return _start(service, request, "set_instrument", prepare, instrument=instrument)


def remove_instrument(service: Service, request: Request[ChangeOptions]) -> Started:
    instrument = request.path["instrument"]
    change = partial(Transfer.removing, name=instrument)
    return _start(service, request, "remove_instrument", lambda: change, instrument=instrument)


def _start(
    service: Service,
    request: Request[ChangeOptions],
    event: str,
    prepare: Callable[[], PendingChange],
    **details: object,
) -> Started:
    """Start a change to the model in the request's path, which must exist."""
    service.require(request.name)
    return start_change(service, request, request.name, event, prepare, **details)


def make_current(service: Service, request: Request[CurrentOptions]) -> Report:
    service.require(request.name)
    service.audit.check()
    with service.jobs.turn(request.name):
        request.check_current(service.store, request.name)
        stored = service.store.make_current(request.name, request.options.version)
    service.announce("make_current", stored.version_id, reason=request.options.reason)
    return Report.of(stored.version_id, stored.manifest, "current")


def _refuse_if_released(store: Store, name: str, version: int | None = None) -> None:
    if version is not None:
        store.look_up(name, version)
    if any(version in (None, one.version) for one in store.releases(name)):
        subject = "The model" if version is None else f"Version {version} of the model"
        raise ConflictError(
            f"{subject} {quote(name)} has been released, and an auditor may ask to see it. Export "
            "it first. Send `force` to delete it all the same."
        )


def delete_version(service: Service, request: Request[DeleteOptions]) -> None:
    service.require(request.name)
    number = request.path["version"]
    if not (number.isascii() and number.isdigit() and len(number) < 10):
        raise NotFoundError(f"There is no version {quote(number)}. Versions are numbered from 1.")
    if not request.options.force:
        service.recorder.refuse_if_recorded(request.name, int(number))
    service.audit.check()
    with service.jobs.turn(request.name):
        request.check_current(service.store, request.name)
        if not request.options.force:
            _refuse_if_released(service.store, request.name, int(number))
        deleted = service.store.delete_version(request.name, int(number))
    service.announce("delete_version", deleted, reason=request.options.reason)


def delete_model(service: Service, request: Request[DeleteOptions]) -> None:
    service.require(name := request.name)
    if not request.options.force:
        service.recorder.refuse_if_recorded(name)
    service.audit.check()
    with service.jobs.locked():
        request.check_current(service.store, name)
        if not request.options.force:
            _refuse_if_released(service.store, name)
        cancelled = service.jobs.cancel_all(name)
        with suppress(NotFoundError) if cancelled else nullcontext():
            service.store.delete(name)
    service.announce("delete", name, reason=request.options.reason)
    for job in cancelled:
        with suppress(NotFoundError):  # So that they read as cancelled once this has answered.
            service.jobs.wait(job, 1)
