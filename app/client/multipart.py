"""A call as a multipart body. httpx2's own would hold every file open, and alter their names."""

import secrets
from collections.abc import Iterator
from pathlib import Path

from ..core.errors import InputError
from ..service.parsing import option_text
from .call import Call

_IN_NAMES = str.maketrans({"\\": "/", '"': '\\"', "\r": "%0D", "\n": "%0A"})
_CHUNK = 1 << 20


def encode_form(call: Call) -> tuple[Iterator[bytes], dict[bytes, bytes]]:
    """Give the body and its headers. The declared length lets a server refuse it unread."""
    files: list[tuple[str, str, bytes | Path]] = [("file", str(one), one) for one in call.paths]
    files += [("file", upload.name, upload.content) for upload in call.uploads]
    if call.references:
        files.append(("references", call.references.name, call.references.content))
    parts: list[tuple[str, bytes | Path]] = [
        (f'name="{name.translate(_IN_NAMES)}"', option_text(value).encode())
        for name, value in call.fields.items()
        if value is not None
    ]
    parts += [
        (f'name="{part}"; filename="{name.translate(_IN_NAMES)}"', content)
        for part, name, content in files
    ]
    boundary = secrets.token_hex(16)
    pieces: list[bytes | Path] = []
    for disposition, content in parts:
        head = f"--{boundary}\r\nContent-Disposition: form-data; {disposition}\r\n\r\n"
        pieces += [head.encode(errors="replace"), content, b"\r\n"]
    pieces.append(f"--{boundary}--\r\n".encode())
    try:
        size = sum(len(one) if isinstance(one, bytes) else one.stat().st_size for one in pieces)
    except OSError as error:
        raise _unreadable(error) from None
    label = f"multipart/form-data; boundary={boundary}".encode()
    return _stream(call, pieces, size), {b"Content-Type": label, b"Content-Length": b"%d" % size}


def _stream(call: Call, pieces: list[bytes | Path], size: int) -> Iterator[bytes]:
    for chunk in (chunk for piece in pieces for chunk in _chunks(piece)):
        if call.interrupted():
            raise KeyboardInterrupt
        if (size := size - len(chunk)) < 0:
            break
        yield chunk
    if size:
        raise InputError("A file changed while it was being sent. Try again.")


def _chunks(piece: bytes | Path) -> Iterator[bytes]:
    if isinstance(piece, bytes):
        yield from (piece[start : start + _CHUNK] for start in range(0, len(piece), _CHUNK))
        return
    try:
        with piece.open("rb") as stream:
            yield from iter(lambda: stream.read(_CHUNK), b"")
    except OSError as error:
        raise _unreadable(error) from None


def _unreadable(error: OSError) -> InputError:
    return InputError(f"Cannot read {str(error.filename)!r}: {error.strerror}.")
