"""Looking up one model's results."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

import sqlalchemy as sa

from .records import Filter, RecordedEvaluation, Result, spelling
from .samples import Form, Sample
from .tables import TALLIED, evaluations, forms, results, tallies

Item = TypeVar("Item")

_NEWEST_FIRST = results.c.measured.desc(), results.c.number.desc()


def in_parts(items: Sequence[Item], size: int = 500) -> Iterator[Sequence[Item]]:
    """A statement takes only so many values."""
    return (items[start : start + size] for start in range(0, len(items), size))


class Reader:
    def __init__(self, connection: sa.Connection, model: int, counter: int) -> None:
        self._connection, self._model = connection, model
        self.counter = counter
        """While it stays the same, so do the results."""

    def _where(self, table: sa.Table, wanted: Filter) -> list[sa.ColumnElement[bool]]:
        columns = table.c
        found = [columns.model == self._model]
        for name, value in asdict(wanted).items():
            if value is None:
                continue
            if name == "search":
                found.append(columns.spelling.contains(spelling(value), autoescape=True))
            elif name in ("since", "until"):
                time = columns.measured
                found.append(time >= value if name == "since" else time <= value)
            else:
                found.append(columns[name] == value)
        return found if wanted.id is None else [*found, columns.spelling == spelling(wanted.id)]

    def count(self, wanted: Filter) -> int:
        tallied = all(value is None or name in TALLIED for name, value in asdict(wanted).items())
        table, total = (
            (tallies, sa.func.sum(tallies.c.n)) if tallied else (results, sa.func.count())
        )
        query = sa.select(total).select_from(table).where(*self._where(table, wanted))
        return int(self._connection.scalar(query) or 0)

    def instruments(self, version: int) -> list[str]:
        """Those with results of a version; "" is the first."""
        where = self._where(tallies, Filter(version=version))
        query = sa.select(tallies.c.instrument).where(*where, tallies.c.n > 0).distinct()
        return sorted(self._connection.scalars(query))

    def newest(self, wanted: Filter, limit: int, offset: int = 0) -> list[Result]:
        query = self._results(wanted).order_by(*_NEWEST_FIRST).limit(limit).offset(offset)
        return self._fetch(query)

    def named(self, ids: Sequence[str], wanted: Filter) -> list[Result]:
        """Those with these ids in any letter case, oldest first."""
        spellings = sorted(set(map(spelling, ids)))
        # The times are compared here, or SQLite might go by their index and read every result.
        query = self._results(Filter())
        found = [
            one
            for part in in_parts(spellings)
            for one in self._fetch(query.where(results.c.spelling.in_(part)))
            if wanted.instrument in (None, one.instrument or "")
            and (wanted.since or one.measured) <= one.measured <= (wanted.until or one.measured)
        ]
        return sorted(found, key=lambda one: one.order)

    def _results(self, wanted: Filter) -> sa.Select[Any]:
        columns = (results.c[name] for name in Result._fields)
        return sa.select(*columns).where(*self._where(results, wanted))

    def _fetch(self, query: sa.Select[Any]) -> list[Result]:
        rows = self._connection.execute(query)
        return [Result._make(row)._replace(instrument=row.instrument or None) for row in rows]

    def samples(self, wanted: Sequence[Result]) -> dict[int, Sample]:
        """By the results' numbers. One that was deleted meanwhile is absent."""
        columns = results.c.number, results.c.cells, results.c.form, results.c.spectrum
        query = sa.select(*columns).where(results.c.model == self._model)
        rows = [
            row
            for part in in_parts([one.number for one in wanted])
            for row in self._connection.execute(query.where(results.c.number.in_(part)))
        ]
        texts = sa.select(forms.c.digest, forms.c.text).where(forms.c.model == self._model)
        known = {
            digest: Form(text)
            for part in in_parts(list({row.form for row in rows if row.form}))
            for digest, text in self._connection.execute(texts.where(forms.c.digest.in_(part)))
        }
        return {row.number: Sample(row.cells, known.get(row.form), row.spectrum) for row in rows}

    def evaluations(self, version: int, limit: int) -> list[RecordedEvaluation]:
        """Of this version and earlier ones, newest first."""
        query = sa.select(*(evaluations.c[name] for name in RecordedEvaluation._fields))
        query = query.filter_by(model=self._model).where(evaluations.c.version <= version)
        query = query.order_by(evaluations.c.measured.desc(), evaluations.c.number.desc())
        rows = self._connection.execute(query.limit(limit))
        return [RecordedEvaluation(row.version, row.instrument or None, *row[2:]) for row in rows]
