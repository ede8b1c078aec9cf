"""An operation's reply as an HTTP response."""

from urllib.parse import quote

from pydantic_core import to_json
from starlette.responses import Response

from ..service.replies import Accepted, File, Report

# A file that is shown in a browser may hold users' text, so it may load and run nothing.
_FILE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def respond(reply: object, status: int) -> Response:
    if reply is None:
        return Response(status_code=204)
    headers = {}
    if isinstance(reply, File):
        headers["Content-Security-Policy"] = _FILE_POLICY
        if reply.name:
            headers["Content-Disposition"] = _attachment(reply.name)
        return Response(reply.content, status, headers, reply.media_type)
    if isinstance(reply, dict):
        pass  # Spares the most frequent replies the slower checks below.
    elif isinstance(reply, Accepted):
        headers["Location"] = f"/jobs/{reply.job}"
    elif isinstance(reply, Report):
        headers["ETag"] = f'"{reply.fingerprint}"'
        if status == 201:
            headers["Location"] = f"/models/{reply.model}?version={reply.version}"
    return Response(to_json(reply, inf_nan_mode="null"), status, headers, "application/json")


def _attachment(name: str) -> str:
    if (escaped := quote(name)) == name:
        return f'attachment; filename="{name}"'
    return f"attachment; filename*=utf-8''{escaped}"
