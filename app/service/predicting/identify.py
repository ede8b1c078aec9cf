"""Naming the substance of each spectrum, and checking what its label claims."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from ...core.data.cells import Cell, as_text, is_missing
from ...core.data.columns import Label
from ...core.errors import InputError, quote, quote_some
from ...core.frozen import Notice
from ...core.identification.mixtures import MOST_COMPONENTS
from ...core.model.calibration import Calibration
from ...core.model.identifying.queries import LibraryQuestion, identifier_of, nearest_names
from .. import Service
from ..options import FormatOptions, TargetOptions
from ..replies import File
from ..request import Request
from ..sheets import answers_as_file
from .identifications import Identification, identifications
from .notes import add_notes, kept_columns
from .options import KeepOptions, RecordOptions
from .recording import record
from .submission import Answered, Submission

_AUDITED = "id", "identity", "decision", "claimed", "confirmed", "components", "notes"
_MOST_SUGGESTED = 10
"""Nearest names are sought for this many claims of a batch, as each is a pass over all names."""


class IdentifyOptions(FormatOptions, KeepOptions, TargetOptions, RecordOptions):
    k: Annotated[int, Field(ge=1, le=1000)] = 5
    """How many substances to list as hits."""
    claimed: Label | None = None
    """The name on the label, for all samples."""
    claimed_column: str | None = None
    """The column that holds each sample's claimed name."""
    mixture: Annotated[int, Field(ge=1, le=MOST_COMPONENTS)] | None = None
    """List the components of every sample, and at most so many."""
    spectra: bool = False
    """Add the sample's spectrum and those of its hits, on the model's `axis`."""

    @model_validator(mode="after")
    def _one_claim(self) -> Self:
        if self.claimed is not None and self.claimed_column is not None:
            raise ValueError("give `claimed` or `claimed_column`, not both")
        return self


class Identifications(Answered):
    results: list[Identification]
    axis: list[float] | None
    """It is given with the option `spectra`."""
    recorded: bool


def identify(service: Service, request: Request[IdentifyOptions]) -> Identifications | File:
    options, submission = request.options, Submission.read(service, request, partial=True)
    calibration, table = submission.model.calibration(options.target), submission.table
    axis = identifier_of(calibration).samples.layout.axis.positions
    n_hits = min(options.k, len(calibration.target.classes)) * table.n_rows
    service.settings.check("max_neighbours", n_hits, "k × the number of samples")
    if options.spectra:
        service.settings.check_unpacked(64 * len(axis) * (n_hits + table.n_rows), "the spectra")
    claimed = options.claimed
    if not is_missing(claimed) and calibration.levels.find(claimed) is None:
        raise InputError(_not_in_library(calibration, claimed))
    column = options.claimed_column and table.require(options.claimed_column, "claimed_column")
    kept = kept_columns(table, options.keep)

    search = LibraryQuestion(options.k, options.alarm_rate, options.mixture)
    submission, found = submission.answer(
        lambda block: identifications(calibration, block, search, options.spectra)
    )
    claims = submission.table.columns[column] if column else [claimed] * len(found)
    _check_claims(calibration, found, claims)
    if kept:
        add_notes(found, submission.table, kept)
    submission.audit("identify", lambda: {"results": list(map(_audited, found))})
    recorded = record(submission, options, found)
    drawn = axis.tolist() if options.spectra else None
    heading = submission.heading()
    reply: Identifications = {**heading, "results": found, "axis": drawn, "recorded": recorded}
    return reply if options.format == "json" else answers_as_file(options, reply)


def _check_claims(
    calibration: Calibration, answers: list[Identification], claims: Sequence[Cell]
) -> None:
    """Confirm each claim that its sample is identified as, and flag the others."""
    absent: dict[Cell, str] = {}
    for answer, claim in zip(answers, claims, strict=True):
        if (code := _class_of(calibration, claim)) is not None:
            answer["claimed"] = name = calibration.target.label(code)
            detail = _why_not_confirmed(answer, name)
        elif is_missing(claim):
            continue
        else:
            answer["claimed"] = as_text(claim)
            if claim not in absent:
                absent[claim] = _not_in_library(calibration, claim, len(absent) < _MOST_SUGGESTED)
            detail = absent[claim]
        answer["confirmed"] = detail is None
        if detail:
            answer["flags"].append(Notice(code="not_confirmed", detail=detail))


def _class_of(calibration: Calibration, claim: Cell) -> int | None:
    try:
        return calibration.levels.find(claim)
    except InputError:  # Its spelling is near to that of several classes.
        return None


def _why_not_confirmed(answer: Identification, name: Label) -> str | None:
    if answer["identity"] is not None:
        if answer["identity"] == name:
            return None
        reason = f"It is identified as {quote(answer['identity'])}"
    elif answer["decision"] == "mixture":
        reason = "It is a mixture"
    elif any(hit["fits"] and hit["name"] == name for hit in answer["hits"]):
        reason = "It fits the label, but is not shown to be that substance alone"
    else:
        reason = "It does not fit the label"
    return f"{reason}, so {quote(name)} is not confirmed."


def _not_in_library(calibration: Calibration, claim: Cell, suggest: bool = True) -> str:
    detail = f"The name {quote(claim)} is not in the library, so it cannot be confirmed."
    if not suggest:
        return detail
    names = nearest_names(calibration.target, as_text(claim))
    return f"{detail} The nearest names are: {quote_some(names)}."


def _audited(answer: Identification) -> dict[str, object]:
    return {key: value for key, value in answer.items() if key in _AUDITED}
