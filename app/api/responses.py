"""An operation's reply as an HTTP response."""

from urllib.parse import quote

from pydantic_core import to_json
from starlette.responses import Response

from ..service.replies import Accepted, File, Report

# A file that is shown in a browser may hold users' text, so it may load and run nothing.
_FILE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


class _Json(Response):
    """It sets its own headers, which spares each prediction the work of a general response."""

    background = None

    def __init__(self, reply: object, status: int) -> None:
        self.status_code, self.body = status, to_json(reply, inf_nan_mode="null")
        length = b"content-length", b"%d" % len(self.body)
        self.raw_headers = [length, (b"content-type", b"application/json")]


def respond(reply: object, status: int) -> Response:
    if isinstance(reply, dict):
        return _Json(reply, status)
    if reply is None:
        return Response(status_code=204)
    if isinstance(reply, File):
        headers = {"Content-Security-Policy": _FILE_POLICY}
        if reply.name:
            headers["Content-Disposition"] = _attachment(reply.name)
        return Response(reply.content, status, headers, reply.media_type)
    response = _Json(reply, status)
    if isinstance(reply, Accepted):
        response.headers["Location"] = f"/jobs/{reply.job}"
    elif isinstance(reply, Report):
        response.headers["ETag"] = f'"{reply.fingerprint}"'
        if status == 201:
            response.headers["Location"] = f"/models/{reply.model}?version={reply.version}"
    return response


def _attachment(name: str) -> str:
    if (escaped := quote(name)) == name:
        return f'attachment; filename="{name}"'
    return f"attachment; filename*=utf-8''{escaped}"
