"""Transactions, migrations, and a database's failures in words."""

import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Lock

import sqlalchemy as sa

from ...core.errors import StorageError, UnavailableError, VicinalError, quote
from .engines import open_engine
from .tables import REVISION, REVISION_TABLE

_PATIENCE_SECONDS = 0.5
_LOCK_SPACE = 0x56696369
"""Keeps Vicinal's advisory locks apart from those of other programs."""
_UNWRITABLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")
_ALEMBIC = Lock()
"""It keeps a migration's state in global variables."""


class Database:
    def __init__(self, url: str | None, default: Path) -> None:
        self._url, self._default = url, default
        self._engine: sa.Engine | None = None
        self._failure: VicinalError | None = None
        self._opening, self._retrying, self._turn = Lock(), Lock(), Lock()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self._reporting(), self._connect() as connection:
            yield connection

    @contextmanager
    def writing(self, subject: str) -> Iterator[sa.Connection]:
        """One at a time for a subject, among all workers. It is on the disk when the block ends."""
        with self.reading() as connection, self._locked(connection, subject):
            yield connection

    @contextmanager
    def _locked(self, connection: sa.Connection, subject: str) -> Iterator[None]:
        with ExitStack() as stack:
            if connection.dialect.name == "sqlite":
                stack.enter_context(self._turn)  # SQLite's own waiting is by ever longer sleeps.
                stack.enter_context(connection.begin())
                connection.exec_driver_sql("begin immediate")
            else:
                stack.enter_context(connection.begin())
                lock = sa.func.pg_advisory_xact_lock(_LOCK_SPACE, zlib.crc32(subject.encode()) >> 1)
                connection.execute(sa.select(lock))
            yield

    def _connect(self) -> sa.Connection:
        """After a failure one request at a time tries again, so that no threads pile up."""
        if (failure := self._failure) is None:
            return self._opened().connect()
        if not self._retrying.acquire(timeout=_PATIENCE_SECONDS):
            raise type(failure)(str(failure))
        try:
            connection = self._opened().connect()
            self._failure = None
            return connection
        finally:
            self._retrying.release()

    def _opened(self) -> sa.Engine:
        if self._engine is None:
            engine = open_engine(self._url, self._default)
            try:
                with engine.connect() as connection, self._opening:
                    self._migrate(connection)
                    self._engine = self._engine or engine
            finally:
                if self._engine is not engine:
                    engine.dispose()
        return self._engine

    def _migrate(self, connection: sa.Connection) -> None:
        # Alembic is slow to import, and a database that is up to date has no need of it.
        if sa.inspect(connection).has_table(REVISION_TABLE):
            revision = sa.table(REVISION_TABLE, sa.column("version_num"))
            if connection.scalar(sa.select(revision)) == REVISION:
                return
        connection.rollback()
        from alembic import command, config, util

        settings = config.Config(
            attributes={"connection": connection, "version_table": REVISION_TABLE}
        )
        folder = str(Path(__file__).with_name("migrations"))
        settings.set_main_option("script_location", folder.replace("%", "%%"))
        try:
            with _ALEMBIC, self._locked(connection, "migration"):
                command.upgrade(settings, "head")
        except util.CommandError as error:
            raise UnavailableError(
                f"The results database was written by a later release: {error}. Upgrade Vicinal."
            ) from error

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, OSError) as error:
            self._failure = self._in_words(getattr(error, "orig", error))
            raise self._failure from error

    def _in_words(self, error: BaseException) -> VicinalError:
        # pg8000 gives the server's reply as a dictionary, with the message under M.
        told = error.args[0] if error.args else None
        cause = quote(str(told.get("M") if isinstance(told, dict) else error), 300)
        if isinstance(error, sa.exc.TimeoutError):
            cause = "it is too slow to answer"
        if getattr(error, "sqlite_errorname", "").startswith(_UNWRITABLE):
            return StorageError(
                f"Cannot write to the results database: {cause}. Check that its disk has room "
                "and is writable, and try again."
            )
        place = "VICINAL_DATABASE_URL and its server" if self._url else "the folder .results"
        return UnavailableError(
            f"The results database cannot be used: {cause}. Check {place}, and try again. "
            "Requests that neither record nor read results still work."
        )

    def close(self) -> None:
        if self._engine:
            self._engine.dispose()
