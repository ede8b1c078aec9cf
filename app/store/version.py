"""One version's folder: a manifest, its checksum, and an .npy file for each array."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, ValidationError
from pydantic_core import from_json

from .. import __version__
from ..core.errors import UnreadableModelError, quote
from ..core.frozen import Frozen
from ..core.limits import MEGABYTE
from ..core.model.model import Model, ModelRecord
from .disk import sync_folder, synced_file, writing

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
MANIFEST_CHECKSUM = "manifest.sha256"

_MAPPED_FROM = 4 * MEGABYTE


class ArrayFile(Frozen):
    file: Annotated[str, Field(pattern=r"^\w[\w.]*\.npy$")]
    sha256: str
    size: int


class Manifest(Frozen):
    """It holds neither name nor number, so that a folder can be copied or renamed."""

    format_version: int
    written_by: str
    created: datetime
    model: ModelRecord
    arrays: dict[str, ArrayFile]

    @property
    def size(self) -> int:
        return sum({entry.file: entry.size for entry in self.arrays.values()}.values())


def write_version(model: Model, folder: Path) -> None:
    record, state = model.save()
    with writing():
        folder.mkdir()
        written: dict[str, ArrayFile] = {}
        arrays = {name: _write_array(folder, name, array, written) for name, array in state.items()}
        manifest = Manifest(
            format_version=FORMAT_VERSION,
            written_by=f"vicinal {__version__}",
            created=datetime.now(UTC),
            model=record,
            arrays=arrays,
        )
        content = manifest.model_dump_json(indent=1).encode()
        with synced_file(folder / MANIFEST) as stream:
            stream.write(content)
        with synced_file(folder / MANIFEST_CHECKSUM) as stream:
            stream.write(f"{hashlib.sha256(content).hexdigest()}  {MANIFEST}\n".encode())
        sync_folder(folder)
    # What cannot be read back must not replace a version that works.
    Manifest.model_validate_json(content)


def _write_array(
    folder: Path, name: str, array: NDArray[Any], written: dict[str, ArrayFile]
) -> ArrayFile:
    """Equal arrays, which ensembles are full of, share one file."""
    digest = hashlib.sha256()
    np.lib.format.write_array(SimpleNamespace(write=digest.update), array, allow_pickle=False)
    checksum = digest.hexdigest()
    if checksum not in written:
        path = folder / f"{name}.npy"
        with synced_file(path) as stream:
            # Given a real file, numpy writes it in C and loses the reason for a failure.
            sink = SimpleNamespace(write=stream.write)
            np.lib.format.write_array(sink, array, allow_pickle=False)
        written[checksum] = ArrayFile(file=path.name, sha256=checksum, size=path.stat().st_size)
    return written[checksum]


def _label(folder: Path) -> str:
    return f"Version {folder.name} of the model {quote(folder.parent.name)}"


def _damaged(path: Path, reason: object) -> UnreadableModelError:
    return UnreadableModelError(
        f"{_label(path.parent)} is damaged ({path.name}: {reason}). Restore it from a backup, "
        "roll back to another version, or fit it again."
    )


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error, FileNotFoundError):
            raise _damaged(path, "it is missing") from error
        raise UnreadableModelError(
            f"{_label(path.parent)} cannot be read ({path.name}: {error.strerror or error}). "
            "Check the file's permissions and its disk, or restore it from a backup."
        ) from error
    except ValueError as error:
        raise _damaged(path, str(error).split("\n")[0][:200]) from error


def read_manifest(folder: Path) -> Manifest:
    with _reading(folder / MANIFEST):
        content = (folder / MANIFEST).read_bytes()
        fields = from_json(content)
    found = fields.get("format_version") if isinstance(fields, dict) else None
    if isinstance(found, int) and found > FORMAT_VERSION:
        raise UnreadableModelError(
            f"{_label(folder)} is stored in format {found}, which is newer than this release of "
            f"Vicinal reads (format {FORMAT_VERSION}). Upgrade Vicinal."
        )
    with _reading(folder / MANIFEST_CHECKSUM):
        expected = (folder / MANIFEST_CHECKSUM).read_text("ascii")[:64]
        if not re.fullmatch("[0-9a-f]{64}", expected):
            raise ValueError("it holds no checksum")
    with _reading(folder / MANIFEST):
        _compare(hashlib.sha256(content).hexdigest(), expected)
    try:
        return Manifest.model_validate(fields)
    except ValidationError as error:
        # It is as it was written, so it holds a method or an option that was added later.
        place = ".".join(map(str, error.errors()[0]["loc"]))
        writer = fields.get("written_by") if isinstance(fields, dict) else None
        raise UnreadableModelError(
            f"{_label(folder)} was written by {quote(writer)}, and this release of Vicinal "
            f"({__version__}) does not understand its {quote(place, 120)}. Upgrade Vicinal."
        ) from error


def read_model(folder: Path, manifest: Manifest) -> Model:
    files = {entry.file: entry for entry in manifest.arrays.values()}
    arrays = {name: _read_array(folder / name, entry) for name, entry in files.items()}
    state = {name: arrays[entry.file] for name, entry in manifest.arrays.items()}
    try:
        return Model.load(manifest.model, state)
    except (LookupError, ValueError, TypeError) as error:
        raise _damaged(folder / MANIFEST, "its arrays do not fit its recipe") from error


def _read_array(path: Path, entry: ArrayFile) -> NDArray[Any]:
    """Large arrays are mapped, so that workers share their pages. Neither way unpickles."""
    with _reading(path), path.open("rb") as stream:
        _compare(hashlib.file_digest(stream, "sha256").hexdigest(), entry.sha256)
        if entry.size >= _MAPPED_FROM:
            return np.asarray(np.lib.format.open_memmap(path, mode="r"))
        stream.seek(0)
        return np.lib.format.read_array(stream, allow_pickle=False)


def _compare(found: str, expected: str) -> None:
    if found != expected:
        raise ValueError("its checksum does not match")
