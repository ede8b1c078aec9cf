"""Errors as RFC 9457 problem details."""

from collections.abc import Mapping

from starlette.responses import Response

from ..service.replies import Problem

MEDIA_TYPE = "application/problem+json"

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}}


def refuse(code: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    problem = Problem.of(code, detail)
    headers = {**_HEADERS.get(problem.status, {}), **(headers or {})}
    return Response(problem.model_dump_json(), problem.status, headers, MEDIA_TYPE)
