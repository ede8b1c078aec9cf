"""Showing samples that have no reference values, and choosing which to analyse."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from ..core.data.columns import ColumnOptions
from ..core.data.spectra import check_spectra
from ..core.data.table import Skipped, Table
from ..core.data.training_set import DataOptions
from ..core.errors import InputError, LimitError
from ..core.exploration.coordinates import as_measured, principal_scores
from ..core.exploration.faults import FEWEST_SPECIMENS, Faults, find_faults
from ..core.exploration.scans import Scans
from ..core.exploration.selection import SelectionMethod, select_rows
from ..core.frozen import Notice, read_only
from ..core.model.model import Model
from ..core.numerics.arrays import Floats, Integers
from ..store.results import samples as recorded
from ..store.results.records import Filter
from . import Service
from .options import MeasuredOnOptions, SourceOptions, Time, VersionOptions
from .request import Request

_MOST_SAMPLES = 50_000


def _sole_item(value: object) -> object:
    """Unwrap a list of one. `results` is a list in other operations, so text is read as one."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


class ExploreOptions(SourceOptions, MeasuredOnOptions, VersionOptions):
    select: Annotated[int, Field(ge=1, le=2000)] | None = None
    """How many samples to send to the laboratory."""
    method: SelectionMethod = "auto"
    """How to choose them. `kennard_stone` is the field's standard, on spectra as measured."""
    model: str | None = None
    """Choose what adds most to this model's samples."""
    results: Annotated[bool, BeforeValidator(_sole_item)] = False
    """Explore the model's recorded results that have no reference value, in place of samples."""
    since: Time | None = None
    """Take only results measured at this time or after."""
    components: Annotated[int, Field(ge=1, le=20)] = 3
    """How many principal components to give scores on."""
    group: str | None = None
    """The column that marks replicates of one specimen. Default: rows with one id."""
    ignore: list[str] = []
    """Columns that are not features, as in /fit."""
    columns: dict[str, ColumnOptions] = {}
    """Each column's kind, levels and weight, as in /fit."""


@read_only
class ExploredSample:
    id: str
    scores: list[float]
    novelty: float | None
    """A sample above 1 is a gross outlier beside the others. It is null if it was not judged."""
    verdict: Literal["ok", "outlier", "unusable"]
    flags: list[Notice]


@read_only
class Exploration:
    explained: list[float]
    """Each principal component's share of the variance."""
    selected: list[str]
    """The ids to send to the laboratory, the most useful first."""
    duplicates: list[list[str]]
    """The sets of samples that have the very same values."""
    samples: list[ExploredSample]
    warnings: list[Notice]
    skipped: list[Skipped]


def explore(service: Service, request: Request[ExploreOptions]) -> Exploration:
    options, scans = request.options, _read(service, request)
    faults, new = find_faults(scans), np.flatnonzero(scans.is_new)
    chosen = np.empty(0, int)
    if options.select:
        chosen = select_rows(scans, faults.sound, options.select, options.method)
    scores, explained = principal_scores(as_measured(scans.samples)[new], options.components)
    return Exploration(
        explained=explained.tolist(),
        selected=scans.samples.ids[chosen].tolist(),
        duplicates=_duplicates(scans),
        samples=_samples(scans, faults, scores),
        warnings=[*scans.warnings, *_warnings(scans, faults, scores, chosen, options.select)],
        skipped=list(scans.skipped),
    )


def _read(service: Service, request: Request[ExploreOptions]) -> Scans:
    options = request.options
    if options.since and not options.results:
        raise InputError("`since` is for recorded results. Set `results` too, or leave it out.")
    if not (options.model or options.results or options.version or options.instrument):
        table, _ = request.batch.read(options, service.settings).attempt(check_spectra)
        _check_size(service, table.n_rows, _width(table))
        roles = options.model_dump(include={"id", "group", "ignore", "columns"})
        return Scans.alone(table, DataOptions.model_validate(roles))
    if options.ignore or options.columns:
        raise InputError("A model knows its own columns. Leave out `ignore` and `columns`.")
    name = options.model or "default"
    model = service.store.open(name, options.version).model.on(options.instrument)
    if options.results:
        table = _unchecked_results(service, request, name, model)
    else:
        table = model.training.schema.adapt(request.batch.read(options, service.settings))
        _check_size(service, table.n_rows, model.summary.n_features)
    table, queries = table.attempt(lambda rest: model.encode(rest, options.id))
    return Scans.beside(model.training, model.needed, table, queries, options.group)


def _unchecked_results(
    service: Service, request: Request[ExploreOptions], name: str, model: Model
) -> Table:
    """Return the results of one instrument that have no reference value, oldest first."""
    options, batch = request.options, request.batch
    if not batch.is_empty or options.id:
        raise InputError("`results` stand in place of samples and ids. Send it alone.")
    wanted = Filter(instrument=options.instrument or "", referenced=False, since=options.since)
    results, stored = [], {}
    with service.recorder.reading(name) as reader:
        if reader:
            _check_size(service, count := reader.count(wanted), model.summary.n_features)
            results = reader.newest(wanted, count)[::-1]
            stored = reader.samples(results)
    if not (results := [one for one in results if one.number in stored]):
        raise InputError(
            "No recorded result lacks a reference value. Predict with `record` first, or check "
            "`since` and `instrument`."
        )
    features = [column.name for column in model.training.schema.layout.columns]
    rows, ids = [stored[one.number] for one in results], [one.id for one in results]
    # One scan that today's version cannot read must not stop the choice among the others.
    return replace(recorded.join(rows, ids, features), skip_bad=True)


def _width(table: Table) -> int:
    return max((block.values.shape[1] for block in table.spectra), default=0) + len(table.columns)


def _check_size(service: Service, n_samples: int, width: int) -> None:
    if n_samples > _MOST_SAMPLES:
        raise LimitError(
            f"There are {n_samples:,} samples, and at most {_MOST_SAMPLES:,} can be explored at "
            "once. Send fewer, or narrow recorded results with `since`."
        )
    service.settings.check_unpacked(8 * n_samples * width, "the samples to explore")


def _duplicates(scans: Scans) -> list[list[str]]:
    """List each original with its new copies. The original may be one of the model's samples."""
    ids, sets = scans.samples.ids, dict[int, list[str]]()
    for row in np.flatnonzero((scans.originals != np.arange(len(ids))) & scans.is_new).tolist():
        original = int(scans.originals[row])
        sets.setdefault(original, [ids.item(original)]).append(ids.item(row))
    return list(sets.values())


def _samples(scans: Scans, faults: Faults, scores: Floats) -> list[ExploredSample]:
    sound = faults.sound
    return [
        ExploredSample(
            id=scans.samples.ids.item(row),
            scores=own,
            novelty=None if np.isnan(faults.novelty[row]) else faults.novelty.item(row),
            verdict="ok" if sound[row] else "unusable" if faults.unusable[row] else "outlier",
            flags=[faults.flags[row]] if row in faults.flags else [],
        )
        for row, own in enumerate(scores.tolist(), scans.n_known)
    ]


def _warnings(
    scans: Scans, faults: Faults, scores: Floats, chosen: Integers, select: int | None
) -> list[Notice]:
    details = {}
    if len(scores) > 1 and not scores.size:
        details["all_alike"] = "The samples are all alike, so there is nothing to show."
    elif np.isnan(faults.novelty).all():
        details["too_few_samples"] = (
            f"It takes {FEWEST_SPECIMENS} different, usable specimens to tell an outlier, so none "
            "was looked for."
        )
    new = scans.is_new & (scans.originals == np.arange(len(scans.samples)))
    found, stated = (
        len(np.unique(one[new])) for one in (scans.samples.groups, scans.stated_groups)
    )
    if found < stated:
        details["likely_replicates"] = (
            f"The samples are taken to be replicates of {found} specimens, each of which counts "
            "once. To decide this yourself, name the column of specimens as `group`."
        )
    if select and len(chosen) < select:
        details["fewer_selected"] = (
            f"`select` is {select}, but only {len(chosen)} can be chosen, as replicates count once "
            "and faulty scans and duplicates not at all."
        )
    return [Notice(code=code, detail=detail) for code, detail in details.items()]
