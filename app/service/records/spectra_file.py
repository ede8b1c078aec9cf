"""Recorded samples with their reference values, as a file that /fit takes."""

from collections.abc import Mapping
from dataclasses import replace

from ...core.data.cells import Cell, find_name
from ...core.errors import InputError
from ...store import StoredModel
from ...store.results.records import Result
from ...store.results.samples import RecordedSample, join
from ..options import FormatOptions
from ..replies import File
from ..sheets import as_file, axis_headings
from .reference_values import reference_for
from .specimens import specimen_numbers


def spectra_file(
    options: FormatOptions,
    stored: StoredModel,
    results: list[Result],
    samples: Mapping[int, RecordedSample],
) -> File:
    """Write each result's specimen, reference values and features, oldest first.

    There is no other column, as a fit would take it for a feature. Spectra are as they were
    measured, but on the current version's axis and in its units, so that all have the same columns.
    """
    schema = stored.model.training.schema
    results = [one for one in reversed(results) if one.number in samples and not one.damaged]
    rows = [samples[one.number] for one in results]
    columns: dict[str, list[Cell]] = {schema.id_column or "id": list(_names(results))}
    for target in schema.targets:
        columns[target.name] = [reference_for(one, target) for one in results]
    for name in filter(None, [schema.group_column, *(one.name for one in schema.layout.columns)]):
        columns.setdefault(
            name, [one.cells.get(find_name(name, one.cells) or name) for one in rows]
        )
    headings: list[object] = list(columns)
    lines = list(map(list, zip(*columns.values(), strict=True)))
    if schema.layout.n_channels and rows:
        table = replace(join(rows, [one.id for one in results]), columns={})
        try:
            aligned = schema.align(schema.form.apply(table), stored.model.needed).values
        except InputError as error:
            raise InputError(
                f"These results do not all fit the current version's axis. {error} Narrow them "
                "with `since`, `until` or `instrument`, or ask for JSON."
            ) from None
        headings += axis_headings(schema.layout.axis.positions)
        lines = [cells + values for cells, values in zip(lines, aligned.tolist(), strict=True)]
    return as_file(options, f"{stored.version_id.name}-spectra", [headings, *lines])


def _names(results: list[Result]) -> list[str]:
    """Name each result by its specimen. A later specimen of that name gains its result's number."""
    names: dict[int, str] = {}
    taken: set[str] = set()
    numbers = specimen_numbers(results).tolist()
    for result, number in zip(results, numbers, strict=True):
        if number not in names:
            is_taken = result.specimen in taken
            names[number] = f"{result.specimen}@{result.number}" if is_taken else result.specimen
            taken.add(result.specimen)
    return [names[number] for number in numbers]
