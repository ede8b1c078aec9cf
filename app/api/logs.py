"""The log: one JSON object a line on stderr, so that users' text cannot forge a line."""

import json
import logging
from datetime import UTC, datetime

from ..service import logger
from ..service.audit import request_id


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry)


def start_logging(level: str) -> None:
    """A handler that the host program gave to the logger `vicinal` is kept."""
    logger.setLevel(level.upper())
    # It repeats, unescaped, what the reply to a malformed form says.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
    if not logger.handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(JsonFormatter())
        logger.addHandler(handler)
        logger.propagate = False
