"""One request: its body, and the options and samples in its body and query string."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl

from anyio import to_thread
from starlette.types import Receive

from ..core.errors import InputError, quote
from ..core.limits import MEGABYTE, Limits
from ..operations import Operation
from ..readers import Upload
from ..service.batch import Batch
from ..service.parsing import Options, add_fields, from_text, parse_options
from ..service.request import Request
from .json_body import parse_body

_FORM_LABEL = "application/x-www-form-urlencoded"
_VAGUE_LABELS = ("text/plain", "application/octet-stream")
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*["}]|\[\s*[\[{])')
_CHARSET = re.compile(r'charset="?([\w.:-]+)', re.IGNORECASE)


async def read_body(receive: Receive, headers: dict[str, str], limits: Limits) -> bytes:
    if (encoding := headers.get("content-encoding", "identity")).lower() != "identity":
        raise InputError(f"The Content-Encoding {quote(encoding)} is not read. Send a zip file.")
    declared, most = headers.get("content-length", ""), limits.max_body_mb * MEGABYTE
    if declared.isdecimal() and (size := int(declared[:30])) > most:
        limits.check("max_body_mb", -(-size // MEGABYTE), "The body's size, in MB,")
    chunks, size = [], 0
    while (message := await receive())["type"] == "http.request":
        chunks.append(message.get("body", b""))
        if (size := size + len(chunks[-1])) > most:
            limits.check("max_body_mb", -(-size // MEGABYTE), "The body's size so far, in MB,")
        if not message.get("more_body"):
            large = size > 4 * MEGABYTE
            return await to_thread.run_sync(b"".join, chunks) if large else b"".join(chunks)
    raise InputError("The connection closed before the body ended. Send it again.")


@dataclass(slots=True)
class Call:
    limits: Limits
    path: dict[str, str]
    """The values in the route's path."""
    query: bytes
    headers: dict[str, str]
    body: bytes
    _label: str = field(init=False)

    def __post_init__(self) -> None:
        self._label = self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def is_json(self) -> bool:
        label = self._label
        if label in _VAGUE_LABELS:
            return bool(_JSON_START.match(self.body))
        return label in ("application/json", _FORM_LABEL, "") or label.endswith("+json")

    def request(self, operation: Operation) -> Request[Any]:
        fields, uploads, references = (self._json(), [], None) if self.is_json else self._form()
        if operation.takes_samples or operation.takes_file:
            batch = Batch(fields.pop("samples", None), self.body, uploads, (), references)
            if "references" in fields:
                raise InputError("`references` is a file. Send it as a part of a multipart body.")
        else:
            batch = Batch()
        options, header = self._parse(operation.options, fields), self.headers.get
        return Request(options, self.path, batch, header("if-match"), header("idempotency-key"))

    def _parse(self, kind: type[Options], fields: dict[str, Any]) -> Options:
        limits = self.limits
        if self.query:
            pairs = parse_qsl(self.query.decode(errors="replace"), keep_blank_values=True)
            add_fields(fields, from_text(pairs, limits))
        charset = self._label.startswith("text/") and _CHARSET.search(self.headers["content-type"])
        if charset and "encoding" in kind.model_fields:
            fields.setdefault("encoding", charset[1])
        return parse_options(kind, fields, limits)

    def _json(self) -> dict[str, Any]:
        if not self.body:
            return {}
        try:
            content = parse_body(self.body, self.limits)
        except InputError as error:
            if self.body.lstrip().startswith(b"{"):
                raise
            raise InputError(
                f"{error} Send a file as multipart (curl -F file=@PATH), or label it text/csv."
            ) from None
        return content if isinstance(content, dict) else {"samples": content}

    def _form(self) -> tuple[dict[str, Any], list[Upload], Upload | None]:
        if self._label != "multipart/form-data":
            return {}, [Upload("", self.body)] if self.body else [], None
        from .forms import parse_form

        form = parse_form(self.body, self.headers["content-type"], self.limits)
        return from_text(form.texts, self.limits), form.files, form.references
