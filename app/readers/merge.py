"""Stacks the tables of several files into one."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

from ..core.data.cells import Cell, fold
from ..core.data.table import LazyTexts, Table
from ..core.errors import InputError, quote_some
from ..core.frozen import Notice
from ..core.limits import Limits
from .naming import NamedFile, name_samples


@dataclass(frozen=True)
class Part:
    """One file's samples. `table.names` is None for rows, and else holds headings, if any."""

    path: str
    label: str
    table: Table


def merge(unread: Iterable[Part], limits: Limits) -> Table:
    parts: list[Part] = []
    n_rows = 0
    for part in unread:
        n_rows += part.table.n_rows
        limits.check("max_samples", n_rows, f"The number of samples, with {part.label},")
        parts.append(part)
    if not parts:
        raise InputError("There is no file to read. Send at least one.")
    only = parts[0].table
    if len(parts) == 1 and (only.names is None or not (only.names or parts[0].path)):
        return replace(only, names=None)
    _require_spectra_in_all_or_none(parts)
    tables = [part.table for part in parts]
    names = name_samples([NamedFile(p.path, p.table.n_rows, p.table.names or ()) for p in parts])
    columns, notices = _stack_columns(parts, names, limits)
    formats = {table.format for table in tables}
    return Table(
        n_rows=n_rows,
        columns=columns,
        spectra=tuple(block for table in tables for block in table.spectra),
        names=names,
        places=_stack_places(parts, n_rows),
        typed=all(table.typed for table in tables),
        format=formats.pop() if len(formats) == 1 else "mixed",
        warnings=(*_one_of_each(w for table in tables for w in table.warnings), *notices),
    )


def _require_spectra_in_all_or_none(parts: Sequence[Part]) -> None:
    with_spectra = [part.label for part in parts if part.table.spectra]
    without = [part.label for part in parts if not part.table.spectra]
    if with_spectra and without:
        raise InputError(
            f"There are spectra in {with_spectra[0]} but none in {without[0]}. Leave that file "
            "out, or send it as `references` if it holds reference values."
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


def _stack_places(parts: Sequence[Part], n_rows: int) -> LazyTexts:
    # No closure and no hold on the spectra, so that the table can be sent to another process.
    starts = [0, *accumulate(part.table.n_rows for part in parts)]
    files = [(part.label, part.table.places) for part in parts]
    return LazyTexts(n_rows, partial(_place, starts, files))


def _place(starts: list[int], files: list[tuple[str, Sequence[str] | None]], row: int) -> str:
    index = bisect_right(starts, row) - 1
    label, places = files[index]
    if places is not None:
        return places[row - starts[index]]
    alone = starts[index + 1] - starts[index] == 1
    return label if alone else f"sample {row - starts[index] + 1} of {label}"


def _one_of_each(notices: Iterable[Notice]) -> list[Notice]:
    """A thousand files of one kind should not give a thousand warnings."""
    by_code: dict[str, list[Notice]] = {}
    for notice in notices:
        by_code.setdefault(notice.code, []).append(notice)
    return [
        Notice(code=first.code, detail=f"{first.detail} ({len(rest)} more like this.)")
        if rest
        else first
        for first, *rest in by_code.values()
    ]
