"""Answering through a running server."""

import secrets
import time
import weakref
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any, get_args
from urllib.parse import quote as escape

import httpx2
from pydantic_core import from_json, to_json

from ..core.errors import InputError, LimitError, UnavailableError, error_of, quote
from ..service.parsing import option_text
from .call import Call, Document, Json
from .multipart import encode_form

_CONNECT_SECONDS = 10
_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 10
_LONGEST_RETRY_AFTER = 60
"""If a server asks for more seconds than this, its refusal goes to the caller at once."""
_PASSING = (429, 502, 503, 504)
"""These statuses mean a full queue or a restart, and are worth another attempt."""
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
"""A company's proxy cannot reach these hosts."""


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
        self._http = _connect(url, key.strip(), timeout)
        self._finish = weakref.finalize(self, self._http.close)

    def __str__(self) -> str:
        return repr(self._address)

    def close(self) -> None:
        self._finish()

    def send(self, call: Call) -> Json | Document:
        method, path = call.operation.method, _path(call)
        # All attempts share a key, so the server makes a change, or records a result, only once.
        key = call.idempotency_key or (secrets.token_hex(16) if method != "GET" else None)
        headers = _headers(
            {"If-Match": call.if_match, "If-None-Match": call.if_none_match, "Idempotency-Key": key}
        )
        attempt = 0
        while True:
            is_last = attempt >= self._retries or call.interrupted()
            pause = min(_FIRST_PAUSE_SECONDS * 2**attempt, _LONGEST_PAUSE_SECONDS)
            try:
                response = self._http.request(method, path, **_encode(call, headers))
            except httpx2.HTTPError as error:
                if is_last:
                    raise self._no_answer(error) from None
            else:
                pause = max(pause, _retry_after(response))
                if is_last or response.status_code not in _PASSING or pause > _LONGEST_RETRY_AFTER:
                    return self._decode(call, response)
            _pause(pause, call)
            attempt += 1

    def _no_answer(self, error: Exception) -> UnavailableError:
        return UnavailableError(
            f"No answer from {self._address} ({str(error) or type(error).__name__}). "
            "Check the address, any proxy, and that `vicinal serve` is running there."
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
                if _could_be(call.operation.replies.get(status), reply):
                    return reply
                if {"code", "detail"} <= reply.keys():
                    raise error_of(str(reply["code"]), str(reply["detail"]))
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            raise LimitError(f"A proxy at {self._address} refuses a request of this size.")
        answered = f"{self._address} answered {status} {response.reason_phrase}"
        if response.is_redirect:
            # It is not followed: the key and the samples go only where they were told to.
            place = response.headers.get("location")
            leads = f"to {quote(place, 200)}" if place else "with no Location"
            raise UnavailableError(f"{answered}, a redirect {leads}. Give the final address.")
        raise UnavailableError(
            f"{answered}, and not as Vicinal does. Check the address, and any proxy."
        )


def _connect(url: httpx2.URL, key: str, timeout: float | None) -> httpx2.Client:
    """Make the HTTP client. It takes the environment's proxy unless it is given a transport."""
    try:
        return httpx2.Client(
            base_url=url,
            headers=_headers({"Authorization": key and f"Bearer {key}"}),
            timeout=httpx2.Timeout(timeout, connect=min(timeout or 1e9, _CONNECT_SECONDS)),
            transport=httpx2.HTTPTransport() if url.host in _THIS_MACHINE else None,
        )
    except (ValueError, httpx2.InvalidURL):
        raise InputError(
            "A proxy in http_proxy, https_proxy or all_proxy is not an http, https or SOCKS5 "
            "address. Correct it, or set no_proxy to *."
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot load the certificates in SSL_CERT_FILE or SSL_CERT_DIR: {error}."
        ) from None


def _retry_after(response: httpx2.Response) -> float:
    """Read the seconds that a server asks to be left alone, which it may give as a date."""
    text = response.headers.get("retry-after", "").strip()
    if text.isdecimal():
        return float(text)
    try:
        return (parsedate_to_datetime(text) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        return 0


def _pause(seconds: float, call: Call) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0 and not call.interrupted():
        time.sleep(min(left, _FIRST_PAUSE_SECONDS))


def _could_be(kind: Any, reply: Json) -> bool:
    """Tell the service's reply from another program's JSON, which shares no field with it."""
    kinds = get_args(kind) or ([kind] if kind else [])
    fields = (getattr(one, "model_fields", one.__annotations__) for one in kinds)
    return any(not reply.keys().isdisjoint(names) for names in fields)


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
    # Dots are escaped too, or retiring the sample ".." would delete its model.
    segments = {name: escape(one, safe="").replace(".", "%2E") for name, one in call.path.items()}
    return path.replace(":path", "").format_map(segments)


def _encode(call: Call, headers: dict[bytes, bytes]) -> dict[str, Any]:
    if call.operation.method in ("GET", "DELETE"):
        params = {name: option_text(one) for name, one in call.fields.items() if one is not None}
        return {"params": params, "headers": headers}
    if call.paths or call.uploads or call.references:
        content, described = encode_form(call)
        return {"content": content, "headers": headers | described}
    label = {b"Content-Type": b"application/json"}
    return {"content": to_json(call.fields), "headers": headers | label}
