"""Joins a table of reference values to samples by name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..core.data.cells import Cell, as_text, find_name, fold
from ..core.data.table import Join, Skipped, Table
from ..core.errors import InputError, quote, quote_some
from ..core.frozen import Notice
from .options import ReadOptions, named_targets
from .source import apply_options

_WHOLE_NUMBER = re.compile(r"([0-9]+)(?:\.0)?")
_RIVAL_SHARE = 0.8
"""A column that names this share as many samples as the best may be the true key, with typos."""


def attach_references(
    samples: Table, references: Table | None, options: ReadOptions, id_column: str | None = None
) -> Table:
    """Join the samples to `references`, or else to a sheet that came among their files."""
    sheets = samples.sheets
    if references is None and not sheets:
        return samples
    samples = replace(samples, sheets={})
    if references is not None:
        if sheets:
            detail = f"`references` was used, and not {quote_some(sheets)} among the spectra."
            samples = samples.warn("sheet_unused", detail)
        return _join(samples, references, "references", id_column, options)
    if len(sheets) > 1:
        raise InputError(
            f"There are no spectra in {quote_some(sheets)}. Beside spectra, send one table of "
            "reference values at most."
        )
    ((name, sheet),) = sheets.items()
    try:
        return _join(samples, apply_options(sheet, options), name, id_column, options)
    except _NoKeyError as error:
        reason = f"There are spectra in other files but none in {quote(name)}. {error}"
        if not options.skip_bad:
            raise InputError(reason) from None
        return replace(samples, skipped=(*samples.skipped, Skipped(source=name, detail=reason)))


class _NoKeyError(InputError):
    """No column of a sheet names the samples."""


def _join(
    samples: Table, references: Table, source: str, id_column: str | None, options: ReadOptions
) -> Table:
    """Add the columns of `references` to the samples, and put their ids in `names`."""
    own_column = find_name(id_column or "id", samples.columns) or find_name("id", samples.columns)
    ids, spellings = _identify(samples, own_column)
    hits, wanted = _count_hits(references, ids, spellings), options.join
    if wanted:
        column = references.require(wanted, "join")
    elif id_column and (own_column is None or find_name(id_column, references.columns)):
        column = references.require(id_column, "id")
    else:
        column = _choose(references, _without_targets(hits, options), ids, spellings)
    keys = _keys(references.columns[column])
    _refuse_duplicates(references, keys, column)
    matches = _match(ids, spellings, keys)
    used = set(matches)
    unused = [key or references.place(row) for row, key in enumerate(keys) if row not in used]
    unmatched = {sample: ids[sample] for sample, row in enumerate(matches) if row is None}
    if unmatched and (not samples.skip_bad or len(unmatched) == len(ids)):
        raise InputError(
            f"These samples have no row in `references` (column {quote(column)}): "
            f"{quote_some(unmatched.values(), 30)}. Rows that match no sample: "
            f"{quote_some(unused, 30)}. Mend the names, or leave those samples out."
        )
    added = {
        name: [None if row is None else cells[row] for row in matches]
        for name, cells in references.columns.items()
        if name != column and not (own_column and fold(name) == fold(own_column))
    }
    if clashes := [name for name in added if name in samples.columns]:
        raise InputError(
            f"Both the samples and `references` have the columns {quote_some(clashes)}. "
            "Keep each in one place."
        )
    if id_column is not None and find_name(id_column, [*samples.columns, *added]) is None:
        added = {column: list(ids), **added}
    notices = _notices(keys, [row for row in matches if row is not None], unused)
    if fold(column) != "id" and "id" in map(fold, hits) and not (wanted or id_column):
        detail = f"`references` was joined on {quote(column)}, which names the samples best."
        notices.append(Notice(code="joined_on", detail=detail))
    joined = replace(
        samples,
        columns={**samples.columns, **added},
        names=ids,
        specimens=["" if row is None else keys[row] for row in matches],
        typed=samples.typed and references.typed,
        warnings=(*samples.warnings, *references.warnings, *notices),
        kinds={**references.kinds, **samples.kinds},
        decimal=references.decimal,
        skipped=(*samples.skipped, *references.skipped),
        join=Join(
            source=source,
            column=column,
            matches=hits,
            unmatched_samples=list(unmatched.values()),
            unmatched_rows=unused,
        ),
    )
    return joined.skip(
        {
            sample: f"The sample {quote(name)} has no row in `references` (column {quote(column)})."
            for sample, name in unmatched.items()
        }
    )


def _keys(cells: Sequence[Cell]) -> list[str]:
    return [unicodedata.normalize("NFC", as_text(cell)) for cell in cells]


def _identify(
    samples: Table, own_column: str | None
) -> tuple[list[str], Sequence[tuple[str, ...]]]:
    """Give each sample's id, and the other ways in which a reference row may name it."""
    names = samples.names
    none: list[tuple[str, ...]] = [()] * samples.n_rows
    if own_column is not None:
        return _keys(samples.columns[own_column]), none
    if names is None:
        return list(map(str, samples.row_numbers.tolist())), none
    return list(names), samples.spellings or none


def _count_hits(
    references: Table, ids: list[str], spellings: Sequence[tuple[str, ...]]
) -> dict[str, int]:
    """Count the samples that each column names."""
    owners: dict[str, list[int]] = {}
    for sample, (name, others) in enumerate(zip(ids, spellings, strict=True)):
        for spelling in {name, *others}:
            owners.setdefault(_loose(spelling), []).append(sample)
    return {
        name: len({one for key in {*map(_loose, _keys(cells))} for one in owners.get(key, ())})
        for name, cells in references.columns.items()
    }


def _without_targets(hits: dict[str, int], options: ReadOptions) -> dict[str, int]:
    """Rule out the targets as keys, since whole reference values may equal ids by chance."""
    if len(hits) == 2 and hits.get(key := find_name("id", hits) or ""):
        return {key: hits[key]}
    targets = named_targets(options) or {"y"}
    return {name: count for name, count in hits.items() if fold(name) not in targets}


def _choose(
    references: Table, hits: dict[str, int], ids: list[str], spellings: Sequence[tuple[str, ...]]
) -> str:
    """Choose the column that names most samples, unless another rivals it in other rows."""
    if not any(hits.values()):
        raise _NoKeyError(
            f"No column of `references` ({quote_some(references.columns)}) holds the samples' "
            f"names, which are {quote_some(ids)}. Add one, named id."
        )
    keys = {name: _keys(references.columns[name]) for name in hits if hits[name]}
    # A column that repeats itself, such as a count, is no key.
    unique = [name for name, own in keys.items() if len({*own} - {""}) == len(own) - own.count("")]
    best = max(keys, key=lambda name: (hits[name], fold(name) == "id", name in unique))
    rivals = [name for name in unique if name != best and hits[name] >= _RIVAL_SHARE * hits[best]]
    for rival in rivals:
        pairs = zip(*(_match(ids, spellings, keys[name]) for name in (best, rival)), strict=True)
        if any(None not in rows and rows[0] != rows[1] for rows in pairs):
            raise InputError(
                f"The columns {quote(best)} and {quote(rival)} of `references` both hold the "
                "samples' names, but in different rows. Choose one with `join`."
            )
    return best


def _loose(key: str) -> str:
    """Give the spelling in which ids match loosely. A spreadsheet turns 007 into 7 or 7.0."""
    if number := _WHOLE_NUMBER.fullmatch(key):
        return number[1].lstrip("0") or "0"
    return fold(key).replace("\\", "/")


def _refuse_duplicates(references: Table, keys: list[str], column: str) -> None:
    first: dict[str, int] = {}
    for row, key in enumerate(keys):
        if key and first.setdefault(key, row) != row:
            raise InputError(
                f"{quote(key)} is in column {quote(column)} of `references` twice: at "
                f"{references.place(first[key])} and {references.place(row)}. Keep one."
            )


def _match(
    ids: list[str], spellings: Sequence[tuple[str, ...]], keys: list[str]
) -> list[int | None]:
    """Find each sample's reference row, by an exact spelling or else by a loose one."""
    exact = {key: [row] for row, key in enumerate(keys) if key}
    loose: dict[str, list[int]] = {}
    taken = set(ids).union(*set(spellings))
    for key, rows in exact.items():
        # A row that names one sample exactly is not lent to another that is spelt like it.
        if key not in taken:
            loose.setdefault(_loose(key), []).extend(rows)
    matches: list[int | None] = []
    for name, others in zip(ids, spellings, strict=True):
        if name in exact and name not in others:
            rows = exact[name]  # One spectrum's own row goes before that of its whole file.
        else:
            names = dict.fromkeys((name, *others))
            rows = [row for text in names for row in exact.get(text, ())]
            rows = rows or [r for text in {*map(_loose, names)} for r in loose.get(text, ())]
        if len(rows) > 1:
            raise InputError(
                f"The sample {quote(name)} matches several rows of `references`: "
                f"{quote_some(keys[row] for row in sorted(rows))}. Keep one."
            )
        matches.append(rows[0] if rows else None)
    return matches


def _notices(keys: list[str], rows: list[int], unused: list[str]) -> list[Notice]:
    notices = []
    if unused:
        detail = f"These rows of `references` match no sample: {quote_some(unused, 30)}."
        notices.append(Notice(code="unmatched_references", detail=detail))
    if shared := [keys[row] for row, count in Counter(rows).items() if count > 1]:
        detail = (
            f"These rows of `references` each serve several samples: {quote_some(shared)}. Those "
            "are taken as replicates and validated together. Name a `group` if they are not."
        )
        notices.append(Notice(code="shared_references", detail=detail))
    return notices
