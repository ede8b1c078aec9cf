"""Describing a route once, for the router, the guard and the OpenAPI document."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ..core.errors import VicinalError
from ..core.frozen import Frozen
from ..service import Service
from .call import Call, read_body
from .guard import Guard
from .logs import logger
from .problems import refuse

Handler: TypeAlias = Callable[[Call], Awaitable[Response]]


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    handler: Handler
    """Its docstring is the description."""
    options: type[Frozen]
    replies: Mapping[int, Any]
    """The type of the reply for each status of success. None: no body. str: plain text."""
    takes_samples: bool = False
    access: Literal["public", "read", "change"] = "read"


class Endpoint:
    """The ASGI application of one path.

    It reads the body itself, where FastAPI's injection would take only one kind of body a route,
    and cost more than a prediction does.
    """

    def __init__(self, operations: list[Operation], service: Service, guard: Guard) -> None:
        self._service, self._guard = service, guard
        self._route = operations[0].path.replace(":path", "")
        self._operations = {operation.method: operation for operation in operations}
        if "GET" in self._operations:
            self._operations["HEAD"] = self._operations["GET"]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["vicinal.route"] = self._route
        try:
            response = await self._answer(scope, receive)
        except VicinalError as error:
            scope["vicinal.fields"] = {"code": error.code, "detail": str(error)}
            response = refuse(error.code, str(error))
        except MemoryError:
            response = refuse("unavailable", "The server ran out of memory. Send less at once.")
        except asyncio.CancelledError:
            response = refuse("unavailable", "The server is stopping. Send the request again.")
        except Exception:
            logger.exception("A request failed")
            response = refuse("internal", "This is a fault in Vicinal. See the server's log.")
        await response(scope, receive, send)

    async def _answer(self, scope: Scope, receive: Receive) -> Response:
        headers = {key.decode("latin-1"): text.decode("latin-1") for key, text in scope["headers"]}
        if (operation := self._operations.get(scope["method"])) is None:
            allowed = ", ".join(self._operations)
            return refuse("method_not_allowed", f"This path takes {allowed}.", {"Allow": allowed})
        if operation.access != "public":
            self._guard.check(headers, operation.access == "change")
        has_body = operation.method in ("POST", "PUT", "DELETE")
        body = await read_body(receive, headers, self._service.settings) if has_body else b""
        path = scope.get("path_params", {})
        call = Call(self._service, path, scope["query_string"], headers, body)
        return await operation.handler(call)
