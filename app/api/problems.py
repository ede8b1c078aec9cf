"""Errors as RFC 9457 problem details."""

from collections.abc import Mapping
from http import HTTPStatus

from starlette.responses import Response

from ..core.frozen import Frozen

MEDIA_TYPE = "application/problem+json"

STATUSES = {
    "unauthorised": 401,
    "forbidden": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "conflict": 409,
    "cancelled": 409,
    "too_large": 413,
    "bad_input": 422,
    "queue_full": 429,
    "internal": 500,
    "fit_failed": 500,
    "unreadable_model": 503,
    "unavailable": 503,
    "storage": 507,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}}


class Problem(Frozen):
    type: str
    title: str
    status: int
    detail: str
    """Names the cause, and what to do."""
    code: str
    """The kind of failure, for programs."""

    @classmethod
    def of(cls, code: str, detail: str) -> "Problem":
        status = STATUSES[code]
        title = HTTPStatus(status).phrase
        return cls(type="about:blank", title=title, status=status, detail=detail, code=code)


def refuse(code: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    problem = Problem.of(code, detail)
    headers = {**_HEADERS.get(problem.status, {}), **(headers or {})}
    return Response(problem.model_dump_json(), problem.status, headers, MEDIA_TYPE)
