"""The watcher's results file, and its memory of which files are done.

A file is marked done, and its rows are put in an outbox, in one SQLite transaction. The outbox is
then appended to the results, having first noted where. So a kill at any moment loses no row and
repeats none, and rows wait safely while a spreadsheet has the results locked.
"""

import json
import os
import sqlite3
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from ..core.errors import ConflictError, InputError, StorageError
from ..core.frozen import Frozen
from .sheet import as_csv
from .tables import PREDICTION_HEADINGS

STATE_SUFFIX = ".state"
HEADINGS = ("time", "file", *PREDICTION_HEADINGS, "model", "version", "sha256")

_TABLES = """
create table if not exists done (model, name, record, primary key (model, name));
create table if not exists outbox (rows);
create table if not exists appending (start);
"""


class Answered(Frozen):
    """Enough of a predicted file to tell, if it grows, which of its samples are new."""

    size: int
    sha256: str
    n_samples: int
    last_value: Any
    ends_mid_line: bool


class Done(Frozen):
    """A file as it was when it was recorded."""

    stamp: tuple[int, int, int]
    sha256: str
    answered: Answered | None
    """From the last time that it could be predicted."""
    failed_with: str | None = None
    """The options under which it could not be predicted."""


class Results:
    def __init__(self, path: Path, model: str, semicolons: bool) -> None:
        self.path, self._model, self._semicolons = path, model, semicolons
        self._header = as_csv([HEADINGS], semicolons).encode()
        self._state = path.with_name(f".{path.name}{STATE_SUFFIX}")
        with suppress(OSError), path.open("rb") as stream:
            self._check_header(stream)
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

    def record(self, name: str, done: Done, rows: Sequence[Sequence[Any]]) -> None:
        # As JSON, since a file's name need not be valid Unicode.
        entry = [self._model, json.dumps(name), done.model_dump_json()]
        with self._remembering(), self._database as database:
            database.execute("replace into done values (?, ?, ?)", entry)
            if rows:
                database.execute("insert into outbox values (?)", [json.dumps(rows)])
        self.done[name] = done

    def deliver(self) -> None:
        """Append the outbox to the results, which are open only for that long."""
        with self._remembering():
            batches = self._database.execute("select rows from outbox order by rowid").fetchall()
        if not batches and self.path.exists():
            return
        text = as_csv((row for (rows,) in batches for row in json.loads(rows)), self._semicolons)
        try:
            with self.path.open("a+b") as stream:
                stream.write(self._unwritten(stream, text.encode()))
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            raise StorageError(
                f"Cannot write {str(self.path)!r}: {error.strerror}. If it is open in a "
                "spreadsheet, close it."
            ) from None
        with self._remembering(), self._database as database:
            database.execute("delete from outbox")
            database.execute("delete from appending")

    def _unwritten(self, stream: BinaryIO, rows: bytes) -> bytes:
        def expected(start: int) -> bytes:
            return rows if start else BOM_UTF8 + self._header + rows

        end = stream.seek(0, os.SEEK_END)
        with self._remembering():
            cut_off = self._database.execute("select start from appending").fetchone()
        if cut_off and (start := cut_off[0]) <= end:
            stream.seek(start)
            if expected(start).startswith(written := stream.read()):
                return expected(start)[len(written) :]
        if end:
            self._check_header(stream)
            stream.seek(end - 1)
            if stream.read() != b"\n":  # An editor dropped it.
                end += stream.write(b"\r\n")
        with self._remembering(), self._database as database:
            database.execute("delete from appending")
            database.execute("insert into appending values (?)", [end])
        return expected(end)

    def _check_header(self, stream: BinaryIO) -> None:
        stream.seek(0)
        first = stream.readline(1000)
        cut_short = (BOM_UTF8 + self._header).startswith(first)
        if not cut_short and first.removeprefix(BOM_UTF8).strip() != self._header.strip():
            raise InputError(
                f"{str(self.path)!r} does not start with a watcher's headings, so nothing is added "
                "to it. Move it away, name another --out, or check --semicolons."
            )
