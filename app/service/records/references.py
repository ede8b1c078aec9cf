"""Matching the laboratory's values to recorded results."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

import numpy as np

from ...core.data.cells import as_text, find_name, is_missing
from ...core.data.quantities import is_censored
from ...core.data.references import LabelOptions, References, read_references
from ...core.data.schema import Schema
from ...core.data.table import Skipped, Table
from ...core.errors import InputError, quote, quote_some
from ...core.frozen import Frozen, Notice
from ...readers import ReadOptions
from ...store.results.records import Filter, Reference, Result, is_scan_of
from .. import Service
from ..request import Request
from .changed_results import outdated_uses
from .reference_values import as_history, target_columns
from .results import SinceOptions, UntilOptions
from .specimens import match_ids, split_into_specimens

_ROWS_TRIED = 200
_APART = timedelta(days=5)
"""Results this far apart may be of two specimens, as where samples are numbered by the week."""


class ReferenceOptions(ReadOptions, UntilOptions, SinceOptions, LabelOptions):
    id: str | None = None
    """The column of ids. Default: the model's, else `id`, else the one that names results."""


class Matches(Frozen):
    model: str
    matched: int
    """The number of ids that have a value and name a result."""
    n_results: int
    """The number of results that those ids name."""
    unmatched: list[str]
    warnings: list[Notice]
    skipped: list[Skipped]


def add_references(service: Service, request: Request[ReferenceOptions]) -> Matches:
    name, options = request.name, request.options
    stored = service.store.open(name)
    schema = stored.model.training.schema
    sheet = schema.adapt(request.batch.read_values(options, service.settings))
    if options.target is None and options.y is None:
        sheet = _headed_by_targets(sheet, schema)
    references = read_references(sheet, options, schema.targets, every_row=True)
    id_column = _id_column(service, request, schema, references)
    values = _by_id(references, id_column)
    service.audit.check()
    found: dict[str, list[Result]] = {}
    outdated: list[Notice] = []
    if service.recorder.count(name):
        narrowing = options.model_dump(include={"instrument", "since", "until"})
        with service.recorder.writing(stored.version_id) as writer:
            matches = match_ids(writer, list(values), Filter(check=None, **narrowing))
            found = {key: split_into_specimens(results)[-1] for key, results in matches.items()}
            pairs = [(one, _with_values(one, values[key])) for key in found for one in found[key]]
            changes = [(old, new) for old, new in pairs if new.history != old.history]
            writer.change(changes)
            outdated = outdated_uses(writer, stored.model, [new for _, new in changes])
        service.announce("references", stored.version_id, ids=list(found))
    details = dict(_about_matches(found)) | dict(_about_sheet(references, schema, id_column))
    notices = [Notice(code=code, detail=detail) for code, detail in details.items()]
    return Matches(
        model=name,
        matched=len(found),
        n_results=sum(map(len, found.values())),
        unmatched=[sample for sample in values if sample not in found],
        warnings=[*references.table.warnings, *notices, *outdated],
        skipped=list(references.table.skipped),
    )


def _headed_by_targets(sheet: Table, schema: Schema) -> Table:
    """Give each target's column the target's own name."""
    features = {column.name for column in schema.layout.columns}
    columns = target_columns(schema.targets, [one for one in sheet.columns if one not in features])
    names = {heading: target for target, heading in columns.items()}
    return replace(sheet, columns={names.get(key, key): one for key, one in sheet.columns.items()})


def _with_values(result: Result, values: list[Reference]) -> Result:
    latest = {one["target"]: (one["value"], one.get("unit")) for one in result.history}
    new = [one for one in values if latest.get(one["target"]) != (one["value"], one.get("unit"))]
    return result._replace(history=result.history + new)


def _about_matches(found: dict[str, list[Result]]) -> Iterator[tuple[str, str]]:
    """Yield the code and detail of a warning for each kind of match that could be a mistake."""
    if apart := [key for key, one in found.items() if one[-1].measured - one[0].measured > _APART]:
        detail = (
            f"Results more than {_APART.days} days apart have the ids {quote_some(apart)}, and all "
            "of them got the value. If they are different specimens, send each one's value again "
            "with `since` and `until`."
        )
        yield "repeated_id", detail
    if numbered := [key for key, results in found.items() if is_scan_of(results[0].id, key)]:
        scans = quote_some(dict.fromkeys(one.id for one in found[numbered[0]]))
        detail = (
            f"No result has the id {quote_some(numbered)}, so their numbered scans got the values: "
            f"for {quote(numbered[0])}, these are {scans}."
        )
        yield "numbered_scans", detail


def _about_sheet(
    references: References, schema: Schema, id_column: str
) -> Iterator[tuple[str, str]]:
    """Yield the code and detail of a warning for each kind of row, cell or column left unused."""
    table, gaps = references.table, np.isnan(references.values)
    ids = list(map(as_text, table.columns[id_column]))
    if blank := [ids[row] for row in np.flatnonzero(gaps.all(axis=1)) if ids[row]]:
        detail = f"These rows have no exact value, and were left out: {quote_some(blank, 30)}."
        yield "missing_target", detail
    unread = [
        f"{ids[row]}, {name}: {as_text(cell)}"
        for name, empty in zip(references.columns, gaps.T, strict=True)
        if name
        for row in np.flatnonzero(empty).tolist()
        if not (is_missing(cell := table.columns[name][row]) or is_censored(cell))
    ]
    if unread:
        yield "unread_reference", f"These cells hold no value to use: {quote_some(unread, 30)}."
    known = [id_column, *references.columns, *(one.name for one in schema.layout.columns)]
    used = {find_name(name, table.columns) for name in [*known, schema.group_column] if name}
    if unused := [name for name in table.columns if name not in used]:
        detail = (
            f"The columns {quote_some(unused, 30)} were not used, as they match none of the "
            f"model's targets: {quote_some(one.name for one in schema.targets)}."
        )
        yield "unused_column", detail


def _id_column(
    service: Service, request: Request[ReferenceOptions], schema: Schema, references: References
) -> str:
    table, options = references.table, request.options
    if options.join:
        return table.require(options.join, "join")
    if column := schema.find_id_column(table, options.id):
        return column
    spare = [name for name in table.columns if name not in references.columns]
    with service.recorder.reading(request.name) as reader:
        if reader and len(spare) > 1:
            tried = {name: [*map(as_text, table.columns[name][:_ROWS_TRIED])] for name in spare}
            spare = [name for name in spare if match_ids(reader, tried[name], Filter(check=None))]
    if len(spare) != 1:
        raise InputError(
            "It is not clear which column holds the results' ids. Head it `id`, or name it with "
            f"the option `id`. The columns are: {quote_some(table.columns, 30)}."
        )
    return spare[0]


def _by_id(references: References, column: str) -> dict[str, list[Reference]]:
    table, histories = references.table, as_history(references.targets, references.values)
    rows: dict[str, dict[str, Reference]] = {}
    for row, (cell, history) in enumerate(zip(table.columns[column], histories, strict=True)):
        if history and is_missing(cell):
            raise InputError(f"The values at {table.place(row)} have no id. Fill it in.")
        for new in history:
            new["specimen"] = sample = as_text(cell)
            if (earlier := rows.setdefault(sample, {}).setdefault(new["target"], new)) != new:
                raise InputError(
                    f"{quote(sample)} has two values of {quote(new['target'])}: "
                    f"{quote(earlier['value'])} and, at {table.place(row)}, {quote(new['value'])}. "
                    "Keep one, or send their mean."
                )
    return {sample: list(own.values()) for sample, own in rows.items()}
