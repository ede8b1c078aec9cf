"""Answering through a running server."""

import secrets
import time
import weakref
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import quote as escape

import httpx2
from pydantic_core import from_json, to_json

from ..core.errors import InputError, LimitError, UnavailableError, error_of, quote
from .call import Call, Document, Json
from .multipart import as_text, encode_form
from .proxies import transport_for
from .shapes import fields_of, records_in

_CONNECT_SECONDS = 10
_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 10
_PASSING = (429, 502, 503, 504)
"""A full queue, a server that is restarting, and what a gateway says of those."""


class Remote:
    def __init__(self, address: str, key: str, timeout: float | None, retries: int) -> None:
        url = None
        with suppress(httpx2.InvalidURL, UnicodeError):
            url = httpx2.URL(address if "://" in address else f"http://{address}")
        if not url or url.scheme not in ("http", "https") or not url.host:
            raise InputError(
                "The URL (--url) must be a server's address, such as http://127.0.0.1:8000."
            )
        self._address = f"{url.scheme}://{url.netloc.decode()}{url.path.rstrip('/')}"
        self._retries = retries
        transport, self._proxy = transport_for(url)
        self._http = httpx2.Client(
            base_url=url,
            headers=_headers({"Authorization": key.strip() and f"Bearer {key.strip()}"}),
            timeout=httpx2.Timeout(timeout, connect=min(timeout or 1e9, _CONNECT_SECONDS)),
            transport=transport,
        )
        self._finish = weakref.finalize(self, self._http.close)

    def __str__(self) -> str:
        return repr(self._address)

    def close(self) -> None:
        self._finish()

    def send(self, call: Call) -> Json | Document:
        method, path = call.operation.method, _path(call)
        # All attempts share a key, so the server makes a change, or records a result, only once.
        key = call.idempotency_key or (secrets.token_hex(16) if method != "GET" else None)
        headers = _headers({"If-Match": call.if_match, "Idempotency-Key": key})
        attempt = 0
        while True:
            is_last = attempt >= self._retries or call.interrupted()
            try:
                response = self._http.request(method, path, **_encode(call, headers))
            except httpx2.HTTPError as error:
                if is_last:
                    raise self._no_answer(error) from None
            else:
                if is_last or response.status_code not in _PASSING:
                    return self._decode(call, response)
            time.sleep(min(_FIRST_PAUSE_SECONDS * 2**attempt, _LONGEST_PAUSE_SECONDS))
            attempt += 1

    def _no_answer(self, error: Exception) -> UnavailableError:
        through = f" through the proxy {self._proxy}" if self._proxy else ""
        return UnavailableError(
            f"No answer from {self._address}{through} ({str(error) or type(error).__name__}). "
            "Check the address, and that `vicinal serve` is running there."
        )

    def _decode(self, call: Call, response: httpx2.Response) -> Json | Document:
        status, label = response.status_code, response.headers.get("content-type", "")
        if status == HTTPStatus.NO_CONTENT:
            return {}
        files = [one.partition(";")[0] for one in call.operation.files]
        if response.is_success and label.partition(";")[0] in files:
            return Document(response.content, label)
        with suppress(ValueError):
            if isinstance(reply := from_json(response.content), dict):
                expected = fields_of(records_in(call.operation.replies.get(status)))
                if not expected.keys().isdisjoint(reply):
                    return reply
                if {"code", "detail"} <= reply.keys():
                    raise error_of(str(reply["code"]), str(reply["detail"]))
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            raise LimitError(f"A proxy at {self._address} refuses a request of this size.")
        answered = f"{self._address} answered {status} {response.reason_phrase}"
        if response.is_redirect:
            # Not followed: the key and the samples go only where they were told to.
            place = response.headers.get("location")
            leads = f"to {quote(place, 200)}" if place else "with no Location"
            raise UnavailableError(f"{answered}, a redirect {leads}. Give the final address.")
        advice = f" and the proxy {self._proxy}" if self._proxy else ""
        raise UnavailableError(f"{answered}, and not as Vicinal does. Check the address{advice}.")


def _headers(values: dict[str, str | None]) -> dict[bytes, bytes]:
    for name, value in values.items():
        if value and not value.isprintable():
            what = "key" if name == "Authorization" else name
            raise InputError(f"The {what} holds a line break or another control character.")
    return {name.encode(): value.encode() for name, value in values.items() if value}


def _path(call: Call) -> str:
    path = call.operation.path
    for name, value in call.path.items():
        if not value or ("/" in value and f"{{{name}:path}}" not in path):
            raise InputError(f"{quote(value)} cannot be the {name}.")
    # Dots too, or the id ".." would turn the retiring of a sample into the deleting of its model.
    segments = {name: escape(one, safe="").replace(".", "%2E") for name, one in call.path.items()}
    return path.replace(":path", "").format_map(segments)


def _encode(call: Call, headers: dict[bytes, bytes]) -> dict[str, Any]:
    if call.operation.method in ("GET", "DELETE"):
        params = {name: as_text(one) for name, one in call.fields.items() if one is not None}
        return {"params": params, "headers": headers}
    if call.paths or call.uploads or call.references:
        content, described = encode_form(call)
        return {"content": content, "headers": headers | described}
    label = {b"Content-Type": b"application/json"}
    return {"content": to_json(call.fields), "headers": headers | label}
