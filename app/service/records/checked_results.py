"""Reading checked results, those that have a reference value, as a table of samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ...core.data.cells import find_name
from ...core.data.schema import Schema
from ...core.data.table import Table
from ...core.errors import InputError, quote_some
from ...store.results import samples
from ...store.results.records import Filter, Result
from .. import Service
from .reference_values import reference_for
from .specimens import match_ids, specimen_numbers, split_into_specimens

if TYPE_CHECKING:
    from ...store.results.reading import ResultReader


@dataclass(frozen=True)
class CheckedResults:
    results: list[Result]
    table: Table
    """A row for each result: its sample as it was measured, under the name of its specimen, with
    a column for each target that has any values. Replicates share their key in `specimens`."""


def latest_checked(
    service: Service, name: str, schema: Schema, wanted: Filter, most: int = 1000
) -> dict[str | None, CheckedResults]:
    """Read the latest checked results that pass a filter, oldest first, by their instrument."""
    with service.recorder.reading(name) as reader:
        if reader is None:
            return {}
        instruments: dict[str | None, list[Result]] = {}
        for one in reversed(reader.newest(replace(wanted, referenced=True), most)):
            instruments.setdefault(one.instrument, []).append(one)
        tables = {key: _as_table(reader, schema, own) for key, own in instruments.items()}
    return {key: checked for key, checked in tables.items() if checked.results}


def named_checked(
    service: Service, name: str, schema: Schema, ids: Sequence[str], wanted: Filter
) -> CheckedResults:
    """Read each id's latest checked scan with its replicates, and refuse an id that has none."""
    ids = list(dict.fromkeys(ids))
    with service.recorder.reading(name) as reader:
        matches = match_ids(reader, ids, replace(wanted, check=None)) if reader else {}
        if reader is None or len(matches) < len(ids):
            unknown = quote_some(sample for sample in ids if sample not in matches)
            raise InputError(
                f"No recorded result has the id {unknown}, or only a void one. Predict with "
                "`record` first."
            )
        found = {sample: _latest_scans(results) for sample, results in matches.items()}
        checked = _as_table(reader, schema, [one for scans in found.values() for one in scans])
    read = {one.number for one in checked.results}
    if lacking := [key for key, scans in found.items() if not read & {one.number for one in scans}]:
        raise InputError(
            f"The results {quote_some(lacking)} have no reference value. Send theirs first."
        )
    return checked


def _latest_scans(results: list[Result]) -> list[Result]:
    """Keep the replicates that were measured together last, and no earlier scan of theirs."""
    if not (checked := [one for one in results if one.history]):
        return []
    specimen = split_into_specimens(checked)[-1]
    latest = {one.id: one.measured for one in specimen}
    return [one for one in specimen if one.measured == latest[one.id]]


def _as_table(reader: "ResultReader", schema: Schema, results: list[Result]) -> CheckedResults:
    """Join the results that are whole and have a value for one of the schema's targets."""
    stored, kept, rows = reader.samples(results), [], []
    for result in results:
        values = {target.name: reference_for(result, target) for target in schema.targets}
        known = {name: value for name, value in values.items() if value is not None}
        sample = stored.get(result.number)
        if sample is None or not known or (schema.layout.n_channels and sample.form is None):
            continue
        cells = sample.cells | known
        if schema.group_column and find_name(schema.group_column, cells) is None:
            cells[schema.group_column] = result.specimen
        kept.append(result)
        rows.append(sample._replace(cells=cells))
    features = [column.name for column in schema.layout.columns]
    table = samples.join(rows, [one.specimen for one in kept], features)
    specimens = list(map(str, specimen_numbers(kept).tolist()))
    return CheckedResults(kept, replace(table, specimens=specimens))
