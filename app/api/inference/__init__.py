"""The Open Inference Protocol, version 2, over HTTP. It is another way in to /predict."""

import zlib
from collections.abc import Callable
from functools import partial

from pydantic_core import to_json
from starlette.responses import Response
from starlette.routing import Route

from ... import __version__
from ...core.errors import InputError, NotFoundError, UnreadableModelError, quote
from ...core.limits import MEGABYTE
from ...operations import COMMANDS
from ...service import Service
from ...service.batch import Batch
from ...service.parsing import parse_options
from ...service.request import Request
from ...store import StoredModel
from ..dispatch import Dispatcher
from ..endpoint import Action, Endpoint
from ..guard import Guard
from ..incoming import Incoming
from ..problems import refuse
from . import signature
from .messages import HEADER_LENGTH, read_request, write_response

_PREDICT = COMMANDS["predict"]


def routes(dispatcher: Dispatcher, guard: Guard) -> list[Route]:
    service = dispatcher.service

    def reading(handler: Callable[[Service, Incoming], Response]) -> Action:
        async def respond(incoming: Incoming) -> Response:
            return await dispatcher.in_thread(incoming, partial(handler, service, incoming))

        return Action(_PREDICT.role, respond)

    paths = {
        "/v2/health/live": {"GET": Action(None, _health)},
        "/v2/health/ready": {"GET": Action(None, _health)},
        "/v2": {"GET": reading(_describe_server)},
        "/v2/": {"GET": reading(_describe_server)},
    }
    for model in "/v2/models/{name}", "/v2/models/{name}/versions/{version}":
        paths[model] = {"GET": reading(_describe_model)}
        paths[f"{model}/ready"] = {"GET": reading(_model_ready)}
        paths[f"{model}/infer"] = {"POST": reading(_infer)}
    paths["/v2/{rest:path}"] = dict.fromkeys(("GET", "POST"), reading(_no_path))
    return [
        Route(path, Endpoint(path, actions, guard, service.settings, _refuse))
        for path, actions in paths.items()
    ]


def _json(content: object, status: int = 200) -> Response:
    return Response(to_json(content), status, media_type="application/json")


def _refuse(code: str, detail: str) -> Response:
    """Word a failure as the protocol does, with the status and headers of the other routes."""
    problem = refuse(code, detail)
    response = _json({"error": detail}, 400 if code == "bad_input" else problem.status_code)
    for name, value in problem.headers.items():
        response.headers.setdefault(name, value)
    return response


async def _health(incoming: Incoming) -> Response:
    return _json({"live": True, "ready": True})


def _no_path(service: Service, incoming: Incoming) -> Response:
    raise NotFoundError(f"There is no path {quote('/v2/' + incoming.path['rest'])}.")


def _describe_server(service: Service, incoming: Incoming) -> Response:
    return _json({"name": "vicinal", "version": __version__, "extensions": ["binary_tensor_data"]})


def _describe_model(service: Service, incoming: Incoming) -> Response:
    stored = _open(service, incoming)
    return _json(signature.describe(stored, service.store.versions(stored.version_id.name)))


def _model_ready(service: Service, incoming: Incoming) -> Response:
    try:
        _open(service, incoming)
    except UnreadableModelError as error:
        return _json({"name": incoming.path["name"], "ready": False, "error": str(error)}, 400)
    return _json({"name": incoming.path["name"], "ready": True})


def _infer(service: Service, incoming: Incoming) -> Response:
    stored, body, limits = _open(service, incoming), _unpacked(incoming), incoming.limits
    asked, inputs = read_request(body, incoming.headers.get(HEADER_LENGTH), limits)
    fields = signature.options_in(asked.parameters)
    table, id_column = signature.as_table(stored.model, inputs, "instrument" in fields, limits)
    wanted = signature.choose_outputs(stored.model, asked.outputs)
    fields |= {
        "model": stored.version_id.name,
        "version": stored.version_id.version,
        "id": id_column,
    }
    request = Request(
        parse_options(_PREDICT.options, fields, limits),
        batch=Batch(body=body, table=table),
        idempotency_key=incoming.headers.get("idempotency-key"),
    )
    reply = _PREDICT.perform(service, request)
    outputs = signature.outputs_of(stored.model, reply["predictions"], wanted)
    content, n_json_bytes = write_response(asked, reply, outputs)
    if n_json_bytes is None:
        return Response(content, media_type="application/json")
    return Response(content, 200, {HEADER_LENGTH: str(n_json_bytes)}, "application/octet-stream")


def _open(service: Service, incoming: Incoming) -> StoredModel:
    name, text = incoming.path["name"], incoming.path.get("version")
    if text is not None and not (text.isascii() and text.isdigit() and len(text) < 10):
        raise NotFoundError(f"There is no version {quote(text)}. Versions are numbered from 1.")
    return service.store.open(name, None if text is None else int(text))


def _unpacked(incoming: Incoming) -> bytes:
    """The other routes refuse a compressed body, but this protocol's clients may send one."""
    method, limits = incoming.encoding, incoming.limits
    if method == "identity":
        return incoming.body
    if method not in ("gzip", "deflate"):
        raise InputError(f"The Content-Encoding {quote(method)} is not read. Use gzip or deflate.")
    stream = zlib.decompressobj(zlib.MAX_WBITS + 32)  # This takes the header of either.
    try:
        body = stream.decompress(incoming.body, limits.max_body_mb * MEGABYTE + 1)
    except zlib.error as error:
        raise InputError(f"The body is not valid {method}: {error}.") from None
    limits.check("max_body_mb", -(-len(body) // MEGABYTE), "The unpacked body, in MB,")
    if not stream.eof or stream.unused_data:
        raise InputError(f"The body is not one whole {method} stream. Send it again.")
    return body
