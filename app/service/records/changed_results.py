"""Finding the training samples and adjustments that came from results which have changed since."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...core.data.schema import Queries
from ...core.errors import quote, quote_some
from ...core.frozen import Notice
from ...core.model.instruments.adjustment import Adjustment
from ...core.model.model import Model
from ...store.results.records import Filter, Result
from .judging import Encoded, encode_results

if TYPE_CHECKING:
    from ...store.results.reading import ResultReader


class _Use(NamedTuple):
    """A sample that a model keeps."""

    adjustment: Adjustment | None
    """It is None for a training sample."""
    row: int
    name: str


def outdated_uses(reader: "ResultReader", model: Model, results: Sequence[Result]) -> list[Notice]:
    """Warn of what the model took from these results before they were voided or corrected."""
    changed = [one for one in results if one.corrections or (one.revised and model.adjustments)]
    states = [state for one in changed for state in _states(one) if state.history]
    if not (used := dict(_uses(reader, model, states))):
        return []
    # A scan that was recorded twice still stands if only one of the two is void.
    ids = [one.id for one in (*changed, *used.values())]
    for use, result in _uses(reader, model, reader.named(ids, Filter(check=None))):
        if _has_same_values(use, result):
            used.pop(use, None)
    names: dict[Adjustment | None, list[str]] = {}
    for use in used:
        names.setdefault(use.adjustment, []).append(use.name)
    return [
        Notice(code="used_result_changed", detail=_detail(adjustment, own))
        for adjustment, own in names.items()
    ]


def _states(result: Result) -> Iterator[Result]:
    """Yield a result as it is, and as it was before each of its corrections."""
    yield result
    for change in reversed(result.corrections):
        old = change["old"]
        result = result._replace(
            answer=result.answer | {"id": old.get("id", result.id)},
            instrument=old.get("instrument", result.instrument),
            history=old.get("reference_history", result.history),
        )
        yield result


def _uses(
    reader: "ResultReader", model: Model, results: Sequence[Result]
) -> Iterator[tuple[_Use, Result]]:
    """Pair results with the kept samples that have their name and their very scan."""
    for batch in encode_results(reader, model, results):
        for result, row in zip(batch.results, batch.training_rows.tolist(), strict=True):
            # A sample that was in the model when it was answered did not come from this result.
            came_later = all(flag["code"] != "in_training" for flag in result.answer["flags"])
            name = str(model.training.ids[row])
            if row >= 0 and came_later and _is_name_of(name, result.specimen):
                yield _Use(None, row, name), result
        for adjustment in model.adjustments:
            if adjustment.record.instrument == batch.results[0].instrument:
                yield from _uses_in(adjustment, model, batch)


def _uses_in(adjustment: Adjustment, model: Model, batch: Encoded) -> Iterator[tuple[_Use, Result]]:
    names = adjustment.samples.record.ids
    kept = Queries(adjustment.samples.in_layout(model.training).values, names, [[] for _ in names])
    if instrument := model.on(adjustment.record.instrument).instrument:
        kept = instrument.mapped(kept)
    for result, scan in zip(batch.results, batch.queries.values, strict=True):
        specimen = result.specimen
        for row in [row for row, name in enumerate(names) if _is_name_of(name, specimen)]:
            if np.allclose(kept.values[row], scan, rtol=1e-6, atol=0, equal_nan=True):
                yield _Use(adjustment, row, names[row]), result


def _is_name_of(name: str, specimen: str) -> bool:
    """A specimen whose name was taken is kept with a date or a number after it."""
    return name == specimen or name.startswith((f"{specimen}@", f"{specimen} ("))


def _has_same_values(use: _Use, result: Result) -> bool:
    """A training sample's corrected value is left to the alarm `stale_reference`."""
    if use.adjustment is None:
        return True
    columns = use.adjustment.samples.record.columns
    return all(
        columns[target][use.row] in (None, result.references.get(target))
        for target in use.adjustment.record.targets
    )


def _detail(adjustment: Adjustment | None, names: list[str]) -> str:
    named = quote_some(dict.fromkeys(names))
    if adjustment is None:
        return (
            f"The training samples {named} came from results that have since been voided or "
            "corrected. Retire them, and add again those that are sound."
        )
    instrument = adjustment.record.instrument
    where = f" on {quote(instrument)}" if instrument else ""
    return (
        f"The bias adjustment{where} was measured on {named}, whose results or reference values "
        "have since been voided or corrected. Adjust again."
    )
