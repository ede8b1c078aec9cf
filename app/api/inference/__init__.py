"""The Open Inference Protocol, version 2, over HTTP. It is another way in to /predict."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic_core import to_json
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from ... import __version__
from ...core.errors import InputError, NotFoundError, UnreadableModelError, quote
from ...core.limits import MEGABYTE
from ...operations import COMMANDS, Operation
from ...service import Service
from ...service.batch import Batch
from ...service.parsing import parse_options
from ...service.request import Request
from ...store import StoredModel
from ..call import Call
from ..endpoint import Endpoint
from ..guard import Guard
from . import signature
from .messages import HEADER_LENGTH, read_request, write_response

_MODELS = ("/v2/models/{name}", "/v2/models/{name}/versions/{version}")
_ROUTES = (
    [Operation(None, "GET /v2/health/live", "live", "", access="public")],
    [Operation(None, "GET /v2/health/ready", "ready", "", access="public")],
    *([Operation(None, f"GET {path}", "server", "")] for path in ("/v2", "/v2/")),
    *([Operation(None, f"GET {path}", "metadata", "")] for path in _MODELS),
    *([Operation(None, f"GET {path}/ready", "model_ready", "")] for path in _MODELS),
    *([Operation(None, f"POST {path}/infer", "infer", "")] for path in _MODELS),
    [Operation(None, f"{method} /v2/{{rest:path}}", "other", "") for method in ("GET", "POST")],
)
_COMPRESSION = "vicinal.compression"


def routes(service: Service, guard: Guard) -> list[Route]:
    return [Route(rows[0].path, _Protocol(rows, service, guard)) for rows in _ROUTES]


def _json(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(to_json(content), status, headers, "application/json")


class _Protocol(Endpoint):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The other routes refuse a compressed body, but this protocol's clients may send one.
        scope["headers"] = [
            (_COMPRESSION.encode() if name == b"content-encoding" else name, value)
            for name, value in scope["headers"]
        ]
        await super().__call__(scope, receive, send)

    def refuse(self, code: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
        problem = super().refuse(code, detail, headers)
        kept = {key: one for key, one in problem.headers.items() if not key.startswith("content-")}
        return _json({"error": detail}, 400 if code == "bad_input" else problem.status_code, kept)

    async def answer(self, operation: Operation, call: Call) -> Response:
        match operation.name:
            case "live" | "ready":
                return _json({"live": True, "ready": True})
            case "server":
                about = {"name": "vicinal", "version": __version__}
                return _json(about | {"extensions": ["binary_tensor_data"]})
            case "model_ready":
                return await self._model_ready(call)
            case "metadata":
                await self.service.scheduler.leave_loop()
                stored = await self._open(call)
                versions = self.service.store.versions(stored.identity.name)
                return _json(signature.describe(stored, versions))
            case "infer":
                return await self._infer(call)
        raise NotFoundError(f"There is no path {quote('/v2/' + call.path['rest'])}.")

    async def _open(self, call: Call) -> StoredModel:
        name, text = call.path["name"], call.path.get("version")
        if text is not None and not (text.isascii() and text.isdigit() and len(text) < 10):
            raise NotFoundError(f"There is no version {quote(text)}. Versions are numbered from 1.")
        version = None if text is None else int(text)
        if stored := self.service.store.peek(name, version):
            return stored
        await self.service.scheduler.leave_loop()
        return self.service.store.open(name, version)

    async def _model_ready(self, call: Call) -> Response:
        try:
            await self._open(call)
        except UnreadableModelError as error:
            return _json({"name": call.path["name"], "ready": False, "error": str(error)}, 400)
        return _json({"name": call.path["name"], "ready": True})

    async def _infer(self, call: Call) -> Response:
        stored, predict, limits = await self._open(call), COMMANDS["predict"], call.limits
        if call.headers.get(_COMPRESSION, "identity").lower() != "identity":
            await self.service.scheduler.leave_loop()
            call = replace(call, body=_unpacked(call))
        asked, inputs = read_request(call.body, call.headers.get(HEADER_LENGTH), limits)
        fields: dict[str, Any] = signature.options_in(asked.parameters)
        table, id_column = signature.as_table(stored.model, inputs, "instrument" in fields, limits)
        wanted = signature.choose_outputs(stored.model, asked.outputs)
        fields |= {"model": stored.identity.name, "version": stored.identity.version}
        options = parse_options(predict.options, fields | {"id": id_column}, limits)
        batch, key = Batch(body=call.body, table=table), call.headers.get("idempotency-key")
        reply = await predict.perform(self.service, Request(options, {}, batch, None, key))
        outputs = signature.outputs_of(stored.model, reply["predictions"], wanted)
        body, n_json_bytes = write_response(asked, reply, outputs)
        if n_json_bytes is None:
            return Response(body, media_type="application/json")
        return Response(body, 200, {HEADER_LENGTH: str(n_json_bytes)}, "application/octet-stream")


def _unpacked(call: Call) -> bytes:
    method, most = call.headers[_COMPRESSION].lower(), call.limits.max_body_mb * MEGABYTE
    if method not in ("gzip", "deflate"):
        raise InputError(f"The Content-Encoding {quote(method)} is not read. Use gzip or deflate.")
    stream = zlib.decompressobj(zlib.MAX_WBITS + 32)  # Either header.
    try:
        body = stream.decompress(call.body, most + 1)
    except zlib.error as error:
        raise InputError(f"The body is not valid {method}: {error}.") from None
    call.limits.check("max_body_mb", -(-len(body) // MEGABYTE), "The unpacked body, in MB,")
    if not stream.eof or stream.unused_data:
        raise InputError(f"The body is not one whole {method} stream. Send it again.")
    return body
