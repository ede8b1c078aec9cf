"""What happens around every request: its id, its headers, its log line and its metrics."""

import random
import re
from binascii import hexlify
from collections.abc import Mapping
from http import HTTPMethod
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..service.audit import request_id
from ..service.metrics import Metrics
from .logs import RequestLog

_ID = re.compile(rb"[\w.-]{1,64}")
_METHODS = frozenset(HTTPMethod)
_HEADERS = (
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
)


class Observer:
    def __init__(
        self, app: ASGIApp, metrics: Metrics, log: RequestLog, endpoints: Mapping[str, ASGIApp]
    ) -> None:
        """`endpoints` are the router's own, by exact path. Reaching one through the framework's
        layers costs a twentieth of a single prediction."""
        self._app, self._endpoints = app, endpoints
        self._metrics, self._log, self._ids = metrics, log, random.Random()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = perf_counter(), 500
        own_id = dict(scope["headers"]).get(b"x-request-id")
        if not (own_id and _ID.fullmatch(own_id)):
            own_id = hexlify(self._ids.getrandbits(64).to_bytes(8))
        request_id.set(own_id.decode())

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_HEADERS, (b"x-request-id", own_id)]
                # Counted before the client has its answer, which may be its cue to scrape.
                self._count(scope, status, perf_counter() - started)
            await send(message)

        try:
            await self._endpoints.get(scope["path"], self._app)(scope, receive, send_with_headers)
        finally:
            self._log.add(scope, status, perf_counter() - started)

    def _count(self, scope: Scope, status: int, seconds: float) -> None:
        # Labels come from closed sets, so that no client can make them grow.
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self._metrics.count_request(scope.get("vicinal.route", "other"), method, status, seconds)
