"""Joins a table of reference values to samples by name."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..core.data.cells import Cell, as_text, find_name, fold
from ..core.data.table import Table
from ..core.errors import InputError, quote, quote_some
from ..core.frozen import Notice
from .naming import FileNames


def join_references(samples: Table, references: Table, id_column: str | None) -> Table:
    """The samples with the references' columns added, and their ids in `names`."""
    own_column = find_name(id_column or "id", samples.columns) or find_name("id", samples.columns)
    ids, spellings = _identify(samples, own_column)
    column = _join_column(references, id_column, ids, spellings)
    keys = _keys(references.columns[column])
    _refuse_duplicates(references, keys, column)
    matches = _match(ids, spellings, keys)
    rows = [row for row in matches if row is not None]
    used = set(rows)
    unused = [key or references.place(row) for row, key in enumerate(keys) if row not in used]
    if len(rows) < len(ids):
        unmatched = [name for name, row in zip(ids, matches, strict=True) if row is None]
        raise InputError(
            f"These samples have no row in `references` (column {quote(column)}): "
            f"{quote_some(unmatched, 30)}. Rows that match no sample: {quote_some(unused, 30)}. "
            "Mend the names, or leave those samples out."
        )
    added = {
        name: [cells[row] for row in rows]
        for name, cells in references.columns.items()
        if name != column
    }
    if clashes := [name for name in added if name in samples.columns]:
        raise InputError(
            f"Both the samples and `references` have the columns {quote_some(clashes)}. "
            "Keep each in one place."
        )
    if id_column is not None and find_name(id_column, samples.columns) is None:
        added = {column: list(ids), **added}
    return replace(
        samples,
        columns={**samples.columns, **added},
        names=ids,
        typed=samples.typed and references.typed,
        warnings=(*samples.warnings, *references.warnings, *_notices(keys, rows, unused)),
    )


def _keys(cells: Sequence[Cell]) -> list[str]:
    return [unicodedata.normalize("NFC", as_text(cell)) for cell in cells]


def _identify(
    samples: Table, own_column: str | None
) -> tuple[list[str], Sequence[tuple[str, ...]]]:
    """Each sample's id, and the other ways in which a reference row may name it."""
    names = samples.names
    none: list[tuple[str, ...]] = [()] * samples.n_rows
    if own_column is not None:
        return _keys(samples.columns[own_column]), none
    if names is None:
        return [str(row) for row in range(samples.n_rows)], none
    return list(names), names.spellings if isinstance(names, FileNames) else none


def _join_column(
    references: Table, wanted: str | None, ids: list[str], spellings: Sequence[tuple[str, ...]]
) -> str:
    if wanted is not None:
        return references.require(wanted, "id")
    known = {fold(name) for name in ids} | {fold(n) for names in set(spellings) for n in names}
    hits = {
        name: len(known.intersection(_loose(key) for key in _keys(cells)))
        for name, cells in references.columns.items()
    }
    named_id = find_name("id", references.columns)
    best = max(hits, key=hits.__getitem__, default=None)
    if named_id is not None and (hits[named_id] or not any(hits.values())):
        return named_id
    if best is None or not hits[best]:
        raise InputError(
            f"No column of `references` ({quote_some(references.columns)}) holds the samples' "
            f"names, which are {quote_some(ids)}. Add one, named id."
        )
    rivals = [name for name, count in hits.items() if count == hits[best]]
    pairings = {tuple(_match(ids, spellings, _keys(references.columns[name]))) for name in rivals}
    if len(pairings) > 1:
        raise InputError(
            f"The columns {quote_some(rivals)} of `references` all hold the samples' names. "
            "Choose one with `id`."
        )
    return best


def _loose(key: str) -> str:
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
    """Each sample's reference row: by an exact spelling, or else by one in any letter case."""
    exact = {key: [row] for row, key in enumerate(keys) if key}
    loose: dict[str, list[int]] = {}
    taken = set(ids).union(*set(spellings))
    for key, rows in exact.items():
        # A row that names one sample exactly is not lent to another that differs in case.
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
            f"These rows of `references` each serve several samples: {quote_some(shared)}. "
            "If those are replicates, mark them with `group`."
        )
        notices.append(Notice(code="shared_references", detail=detail))
    return notices
