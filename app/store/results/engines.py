"""From a URL to SQLAlchemy's engine."""

import getpass
import logging
import ssl
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ...core.errors import UnavailableError, quote_some
from ..disk import writing
from ..workspace import file_lock

_NETWORK_SECONDS = 10
_LOCK_SECONDS = 30
_PARAMETERS = {"host", "sslmode", "sslrootcert", "connect_timeout", "application_name"}


def open_engine(setting: str | None, default: Path) -> sa.Engine:
    if setting is None:
        return _sqlite(default)
    try:
        url = sa.make_url(setting)
    except (sa.exc.ArgumentError, ValueError):
        raise _refusal("is no URL") from None
    kind = url.drivername.partition("+")[0]
    if kind == "sqlite" and url.database not in (None, "", ":memory:"):
        return _sqlite(Path(str(url.database)).absolute())
    if kind not in ("postgresql", "postgres"):
        raise _refusal("names neither a PostgreSQL database nor a SQLite file")
    return _postgresql(url)


def _refusal(fault: str) -> UnavailableError:
    # The setting is not quoted, as it holds a password.
    return UnavailableError(
        f"VICINAL_DATABASE_URL {fault}. Write it as postgresql://user:password@host/database."
    )


def _sqlite(path: Path) -> sa.Engine:
    with writing("the results database"):
        path.parent.mkdir(parents=True, exist_ok=True)
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        # `Database` begins transactions itself, as the driver would not take the lock in time.
        connect_args={"timeout": _LOCK_SECONDS, "isolation_level": None},
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        # A change of the journal's mode does not wait for another process that makes it too.
        with file_lock(path.with_suffix(".lock")):
            connection.execute("pragma journal_mode = wal").fetchall()
        connection.execute("pragma synchronous = full")

    return engine


def _postgresql(url: sa.URL) -> sa.Engine:
    if find_spec("pg8000") is None:
        raise UnavailableError('PostgreSQL needs its driver: pip install "vicinal[postgres]".')
    query = {name: values[-1] for name, values in url.normalized_query.items()}
    if unknown := query.keys() - _PARAMETERS:
        raise _refusal(f"has the unknown parameters {quote_some(sorted(unknown))}")
    if not (seconds := query.get("connect_timeout", "0")).isdecimal():
        raise _refusal("has a connect_timeout that is no whole number")
    host = query.get("host") or url.host or "localhost"
    arguments = {
        "timeout": int(seconds) or _NETWORK_SECONDS,
        "application_name": query.get("application_name", "vicinal"),
        "ssl_context": _encryption(query.get("sslmode", "prefer"), query.get("sslrootcert")),
    }
    if host.startswith("/"):
        arguments["unix_sock"] = f"{host}/.s.PGSQL.{url.port or 5432}"
    user = url.username or getpass.getuser()
    engine = sa.create_engine(
        url.set(drivername="postgresql+pg8000", username=user, host=host, query={}),
        connect_args=arguments,
        pool_pre_ping=True,
        pool_timeout=1.5 * _NETWORK_SECONDS,
        pool_logging_name="vicinal",
        hide_parameters=True,
    )
    # After the server's restart, the pool would log a traceback for each connection that it drops.
    logging.getLogger("sqlalchemy.pool.impl.QueuePool.vicinal").disabled = True
    # Or pg8000 would send a batch one row at a time.
    engine.dialect.use_insertmanyvalues_wo_returning = True
    return engine


def _encryption(mode: str, authority: str | None) -> ssl.SSLContext | bool | None:
    """libpq's `sslmode`, as pg8000 takes it."""
    unverified = {"disable": False, "allow": None, "prefer": None, "require": True}
    if mode in unverified and not (mode == "require" and authority):
        return unverified[mode]
    if mode not in ("require", "verify-ca", "verify-full"):
        raise _refusal("has an unknown sslmode")
    context = ssl.create_default_context(cafile=None if authority == "system" else authority)
    context.check_hostname = mode == "verify-full"
    return context
