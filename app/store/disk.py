"""Writes that survive a crash, and their failures in words."""

import errno
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..core.errors import StorageError

_MOVE_ATTEMPTS = 8


@contextmanager
def writing(what: str = "the models folder") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
        remedy = "Free some disk space" if full else "Check that it is writable and not read-only"
        raise StorageError(
            f"Cannot write to {what}: {error.strerror or error}. {remedy}, and try again."
        ) from error


@contextmanager
def synced_file(path: Path) -> Iterator[BinaryIO]:
    with path.open("wb") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


def sync_folder(folder: Path) -> None:
    # Windows cannot open a folder, and some network file systems cannot sync one.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def entries(folder: Path) -> list[str]:
    """The names in a folder; none if it is gone, as another process may see to at any moment."""
    try:
        return os.listdir(folder)  # noqa: PTH208
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []


def move(source: Path, target: Path) -> None:
    """In one step. Windows refuses while a request or a virus scanner reads either, so insist."""
    for attempt in range(_MOVE_ATTEMPTS - 1):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(0.004 * 2**attempt)
    source.replace(target)


def replace_file(path: Path, content: bytes, scratch: Path) -> None:
    """Readers see the old content or the new. `scratch` is a folder on the same disk."""
    draft = scratch / f"{secrets.token_hex(8)}.tmp"
    try:
        with synced_file(draft) as stream:
            stream.write(content)
        move(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)
