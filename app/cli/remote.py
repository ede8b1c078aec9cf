"""Answering through a running server."""

import secrets
import signal
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import quote as escape

import httpx2
from pydantic_core import from_json, to_json

from ..core.errors import InputError, LimitError, UnavailableError, VicinalError, quote
from ..core.limits import MEGABYTE
from .request import Reply, Request
from .terminal import handling, progress_bar

ROUTES = {
    "fit": ("POST", "/fit"),
    "predict": ("POST", "/predict"),
    "neighbours": ("POST", "/neighbours"),
    "evaluate": ("POST", "/evaluate"),
    "inspect": ("POST", "/inspect"),
    "models": ("GET", "/models"),
    "report": ("GET", "/models/{name}"),
    "validation": ("GET", "/models/{name}/validation"),
    "samples": ("GET", "/models/{name}/samples"),
    "add": ("POST", "/models/{name}/samples"),
    "retire": ("DELETE", "/models/{name}/samples/{id}"),
    "versions": ("GET", "/models/{name}/versions"),
    "rollback": ("PUT", "/models/{name}/current"),
    "delete": ("DELETE", "/models/{name}"),
    "job": ("GET", "/jobs/{id}"),
    "cancel": ("DELETE", "/jobs/{id}"),
}
_JOBS = ("fit", "add", "retire")
_IN_REPLIES = frozenset({"model", "models", "job", "format"})
"""Each reply of these routes has one."""
_TIMEOUT = httpx2.Timeout(600, connect=10)
_POLLING_PATIENCE_SECONDS = 30
_IN_FILE_NAMES = str.maketrans({"\\": "/", '"': '\\"', "\r": "%0D", "\n": "%0A"})


class ServerError(VicinalError):
    """A problem as the server stated it."""

    def __init__(self, problem: Reply) -> None:
        self.code, detail = str(problem["code"]), str(problem["detail"])
        if self.code == "unauthorised":
            detail = "The server needs a valid key. Give it with --key or in VICINAL_API_KEY."
        super().__init__(detail)


class Remote:
    def __init__(self, address: str, key: str) -> None:
        url = None
        with suppress(httpx2.InvalidURL, UnicodeError):
            url = httpx2.URL(address if "://" in address else f"http://{address}")
        if not url or url.scheme not in ("http", "https") or not url.host:
            raise InputError("--url must be a server's address, such as http://127.0.0.1:8000.")
        self._address = f"{url.scheme}://{url.netloc.decode()}{url.path.rstrip('/')}"
        self._client = httpx2.Client(
            base_url=url,
            headers={b"Authorization": f"Bearer {key}".encode()} if key else {},
            timeout=_TIMEOUT,
            # A company's proxy cannot reach this machine's loopback.
            trust_env=url.host not in ("localhost", "127.0.0.1", "::1"),
        )
        self._interrupted = False

    def close(self) -> None:
        self._client.close()

    def send(self, request: Request) -> Reply:
        if request.command not in _JOBS or not request.waits:
            return self._call(request)
        # Ctrl-C is put off until the job's id is known, or the job would run on unseen.
        with handling([signal.SIGINT, signal.SIGTERM], self._note_interruption):
            job = self._call(replace(request, fields=request.fields | {"wait": False}))["job"]
            status = self._follow(job)
        if status["error"]:
            raise ServerError(status["error"])
        if not status["result"]:
            raise UnavailableError(f"The job {job} is done, but its model was deleted since.")
        report: Reply = status["result"]
        return report

    def _note_interruption(self, *_: object) -> None:
        if self._interrupted:
            raise KeyboardInterrupt
        self._interrupted = True

    def _follow(self, job: str) -> Reply:
        started = heard = time.monotonic()
        with progress_bar() as show:
            while True:
                try:
                    status = self._call(Request("cancel" if self._interrupted else "job", id=job))
                except UnavailableError as error:
                    if self._interrupted or time.monotonic() - heard > _POLLING_PATIENCE_SECONDS:
                        advice = f"The fit may still be running: see `vicinal job {job}`."
                        raise UnavailableError(f"{error} {advice}") from None
                else:
                    heard = time.monotonic()
                    if status["state"] not in ("queued", "running"):
                        return status
                    if heard - started > 0.3:
                        show(status["state"], status["progress"])
                time.sleep(min(0.02 + (time.monotonic() - started) / 5, 0.5))

    def _call(self, request: Request) -> Reply:
        method, path = ROUTES[request.command]
        if "{name}" in path and (not request.name or "/" in request.name):
            raise InputError(f"{quote(request.name)} cannot name a model.")
        path = path.format(name=_segment(request.name), id=_segment(request.id))
        try:
            response = self._client.request(method, path, **self._encode(method, request))
        except httpx2.HTTPError as error:
            raise UnavailableError(
                f"No answer from {self._address} ({str(error) or type(error).__name__}). "
                "Check --url, and that `vicinal serve` is running there."
            ) from None
        return self._decode(response)

    def _encode(self, method: str, request: Request) -> dict[str, Any]:
        if method == "GET":
            return {"params": {name: _text(value) for name, value in request.fields.items()}}
        if not (request.paths or request.uploads or request.references):
            body = to_json(request.fields)
            return {"content": body, "headers": {"Content-Type": "application/json"}}
        boundary = secrets.token_hex(16)
        pieces = _multipart(request, boundary)
        # With the length declared, a body past the limit is refused before it is read.
        size = sum(len(one) if isinstance(one, bytes) else one.stat().st_size for one in pieces)
        label = f"multipart/form-data; boundary={boundary}"
        headers = {"Content-Type": label, "Content-Length": str(size)}
        return {"content": self._stream(pieces, size), "headers": headers}

    def _stream(self, pieces: list[bytes | Path], size: int) -> Iterator[bytes]:
        for chunk in (chunk for piece in pieces for chunk in _chunks(piece)):
            if self._interrupted:
                raise KeyboardInterrupt
            if (size := size - len(chunk)) < 0:
                break
            yield chunk
        if size:
            raise InputError("A file changed while it was being sent. Try again.")

    def _decode(self, response: httpx2.Response) -> Reply:
        if response.status_code == HTTPStatus.NO_CONTENT:
            return {}
        with suppress(ValueError):
            if isinstance(reply := from_json(response.content), dict):
                if response.is_success and not _IN_REPLIES.isdisjoint(reply):
                    return reply
                if {"code", "detail"} <= reply.keys():
                    raise ServerError(reply)
        if response.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            raise LimitError(f"A proxy at {self._address} refuses a request of this size.")
        raise UnavailableError(
            f"{self._address} answered {response.status_code} {response.reason_phrase}, "
            "and not as Vicinal does. Check --url."
        )


def _segment(text: str) -> str:
    # Dots too, or the id ".." would turn the retiring of a sample into the deleting of its model.
    return escape(text, safe="").replace(".", "%2E")


def _text(value: object) -> str:
    return value if isinstance(value, str) else to_json(value).decode()


def _multipart(request: Request, boundary: str) -> list[bytes | Path]:
    """httpx2's own encoder would hold every file open, and alter quotes in their names."""
    files: list[tuple[str, str, bytes | Path]] = [("file", str(p), p) for p in request.paths]
    files += [("file", upload.name, upload.content) for upload in request.uploads]
    if request.references:
        files.append(("references", request.references.name, request.references.content))
    parts: list[tuple[str, bytes | Path]] = [
        (f'name="{name.translate(_IN_FILE_NAMES)}"', _text(value).encode())
        for name, value in request.fields.items()
        if value is not None
    ]
    parts += [
        (f'name="{part}"; filename="{name.translate(_IN_FILE_NAMES)}"', content)
        for part, name, content in files
    ]
    pieces: list[bytes | Path] = []
    for disposition, content in parts:
        head = f"--{boundary}\r\nContent-Disposition: form-data; {disposition}\r\n\r\n"
        pieces += [head.encode(errors="replace"), content, b"\r\n"]
    return [*pieces, f"--{boundary}--\r\n".encode()]


def _chunks(piece: bytes | Path) -> Iterator[bytes]:
    if isinstance(piece, bytes):
        yield piece
        return
    try:
        with piece.open("rb") as stream:
            yield from iter(lambda: stream.read(MEGABYTE), b"")
    except OSError as error:
        raise InputError(f"Cannot read {str(piece)!r}: {error.strerror}.") from None
