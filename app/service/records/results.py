"""Listing and deleting recorded results."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, NotRequired

from typing_extensions import TypedDict

from ...core.data.cells import Cell
from ...core.data.columns import Label
from ...core.errors import LimitError, NotFoundError
from ...core.frozen import Frozen, Notice
from ...core.limits import MEGABYTE
from ...core.model.answering.estimates import Verdict
from ...core.model.model import Model
from ...store import VersionId
from ...store.results.records import Filter, Reference, Result, ResultChange
from ...store.results.samples import RecordedSample
from .. import Service
from ..changing.options import ReasonOptions
from ..options import FormatOptions, Offset, Time
from ..predicting.shapes import Check, TargetAnswer
from ..replies import File
from ..request import Request
from ..sheets import Row, as_file, sheet_row, tabulate
from .judging import encode_results
from .spectra_file import spectra_file

if TYPE_CHECKING:
    from ...store.results.reading import ResultReader

_BYTES_A_RESULT = 4096
"""The memory that one result takes while a reply is made."""
_BYTES_A_VALUE = 32
_ENCODED_AT_ONCE = 500


class UntilOptions(Frozen):
    until: Time | None = None
    """Take only results measured up to this time. A date alone means the start of that day."""


class DeletionOptions(ReasonOptions, UntilOptions):
    pass


class SinceOptions(Frozen):
    instrument: str | None = None
    """Take only the results of this instrument."""
    since: Time | None = None
    """Take only results measured at this time or after."""


class ResultOptions(FormatOptions, UntilOptions, SinceOptions):
    id: str | None = None
    """Take only the results with this id."""
    search: str | None = None
    """Take only results whose id holds this text, in any letter case."""
    verdict: Verdict | None = None
    """Take only results with this verdict."""
    referenced: bool | None = None
    """Take only results with a reference value, or only those with none."""
    void: bool | None = None
    """Take only void results, or only the others."""
    check: bool | None = None
    """Take only the results of check samples, or only the others."""
    spectra: bool = False
    """Add each result's sample. With `format=csv`, give a file that /fit takes."""
    offset: Offset = 0
    """How many results to pass over."""
    limit: Offset | None = None
    """The most results to show. Default: 100, or all in a file."""


class RecordedResult(TypedDict):
    """The answer as it was given: that of /predict, or that of /identify with a `verdict`."""

    result: int
    """The result's own number."""
    id: str
    verdict: Verdict
    flags: list[Notice]
    novelty: float | None
    value: NotRequired[Label | None]
    interval: NotRequired[tuple[float, float] | None]
    probabilities: NotRequired[dict[str, float] | None]
    targets: NotRequired[dict[str, TargetAnswer]]
    diagnostics: NotRequired[dict[str, Check]]
    identity: NotRequired[Label | None]
    decision: NotRequired[str]
    claimed: NotRequired[Label | None]
    confirmed: NotRequired[bool | None]
    hits: NotRequired[list[dict[str, Any]]]
    components: NotRequired[list[dict[str, Any]] | None]
    unexplained: NotRequired[float | None]
    notes: NotRequired[dict[str, Cell]]
    conformity: NotRequired[str | None]
    n_replicates: NotRequired[int]
    spread: NotRequired[float | None]
    measured: datetime
    version: int
    fingerprint: str
    instrument: str | None
    references: dict[str, Label]
    """The laboratory's latest value for each target."""
    reference_history: list[Reference]
    """Every value that was sent, oldest first."""
    in_training: bool
    """Whether the current version has this very sample among its training samples."""
    candidate: bool
    """Whether a version that was not released gave the answer."""
    check: bool
    void: bool
    history: list[ResultChange]
    """Every change to the result, oldest first."""
    spectrum: NotRequired[list[float] | None]
    axis: NotRequired[list[float] | None]
    columns: NotRequired[dict[str, Cell]]
    """This, `spectrum` and `axis` are given with the option `spectra`."""


class Results(TypedDict):
    model: str
    total: int
    """The number of results that pass the filters."""
    results: list[RecordedResult]
    """The page that was asked for, newest first."""


class DeletedResults(Frozen):
    model: str
    deleted: int


def list_results(service: Service, request: Request[ResultOptions]) -> Results | File:
    name, options = request.name, request.options
    wanted = Filter(
        **options.model_dump(exclude={"offset", "limit", "spectra", *FormatOptions.model_fields})
    )
    if options.spectra and options.format != "json":
        # That file is for fitting, so it has void results and check samples only on request.
        wanted = replace(wanted, void=bool(wanted.void), check=bool(wanted.check))
    total, found, samples, described = 0, [], {}, []
    with service.recorder.reading(name) as reader:
        if reader:
            total = reader.count(wanted)
            most = options.limit
            most = (100 if options.format == "json" else total) if most is None else most
            if (count := min(most, total - options.offset)) > 0:
                _check_size(service, name, count, options.spectra)
                found = reader.newest(wanted, count, options.offset)
                samples = reader.samples(found) if options.spectra else {}
                if options.format == "json":
                    described = describe(reader, service.store.open(name).model, found)
    if options.format == "json":
        for one in described if options.spectra else ():
            one.update(_sample_fields(samples.get(one["result"])))
        return {"model": name, "total": total, "results": described}
    if options.spectra:
        return spectra_file(options, service.store.open(name), found, samples)
    rows = [_row(one, options.readable) for one in found]
    return as_file(options, f"{name}-results", tabulate(rows))


def _check_size(service: Service, name: str, count: int, spectra: bool) -> None:
    n_values = service.store.open(name).model.summary.n_features if spectra else 0
    size = _BYTES_A_RESULT + _BYTES_A_VALUE * n_values
    if count > (most := service.settings.max_unpacked_mb * MEGABYTE // size):
        raise LimitError(
            f"{count:,} results are asked for, past the limit of {most:,} at once. Take them in "
            "parts, with `since` and `until` or `offset` and `limit`, or raise "
            "VICINAL_MAX_UNPACKED_MB."
        )


def describe(reader: "ResultReader", model: Model, results: list[Result]) -> list[RecordedResult]:
    """Lay out results for a reply. `model` is the current version."""
    in_training = {
        one.number
        for start in range(0, len(results), _ENCODED_AT_ONCE)
        for batch in encode_results(reader, model, results[start : start + _ENCODED_AT_ONCE])
        for one, row in zip(batch.results, batch.training_rows.tolist(), strict=True)
        if row >= 0
    }
    return [_described(one, one.number in in_training) for one in results]


def _origin(result: Result) -> Row:
    return {
        **{key: getattr(result, key) for key in ("instrument", "version", "fingerprint")},
        "candidate": result.answer.get("candidate", False),
        "check": result.check,
        "void": result.void,
    }


def _described(result: Result, in_training: bool) -> Any:
    return {
        "result": result.number,
        **result.answer,
        "measured": result.measured,
        **_origin(result),
        "references": result.references,
        "reference_history": result.history,
        "in_training": in_training,
        "history": result.corrections,
    }


def _sample_fields(sample: RecordedSample | None) -> Any:
    cells, form, spectrum = sample or ({}, None, None)
    spectra = form.spectra([spectrum]) if form and spectrum else None
    return {
        "spectrum": spectra.values[0].tolist() if spectra else None,
        "axis": None if spectra is None or spectra.axis is None else spectra.axis.tolist(),
        "columns": cells,
    }


def _row(result: Result, readable: bool) -> Row:
    known = result.references
    targets = dict.fromkeys([*result.answer.get("targets", ()), *known])
    references = {f"reference.{target}": known.get(target) for target in targets}
    blank = dict.fromkeys(("value", "interval", "probabilities"))  # A damaged result has none.
    answer = sheet_row(blank | result.answer, readable, result.void)
    first = {"id": result.id, "measured": result.measured}
    return first | answer | references | _origin(result) | {"result": result.number}


def delete_results(service: Service, request: Request[DeletionOptions]) -> DeletedResults:
    name, until = request.name, request.options.until
    service.audit.check()
    subject: VersionId | str = name
    with suppress(NotFoundError):  # A deleted model may have left results.
        subject = service.store.look_up(name)
    deleted = service.recorder.delete(name, until)
    service.announce(
        "delete_results", subject, until=until, deleted=deleted, reason=request.options.reason
    )
    return DeletedResults(model=name, deleted=deleted)
