"""Finding the training samples whose reference value has been corrected since they were added."""

from collections.abc import Iterator
from datetime import datetime
from math import isnan
from typing import TYPE_CHECKING
from urllib.parse import quote as quote_in_url

from pydantic_core import to_json

from ...core.data.cells import as_text
from ...core.data.target import Target
from ...core.diagnostics.control_charts import Alarm
from ...core.errors import quote
from ...store import StoredModel
from ...store.results.records import Result
from .judging import encode_results
from .reference_values import reference_for

if TYPE_CHECKING:
    from ...store.results.reading import ResultReader


def stale_references(
    reader: "ResultReader", stored: StoredModel, revised: list[Result]
) -> list[Alarm]:
    """Raise an alarm for each training sample and target that still has a replaced value."""
    alarms = {
        (alarm.target, alarm.detail): alarm
        for batch in encode_results(reader, stored.model, revised)
        for result, row in zip(batch.results, batch.training_rows.tolist(), strict=True)
        if row >= 0
        for alarm in _alarms(stored, result, row)
    }
    return list(alarms.values())


def _alarms(stored: StoredModel, result: Result, row: int) -> Iterator[Alarm]:
    training = stored.model.training
    sample = str(training.ids[row])
    for target, y in zip(training.schema.targets, training.references[row].tolist(), strict=True):
        if isnan(y) or (latest := reference_for(result, target)) is None:
            continue
        sent = [one for one in result.history if one["target"] == target.name]
        fitted = as_text(target.label(y))
        if fitted != as_text(latest) and fitted in (as_text(one["value"]) for one in sent):
            yield Alarm(
                code="stale_reference",
                detail=_detail(stored.version_id.name, sample, target, y, latest),
                target=target.name,
                instrument=result.instrument,
                sample=sample,
                since=datetime.fromisoformat(sent[-1]["received"]),
            )


def _detail(model: str, sample: str, target: Target, y: float, latest: object) -> str:
    body = to_json({"values": {target.name: latest}}).decode()
    return (
        f"The training sample {quote(sample)} has {quote(target.label(y))} as its "
        f"{quote(target.name)}, which the laboratory has since corrected to {quote(latest)}. To "
        f"mend it, send {body} to PATCH /models/{model}/samples/{quote_in_url(sample)}."
    )
