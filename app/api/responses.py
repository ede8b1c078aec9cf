"""Turning an operation's reply into an HTTP response."""

from dataclasses import fields, is_dataclass
from urllib.parse import quote

from pydantic_core import to_json
from starlette.responses import Response

from ..service.replies import Accepted, File, Report
from ..service.request import names_tag
from .incoming import Incoming

# A file that is shown in a browser may hold users' text, so it may load and run nothing.
_FILE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
_MOST_AT_ONCE = 100
"""A list of more answers than this is written out one at a time."""


def respond(reply: object, status: int) -> Response:
    if reply is None:
        return Response(status_code=204)
    headers = {}
    if isinstance(reply, File):
        headers["Content-Security-Policy"] = _FILE_POLICY
        if reply.name:
            headers["Content-Disposition"] = _attachment(reply.name)
        return Response(reply.content, status, headers, reply.media_type)
    if isinstance(reply, Accepted):
        headers["Location"] = f"/jobs/{reply.job}"
    elif isinstance(reply, Report):
        headers["ETag"] = f'"{reply.fingerprint}"'
        if status == 201:
            headers["Location"] = f"/models/{reply.model}?version={reply.version}"
    return Response(_as_json(reply), status, headers, "application/json")


def _as_json(reply: object) -> bytes:
    if is_dataclass(reply):
        reply = {field.name: getattr(reply, field.name) for field in fields(reply)}
    if isinstance(reply, dict):
        # The serialiser keeps the interpreter to itself, but for each step of a generator.
        # So this lets other requests be answered while a large batch is written out.
        reply = reply | {
            name: (item for item in value)
            for name, value in reply.items()
            if isinstance(value, list) and len(value) > _MOST_AT_ONCE
        }
    return to_json(reply, inf_nan_mode="null")


def unless_cached(response: Response, incoming: Incoming) -> Response:
    """Answer 304 instead, if the request's If-None-Match shows that its client has this reply.

    The ETag does not change with a version's `status`, so only the current report is spared.
    """
    held = incoming.headers.get("if-none-match") if incoming.method in ("GET", "HEAD") else None
    tag = held and b"version=" not in incoming.query and response.headers.get("etag")
    if held and tag and names_tag(held, tag.strip('"')):
        return Response(status_code=304, headers={"ETag": tag})
    return response


def _attachment(name: str) -> str:
    if (escaped := quote(name)) == name:
        return f'attachment; filename="{name}"'
    return f"attachment; filename*=utf-8''{escaped}"
