"""The ASGI application of one path: from a request to its operation, and back to a response."""

import asyncio
from collections.abc import Mapping, Sequence

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ..core.errors import VicinalError
from ..operations import Operation
from ..service import Service, logger
from ..service.replies import Accepted, Started
from .call import Call, read_body
from .guard import Guard
from .problems import refuse
from .responses import respond


class Endpoint:
    """It reads the body itself, where FastAPI's injection would take only one kind of body a
    route, and cost more than a prediction does."""

    def __init__(self, operations: Sequence[Operation], service: Service, guard: Guard) -> None:
        self.service, self._guard = service, guard
        self._route = operations[0].path.replace(":path", "")
        self._operations = {operation.method: operation for operation in operations}
        if "GET" in self._operations:
            self._operations["HEAD"] = self._operations["GET"]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["vicinal.route"] = self._route
        try:
            response = await self._admit(scope, receive)
        except VicinalError as error:
            scope["vicinal.fields"] = {"code": error.code, "detail": str(error)}
            response = self.refuse(error.code, str(error))
        except MemoryError:
            response = self.refuse(
                "unavailable", "The server ran out of memory. Send less at once."
            )
        except asyncio.CancelledError:
            response = self.refuse("unavailable", "The server is stopping. Send the request again.")
        except Exception:
            logger.exception("A request failed")
            response = self.refuse("internal", "This is a fault in Vicinal. See the server's log.")
        await response(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive) -> Response:
        headers = {key.decode("latin-1"): text.decode("latin-1") for key, text in scope["headers"]}
        if (operation := self._operations.get(scope["method"])) is None:
            allowed = ", ".join(self._operations)
            detail = f"This path takes {allowed}."
            return self.refuse("method_not_allowed", detail, {"Allow": allowed})
        if operation.access != "public":
            self._guard.check(headers, operation.access == "change")
        limits = self.service.settings
        body = b"" if operation.method == "GET" else await read_body(receive, headers, limits)
        call = Call(limits, scope.get("path_params", {}), scope["query_string"], headers, body)
        answer = await self.service.scheduler.serve(self.answer(operation, call), len(body))
        if not isinstance(answer, Started):
            return answer
        if not answer.wait:
            return respond(Accepted(job=answer.job), 202)
        return respond(await asyncio.wrap_future(answer.outcome), operation.status)

    async def answer(self, operation: Operation, call: Call) -> Response | Started:
        """The scheduler runs this, so a long reply is also written out off the event loop."""
        reply = await operation.perform(self.service, call.request(operation))
        if isinstance(reply, Started):
            return reply
        return respond(reply, 200 if 202 in operation.replies else operation.status)

    def refuse(self, code: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
        return refuse(code, detail, headers)
