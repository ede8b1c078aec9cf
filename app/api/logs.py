"""The log on stderr: lines for a person on a terminal, and one JSON object a line elsewhere.

Either way, users' text cannot forge a line.
"""

import asyncio
import json
import logging
import sys
import time
from functools import lru_cache
from typing import TextIO

from starlette.types import Scope

from ..service import logger
from ..service.audit import request_id
from ..service.sheets import plain

_LATEST_SECONDS = 0.03


@lru_cache(1)
def _second(since_1970: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(since_1970))


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        seconds, milliseconds = divmod(int(1000 * record.created), 1000)
        entry = {
            "time": f"{_second(seconds)}.{milliseconds:03}+00:00",
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry)


class TerminalFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields, text = getattr(record, "fields", {}), record.getMessage()
        if "status" in fields:
            text = "{status} {method} {path}  {ms:.1f} ms".format_map(fields)
            text += f"  {fields['detail']}" if "detail" in fields else ""
        elif told := [f"{key} {value}" for key, value in fields.items() if value is not None]:
            text += f" ({', '.join(told)})"
        level = f"{record.levelname.capitalize()}: " if record.levelno > logging.INFO else ""
        lines = [f"{self.formatTime(record, '%H:%M:%S')}  {level}{text}"]
        if record.exc_info:
            lines += (f"    {line}" for line in self.formatException(record.exc_info).split("\n"))
        return "\n".join(map(plain, lines))


class _Handler(logging.StreamHandler[TextIO]):
    """A record that says it is `followed` is written together with the next."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        try:
            self._lines.append(self.format(record) + self.terminator)
            if not getattr(record, "followed", False):
                lines, self._lines = self._lines, []
                self.stream.write("".join(lines))
                self.flush()
        except Exception:
            self.handleError(record)


class RequestLog:
    """Lines are written a few at a time, as one alone takes a tenth of a prediction's time."""

    def __init__(self) -> None:
        self._waiting: list[tuple[Scope, int, float, float, str | None]] = []

    def add(self, scope: Scope, status: int, seconds: float) -> None:
        """For the event loop's thread."""
        if not logger.isEnabledFor(logging.INFO):
            return
        self._waiting.append((scope, status, seconds, time.time(), request_id.get()))
        if status != 200:
            self.write()
        elif len(self._waiting) == 1:
            asyncio.get_running_loop().call_later(_LATEST_SECONDS, self.write)

    def write(self) -> None:
        waiting, self._waiting = self._waiting, []
        for count, (scope, status, seconds, ended, own_id) in enumerate(waiting, 1):
            fields = {
                "request_id": own_id,
                "method": scope["method"],
                "path": scope["path"][:200],
                "status": status,
                "ms": round(100_000 * seconds) / 100,
                "client": (scope.get("client") or [None])[0],
            }
            record = logger.makeRecord(logger.name, logging.INFO, __file__, 0, "request", (), None)
            record.created, record.fields = ended, fields | scope.get("vicinal.fields", {})
            record.followed = count < len(waiting)
            logger.handle(record)


def formatter() -> logging.Formatter:
    return TerminalFormatter() if sys.stderr and sys.stderr.isatty() else JsonFormatter()


def start_logging(level: str) -> None:
    """A handler that the host program gave to the logger `vicinal` is kept."""
    logger.setLevel(level.upper())
    # It repeats, unescaped, what the reply to a malformed form says.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
    if not logger.handlers:
        handler = _Handler()
        handler.setFormatter(formatter())
        logger.addHandler(handler)
        logger.propagate = False
