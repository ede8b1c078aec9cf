"""Voiding a recorded result, or correcting its id, instrument or time."""

from typing import Annotated, Any, NotRequired, cast

from pydantic import StringConstraints

from ...core.data.cells import tidy
from ...core.errors import InputError, NotFoundError, quote
from ...core.frozen import Frozen, Notice
from ...store.results.records import Result, ResultChange
from .. import Service
from ..changing.options import Reason
from ..request import Request
from .audit import caller
from .changed_results import outdated_uses
from .options import PastTime
from .reference_values import now_as_text
from .results import RecordedResult, describe
from .specimens import could_name

_LONGEST_NUMBER = 18


class CorrectionOptions(Frozen):
    reason: Reason
    """Why the result is changed."""
    void: bool | None = None
    """True takes the result out of every chart and count. False puts it back."""
    id: Annotated[str, StringConstraints(min_length=1, max_length=255, pattern=r"\S")] | None = None
    """The sample's right id."""
    instrument: str | None = None
    """The instrument that really measured it. Empty means the model's own."""
    measured: PastTime | None = None
    """When it was really measured, in ISO 8601."""


class CorrectedResult(RecordedResult):
    warnings: NotRequired[list[Notice]]
    """It is there if a training sample or an adjustment still holds the result as it was."""


def correct_result(service: Service, request: Request[CorrectionOptions]) -> CorrectedResult:
    name, number, options = request.name, request.path["result"], request.options
    stored = service.store.open(name)
    stored.model.on(options.instrument or None)  # This refuses an unknown instrument.
    wanted = options.model_dump(include={"void", "id", "measured"}, exclude_none=True)
    if options.id:
        wanted["id"] = tidy(options.id)
    if "instrument" in options.model_fields_set:
        wanted["instrument"] = options.instrument or None
    if not wanted:
        raise InputError(
            "There is nothing to change. Send `void`, `id`, `instrument` or `measured`."
        )
    absent = NotFoundError(f"The model {quote(name)} has no result {quote(number)}.")
    if not (number.isdecimal() and len(number) <= _LONGEST_NUMBER and service.recorder.count(name)):
        raise absent
    service.audit.check()
    with service.recorder.writing(stored.version_id) as writer:
        if (result := writer.numbered(int(number))) is None:
            raise absent
        if result.damaged:
            raise InputError(f"Result {number} is damaged. Restore the database from a backup.")
        changed = _corrected(result, wanted, options.reason, caller.get().name)
        if changed is not result:
            writer.change([(result, changed)])
        (described,) = describe(writer, stored.model, [changed])
        warnings = outdated_uses(writer, stored.model, [changed])
    if changed is not result:
        change = changed.corrections[-1]
        details = {"reason": change["reason"], "old": change["old"], "new": change["new"]}
        service.announce("correct_result", stored.version_id, result=result.number, **details)
    reply = cast(CorrectedResult, described)
    if warnings:
        reply["warnings"] = warnings
    return reply


def _corrected(result: Result, wanted: dict[str, Any], reason: str, by: str | None) -> Result:
    """Return the result with the change in its history, or itself if nothing would change."""
    if not (new := {key: one for key, one in wanted.items() if getattr(result, key) != one}):
        return result
    old = {key: getattr(result, key) for key in new}
    changed = result._replace(**{key: one for key, one in new.items() if key != "id"})
    if "id" in new:
        # What the laboratory sent for the wrong id belongs to another specimen.
        kept = [
            one for one in result.history if could_name(one.get("specimen", new["id"]), new["id"])
        ]
        if kept != result.history:
            old["reference_history"], new["reference_history"] = result.history, kept
        naming = "column" if result.naming == "row" else result.naming
        changed = changed._replace(
            answer=result.answer | {"id": new["id"]}, history=kept, naming=naming
        )
    correction = ResultChange(time=now_as_text(), by=by, reason=reason, old=old, new=new)
    return changed._replace(corrections=[*result.corrections, correction])
