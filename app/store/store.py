"""Finding, loading, publishing and deleting versions."""

import os
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..core.errors import (
    ConflictError,
    NotFoundError,
    UnreadableModelError,
    VicinalError,
    quote,
    quote_some,
)
from ..core.limits import MEGABYTE
from ..core.model import Model
from .cache import Cache
from .disk import replace_file, sync_folder
from .names import is_name
from .version import MANIFEST_CHECKSUM, Manifest, read_manifest, read_model
from .workspace import Workspace

_CURRENT = "current"
_DELETED = ".deleted-"
_OVERHEAD = MEGABYTE // 2
"""Of a loaded model beyond its arrays, so that many tiny ones are bounded too."""


class SupersededError(ConflictError):
    """The version that a change started from is no longer the current one."""


class Identity(NamedTuple):
    name: str
    version: int
    checksum: bytes
    """Tells a version from one of the same name and number that was deleted."""


@dataclass(frozen=True)
class StoredModel:
    identity: Identity
    manifest: Manifest
    model: Model


def _first_line(path: str) -> bytes:
    """Empty if it cannot be read. Every request does this twice, hence the bare calls."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 64).strip()
        finally:
            os.close(descriptor)
    except OSError:
        return b""


class Store:
    def __init__(self, root: Path, cache_mb: int = 1024) -> None:
        self.root = root.absolute()
        self.workspace = Workspace(self.root)
        self._capacity = cache_mb * MEGABYTE
        self._cache: Cache[Identity, StoredModel] = Cache(
            self._capacity, lambda stored: stored.manifest.size + _OVERHEAD
        )

    def names(self) -> list[str]:
        found = (path.name for path in self.root.glob("*"))
        return sorted(name for name in found if self._numbers(name))

    def _numbers(self, name: str) -> list[int]:
        found = (path.name for path in (self.root / name).glob("*/")) if is_name(name) else ()
        return sorted(int(text) for text in found if text.isascii() and text.isdigit())

    def versions(self, name: str) -> list[int]:
        if numbers := self._numbers(name):
            return numbers
        self._cache.drop(lambda identity: identity.name == name)
        raise NotFoundError(
            f"There is no model {quote(name)}. Name another with `model`, or fit it first. "
            f"The known models are: {quote_some(self.names(), 50)}."
        )

    def _glance(self, name: str, version: int | None) -> Identity | None:
        """Asks the disk each time, as another worker or replica may have changed it."""
        if not is_name(name):
            return None
        if version is None:
            if not (current := _first_line(f"{self.root}/{name}/{_CURRENT}")).isdigit():
                return None
            version = int(current)
        checksum = _first_line(f"{self.root}/{name}/{version}/{MANIFEST_CHECKSUM}")
        return Identity(name, version, checksum) if checksum else None

    def identify(self, name: str, version: int | None = None) -> Identity:
        if identity := self._glance(name, version):
            return identity
        numbers = self.versions(name)
        if version is None:
            version = self._current(name, numbers)
        elif version not in numbers:
            raise NotFoundError(
                f"The model {quote(name)} has no version {quote(version)}. "
                f"Its versions, newest first, are: {quote_some(reversed(numbers))}."
            )
        return self._glance(name, version) or Identity(name, version, b"")

    def _current(self, name: str, numbers: list[int]) -> int:
        path = self.root / name / _CURRENT
        if not path.exists():
            return numbers[-1]
        if (text := _first_line(str(path))).isdigit() and int(text) in numbers:
            return int(text)
        raise UnreadableModelError(
            f"The model {quote(name)} is damaged: its file `{_CURRENT}` names none of its "
            f"versions. Make one of them current: {quote_some(reversed(numbers))}."
        )

    def peek(self, name: str, version: int | None) -> StoredModel | None:
        """The version, if it is loaded already."""
        identity = self._glance(name, version)
        return identity and self._cache.peek(identity)

    def open(self, name: str, version: int | None = None) -> StoredModel:
        identity = self.identify(name, version)
        try:
            return self._cache.get(identity, lambda: self._load(identity))
        except UnreadableModelError:
            if self.identify(name, version) == identity:
                raise
        # It was deleted and fitted again while it was being read.
        return self.open(name, version)

    def _load(self, identity: Identity) -> StoredModel:
        folder = self.root / identity.name / str(identity.version)
        manifest = read_manifest(folder)
        stored = StoredModel(identity, manifest, read_model(folder, manifest))
        with suppress(VicinalError):
            current = self.identify(identity.name)
            # Or a model that is refitted all day would fill the cache with its past.
            if current == identity:
                self._cache.drop(lambda other: other.name == identity.name)
        return stored

    def describe(self, name: str, version: int | None = None) -> tuple[int, Manifest]:
        """The number and manifest of a version, without loading its arrays."""
        identity = self.identify(name, version)
        try:
            return identity.version, read_manifest(self.root / name / str(identity.version))
        except UnreadableModelError:
            if self.identify(name, version) == identity:
                raise
        return self.describe(name, version)

    def fits_in_cache(self, manifest: Manifest) -> bool:
        return self._cache.size + manifest.size + _OVERHEAD <= self._capacity

    def check_free(self, name: str) -> None:
        """Refuse a name that Windows and macOS would confuse with something already there."""
        for path in self.root.glob("*"):
            if path.name.lower() == name.lower() and (path.name != name or not path.is_dir()):
                raise ConflictError(
                    f"The models folder already holds {quote(path.name)}, so {quote(name)} "
                    "cannot name a model. Spell it the same, or choose another name."
                )

    def publish(self, name: str, draft: Path, base: Identity | None) -> int:
        """Make the written folder `draft` the next version, if `base` is still current."""
        with self.workspace.locked():
            self.check_free(name)
            if base and self.identify(name) != base:
                raise SupersededError(f"The model {quote(name)} keeps changing. Try again.")
            version = max(self._numbers(name), default=0) + 1
            folder = self.root / name / str(version)
            folder.parent.mkdir(exist_ok=True)
            draft.rename(folder)
            try:
                self._point_to(name, version)
            except OSError:
                folder.rename(draft)
                raise
            sync_folder(self.root)
        return version

    def _point_to(self, name: str, version: int) -> None:
        sync_folder(self.root / name)
        replace_file(self.root / name / _CURRENT, b"%d\n" % version, self.workspace.folder)

    def make_current(self, name: str, version: int) -> StoredModel:
        stored = self.open(name, version)
        with self.workspace.locked():
            if self.identify(name, version) != stored.identity:
                raise ConflictError(f"The model {quote(name)} was replaced meanwhile. Try again.")
            self._point_to(name, version)
        return stored

    def delete(self, name: str) -> None:
        self.versions(name)
        remains = self.root / f"{_DELETED}{secrets.token_hex(8)}"
        with self.workspace.locked():
            self.versions(name)
            # Windows cannot move a file that is mapped.
            self._cache.drop(lambda identity: identity.name == name)
            (self.root / name).rename(remains)
            sync_folder(self.root)
        shutil.rmtree(remains, ignore_errors=True)

    def sweep(self) -> None:
        """Remove what killed processes left behind."""
        if not self.workspace.folder.exists():
            return
        with self.workspace.locked():
            self.workspace.live_claims()
            for draft in self.workspace.folder.glob("*.tmp"):
                draft.unlink()
            for folder in self.root.glob("*/"):
                if is_name(folder.name) and not any(folder.iterdir()):
                    folder.rmdir()
        for remains in self.root.glob(f"{_DELETED}*"):
            shutil.rmtree(remains, ignore_errors=True)
