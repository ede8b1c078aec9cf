"""The watcher's results file, and its memory of which files are done.

A file is marked done, and its rows are put in an outbox, in one SQLite transaction. The outbox is
then appended to the results, having first noted where. So a kill at any moment loses no row and
repeats none, and rows wait safely while a spreadsheet has the results locked.

A copy of each file is kept from just before it is sent until that transaction. If the reply never
comes, the service may have recorded it, and knows a repeat only if the very same bytes are sent.
"""

import csv
import json
import os
import re
import shutil
import sqlite3
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout
from pydantic import ConfigDict

from ..client.tables import PREDICTION_HEADINGS
from ..core.errors import ConflictError, InputError, StorageError
from ..core.frozen import Frozen
from ..service.sheets import Row, as_csv, plain

STATE_SUFFIX = ".state"
HEADINGS = ("time", "file", *PREDICTION_HEADINGS, "model", "version", "sha256")
"""Several targets, an instrument or an identification add columns after these."""

_LONGEST_HEADER = 100_000
_TABLES = """
create table if not exists done (model, name, record, primary key (model, name));
create table if not exists sent (model, name, content, primary key (model, name));
create table if not exists outbox (rows);
create table if not exists appending (start);
"""
_FORGET_SENT = "delete from sent where model = ? and name = ?"


class PredictedFile(Frozen):
    """What is remembered of a predicted file, to tell its new rows when it is saved again."""

    model_config = ConfigDict(extra="ignore")

    size: int
    sha256: str
    n_samples: int
    rows: list[str] | None = None
    """A digest of each row that has been answered. An earlier release kept only their number."""
    skipped: list[str] = []
    """The reasons why rows were skipped, which have been reported."""


class Done(Frozen):
    """A file as it was when it was recorded."""

    stamp: tuple[int, int, int]
    sha256: str
    answered: PredictedFile | None
    """This dates from the last time that the file could be predicted."""
    failed_with: str | None = None
    """The options under which it could not be predicted."""


class ResultsFile:
    def __init__(self, path: Path, model: str, semicolons: bool) -> None:
        self.path, self._model, self._semicolons = path, model, semicolons
        self._state = path.with_name(f".{path.name}{STATE_SUFFIX}")
        with suppress(OSError), path.open("rb") as stream:
            self._read_headings(stream)
        with ExitStack() as stack, self._remembering():
            try:
                stack.enter_context(FileLock(f"{self._state}.lock", timeout=0))
            except Timeout:
                raise ConflictError(f"Another watcher is writing {str(path)!r}.") from None
            self._database = stack.enter_context(closing(sqlite3.connect(self._state)))
            self._database.executescript(_TABLES)
            known = self._database.execute("select name, record from done where model = ?", [model])
            self.done = {json.loads(name): Done.model_validate_json(one) for name, one in known}
            self._opened = stack.pop_all()

    def close(self) -> None:
        self._opened.close()

    @contextmanager
    def _remembering(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise StorageError(
                f"Cannot keep the list of finished files in {str(self._state)!r} ({error}). "
                "Check the disk and the folder's permissions, or name another --out."
            ) from None

    def note_sent(self, name: str, content: bytes) -> None:
        entry = [self._model, json.dumps(name), content]
        with self._remembering(), self._database as database:
            database.execute("insert or ignore into sent values (?, ?, ?)", entry)

    def forget_sent(self, name: str) -> None:
        with self._remembering(), self._database as database:
            database.execute(_FORGET_SENT, [self._model, json.dumps(name)])

    def unanswered(self) -> dict[str, bytes]:
        """Give the content of each file that was sent, and whose reply was not kept."""
        with self._remembering():
            found = self._database.execute(
                "select name, content from sent where model = ?", [self._model]
            )
            return {json.loads(name): content for name, content in found}

    def record(self, name: str, done: Done, rows: Sequence[Row]) -> None:
        # As JSON, since a file's name need not be valid Unicode.
        entry = [self._model, json.dumps(name), done.model_dump_json()]
        with self._remembering(), self._database as database:
            database.execute("replace into done values (?, ?, ?)", entry)
            database.execute(_FORGET_SENT, entry[:2])
            if rows:
                database.execute("insert into outbox values (?)", [json.dumps(rows)])
        self.done[name] = done

    def deliver(self) -> None:
        """Append the outbox to the results, which are open only for that long."""
        while True:
            with self._remembering():
                found = self._database.execute("select rowid, rows from outbox order by rowid")
                batches = {number: list(map(_named, json.loads(rows))) for number, rows in found}
            if not batches and self.path.exists():
                return
            try:
                last = self._append(batches)
            except OSError as error:
                raise StorageError(
                    f"Cannot write {str(self.path)!r}: {error.strerror}. If it is open in a "
                    "spreadsheet, close it."
                ) from None
            with self._remembering(), self._database as database:
                database.execute("delete from outbox where rowid <= ?", [last])
                database.execute("delete from appending")

    def _append(self, batches: dict[int, list[Row]]) -> int:
        """Append batches until one needs a new column, and return the number of the last."""
        headings = self._make_columns(next(iter(batches.values()), []))
        rows, last = [], 0
        for number, batch in batches.items():
            if any(_heading(key) not in headings for row in batch for key in row):
                break
            rows += [{_heading(key): cell for key, cell in row.items()} for row in batch]
            last = number
        text = as_csv(([row.get(key) for key in headings] for row in rows), self._semicolons)
        with self.path.open("a+b") as stream:
            stream.write(self._unwritten(stream, text.encode()))
            stream.flush()
            os.fsync(stream.fileno())
        return last

    def _make_columns(self, rows: list[Row]) -> list[str]:
        """Give the file a column for each cell of these rows, and return its headings."""
        with self.path.open("a+b") as stream:
            found = self._read_headings(stream)
            wanted = (_heading(key) for row in rows for key in row)
            headings = list(dict.fromkeys([*(found or HEADINGS), *wanted]))
            if headings == found:
                return headings
            header = BOM_UTF8 + as_csv([headings], self._semicolons).encode()
            with self._remembering(), self._database as database:
                database.execute("delete from appending")
            if not found:
                stream.truncate(0)
                stream.write(header)
                return headings
            with (draft := self._state.with_suffix(".tmp")).open("wb") as copy:
                copy.write(header)
                shutil.copyfileobj(stream, copy)
                copy.flush()
                os.fsync(copy.fileno())
        shutil.copymode(self.path, draft)
        draft.replace(self.path)
        return headings

    def _unwritten(self, stream: BinaryIO, rows: bytes) -> bytes:
        end = stream.seek(0, os.SEEK_END)
        with self._remembering():
            cut_off = self._database.execute("select start from appending").fetchone()
        if cut_off and (start := cut_off[0]) <= end:
            stream.seek(start)
            if not start:
                stream.readline()
            if rows.startswith(written := stream.read()):
                return rows[len(written) :]
        stream.seek(end - 1)
        if stream.read() != b"\n":  # An editor dropped it.
            end += stream.write(b"\r\n")
        with self._remembering(), self._database as database:
            database.execute("delete from appending")
            database.execute("insert into appending values (?)", [end])
        return rows

    def _read_headings(self, stream: BinaryIO) -> list[str]:
        """Return the file's headings, or none if it is empty or ends within them."""
        stream.seek(0)
        first = stream.readline(_LONGEST_HEADER)
        usual = BOM_UTF8 + as_csv([HEADINGS], self._semicolons).encode()
        if usual[:-1].startswith(first):
            return []
        line = first.decode("utf-8-sig", "replace").splitlines()[0].replace("\0", "")
        headings = next(csv.reader([line], delimiter=";" if self._semicolons else ","), [])
        if tuple(headings[: len(HEADINGS)]) != HEADINGS:
            raise InputError(
                f"{str(self.path)!r} does not start with a watcher's headings, so nothing is added "
                "to it. Move it away, name another --out, or check --semicolons."
            )
        return headings


def _named(row: Row | list[Any]) -> Row:
    """Name the cells of a row. An outbox that Vicinal 1.0 stored holds rows as lists."""
    return row if isinstance(row, dict) else dict(zip(HEADINGS, row, strict=True))


@cache
def _heading(key: str) -> str:
    """Return a heading as it reads back, since CSV escapes some characters of a name."""
    return plain(re.sub("[,;]", " ", key))
