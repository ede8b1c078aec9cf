"""The way in: a reader or a writer of one model's results."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import sqlalchemy as sa

from .database import Database
from .owners import Owner
from .reading import Reader
from .tables import models
from .writing import Writer


class Archive:
    def __init__(self, database: Database) -> None:
        self.database = database

    @contextmanager
    def reader(self, owner: Owner) -> Iterator[Reader]:
        with self.database.reading() as connection:
            # No model has the number 0, so one that never came to record has no results.
            yield Reader(connection, *_find(connection, owner) or (0, 0))

    @contextmanager
    def writer(self, owner: Owner) -> Iterator[Writer]:
        with self.database.writing(owner.key) as connection:
            while (found := _find(connection, owner)) is None:
                connection.execute(models.insert(), owner._asdict() | {"counter": 0})
            yield Writer(connection, *found)

    def delete(self, owner: Owner, until: datetime | None) -> int:
        deleted = 0
        while True:
            with self.writer(owner) as writer:
                if not (count := writer.delete_some(until)):
                    return deleted
            deleted += count

    def forget(self, owner: Owner) -> None:
        self.delete(owner, None)
        with self.writer(owner) as writer:
            writer.forget()


def _find(connection: sa.Connection, owner: Owner) -> tuple[int, int] | None:
    query = sa.select(models.c.number, models.c.counter).filter_by(**owner._asdict())
    row = connection.execute(query).first()
    return row and (row.number, row.counter)
