"""Stacks the tables of several files into one."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

import numpy as np

from ..core.data.cells import Cell, fold
from ..core.data.table import LazyTexts, Skipped, SkippedRow, Table
from ..core.errors import InputError, quote_some
from ..core.frozen import Notice
from ..core.limits import Limits
from .naming import NamedFile, name_samples, name_substances


@dataclass(frozen=True)
class Part:
    """The samples of one file. Its table has `names` only if it is an instrument's file."""

    path: str
    label: str
    table: Table
    failure: str | None = None
    """Why the file could not be read, under `skip_bad`."""


def merge(unread: Iterable[Part], limits: Limits) -> Table:
    """Stack the files, and set tables among spectra aside. A file that failed counts as a row."""
    sent: list[Part] = []
    n_rows = 0
    for part in unread:
        n_rows += part.table.n_rows
        limits.check("max_samples", n_rows, f"The number of samples, with {part.label},")
        sent.append(part)
    if all(part.failure for part in sent):
        raise InputError(
            sent[0].failure if sent else "There is no file to read. Send at least one."
        )
    sheets: dict[str, Table] = {}
    if any(part.table.spectra for part in sent):
        for one in (part for part in sent if not part.table.spectra and not part.failure):
            # Files from different folders may be sent under one name.
            name = f"{one.path} ({len(sheets) + 1})" if one.path in sheets else one.path
            sheets[name] = one.table
        sent = [part for part in sent if part.table.spectra or part.failure]
    only = sent[0].table
    if len(sent) == 1 and (only.names is None or not (only.names or sent[0].path)):
        return replace(only, names=None, sheets=sheets)
    table = replace(_stack([part for part in sent if not part.failure], limits), sheets=sheets)
    if not any(part.failure for part in sent):
        return table
    counts = [part.table.n_rows or 1 for part in sent]
    was_read = np.repeat([not part.failure for part in sent], counts)
    skipped = [
        SkippedRow(Skipped(source=part.path, detail=part.failure), start, part.path)
        for part, start in zip(sent, accumulate([0, *counts]), strict=False)
        if part.failure
    ]
    return replace(table, sent=(np.flatnonzero(was_read), len(was_read))).noting_skipped(skipped)


def _stack(parts: Sequence[Part], limits: Limits) -> Table:
    tables = [part.table for part in parts]
    starts = [0, *accumulate(table.n_rows for table in tables)]
    files = [NamedFile(part.path, part.table.n_rows, part.table.names or ()) for part in parts]
    names, spellings = name_samples(files)
    columns, notices = _stack_columns(parts, names, limits)
    formats, marks = {table.format for table in tables}, {table.decimal for table in tables}
    # No closure and no hold on the spectra, so that the table can be sent to another process.
    places = [(part.label, part.table.places) for part in parts]
    return Table(
        n_rows=starts[-1],
        columns=columns,
        spectra=tuple(block for table in tables for block in table.spectra),
        names=names,
        places=LazyTexts(starts[-1], partial(_place, starts, places)),
        typed=all(table.typed for table in tables),
        format=formats.pop() if len(formats) == 1 else "mixed",
        warnings=(*_one_of_each(w for table in tables for w in table.warnings), *notices),
        paths=[part.path for part in parts for _ in range(part.table.n_rows)],
        spellings=spellings,
        substances=name_substances(files) if all(t.names is not None for t in tables) else None,
        kinds={name: kind for table in tables for name, kind in table.kinds.items()},
        decimal=marks.pop() if len(marks) == 1 else None,
        faults={
            start + row: reason
            for start, table in zip(starts, tables, strict=False)
            for row, reason in table.faults.items()
        },
        ambiguity=next((table.ambiguity for table in tables if table.ambiguity), None),
    )


def _stack_columns(
    parts: Sequence[Part], names: Sequence[str], limits: Limits
) -> tuple[dict[str, list[Cell]], list[Notice]]:
    headers: dict[str, None] = {}
    folded: dict[str, str] = {}
    renamed: list[dict[str, list[Cell]]] = []
    for part in parts:
        own: dict[str, list[Cell]] = {}
        for name, cells in part.table.columns.items():
            header = name if name in headers else folded.get(fold(name), name)
            # Co and CO stay apart where one file has both.
            own[name if header in part.table.columns or header in own else header] = cells
        headers |= dict.fromkeys(own)
        folded = {fold(header): header for header in own} | folded
        renamed.append(own)
        limits.check("max_columns", len(headers), f"The number of columns, with {part.label},")
    limits.check_unpacked(8 * len(headers) * len(names), "all files as one table")
    columns: dict[str, list[Cell]] = {header: [] for header in headers}
    notices = []
    for part, own in zip(parts, renamed, strict=True):
        for header, cells in columns.items():
            if header in own:
                cells += own[header]
            elif fold(header) == "id":
                cells += names[len(cells) : len(cells) + part.table.n_rows]
            else:
                cells += [None] * part.table.n_rows
        if absent := [header for header in headers if header not in own and fold(header) != "id"]:
            detail = f"Other files have columns that {part.label} lacks: {quote_some(absent)}."
            notices.append(Notice(code="columns_differ", detail=f"{detail} They count as missing."))
    return columns, _one_of_each(notices)


def _place(starts: list[int], files: list[tuple[str, Sequence[str] | None]], row: int) -> str:
    index = bisect_right(starts, row) - 1
    label, places = files[index]
    if places is not None:
        return places[row - starts[index]]
    alone = starts[index + 1] - starts[index] == 1
    return label if alone else f"sample {row - starts[index] + 1} of {label}"


def _one_of_each(notices: Iterable[Notice]) -> list[Notice]:
    """Keep one warning of each code, so that a thousand files do not give a thousand."""
    by_code: dict[str, list[Notice]] = {}
    for notice in notices:
        by_code.setdefault(notice.code, []).append(notice)
    return [
        Notice(code=first.code, detail=f"{first.detail} ({len(rest)} more like this.)")
        if rest
        else first
        for first, *rest in by_code.values()
    ]
