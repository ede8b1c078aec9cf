"""Loading, publishing and deleting versions."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ..core.errors import ConflictError, NotFoundError, UnreadableModelError, VicinalError, quote
from ..core.limits import MEGABYTE
from ..core.model.model import Model
from .cache import Cache
from .disk import move, replace_file, sync_folder
from .finding import CURRENT, Finder, Identity
from .version import Manifest, read_manifest, read_model
from .workspace import Workspace

Content = TypeVar("Content")

_OVERHEAD = MEGABYTE // 2
"""Of a loaded model beyond its arrays, so that many tiny ones are bounded too."""


class SupersededError(ConflictError):
    """The version that a change started from is no longer the current one."""


class _ReplacedError(Exception):
    """The model was deleted, and perhaps fitted again, while it was being read."""


@dataclass(frozen=True)
class StoredModel:
    identity: Identity
    manifest: Manifest
    model: Model


class Store:
    """It asks the disk at every use, as another worker or replica may have changed it."""

    def __init__(self, root: Path, cache_mb: int = 1024) -> None:
        self.root = root.absolute()
        self.workspace = Workspace(self.root)
        self._finder = Finder(self.root)
        self._capacity = cache_mb * MEGABYTE
        self._cache: Cache[Identity, StoredModel] = Cache(
            self._capacity, lambda stored: stored.manifest.size + _OVERHEAD
        )

    def names(self) -> list[str]:
        return self._finder.names()

    def versions(self, name: str) -> list[int]:
        return self._finder.versions(name)

    def check_free(self, name: str) -> None:
        self._finder.check_free(name)

    def identify(self, name: str, version: int | None = None) -> Identity:
        try:
            return self._finder.identify(name, version)
        except NotFoundError:
            if version is None:
                self._forget(name)
            raise

    def _forget(self, name: str) -> None:
        self._cache.drop(lambda identity: identity.name == name)

    def peek(self, name: str, version: int | None) -> StoredModel | None:
        """The version, if it is loaded already."""
        identity = self._finder.glance(name, version)
        return identity and self._cache.peek(identity)

    def open(self, name: str, version: int | None = None) -> StoredModel:
        while True:
            with suppress(_ReplacedError):
                return self._cache.get(self.identify(name, version), self._load)

    def describe(self, name: str, version: int | None = None) -> tuple[int, Manifest]:
        """The number and manifest of a version, without loading its arrays."""
        while True:
            with suppress(_ReplacedError):
                identity = self.identify(name, version)
                return identity.version, self._read(identity, read_manifest)

    def manifest_of(self, identity: Identity) -> Manifest | None:
        """None if that very version is gone or unreadable."""
        with suppress(_ReplacedError, VicinalError):
            return self._read(identity, read_manifest)
        return None

    def _read(self, identity: Identity, read: Callable[[Path], Content]) -> Content:
        """Files are read without a lock, so only a look afterwards shows whose they were."""
        try:
            content = read(self.root / identity.name / str(identity.version))
        except UnreadableModelError:
            self._check_in_place(identity)
            raise
        self._check_in_place(identity)
        return content

    def _check_in_place(self, identity: Identity) -> None:
        with suppress(NotFoundError):
            if self._finder.identify(identity.name, identity.version) == identity:
                return
        raise _ReplacedError

    def _load(self, identity: Identity) -> StoredModel:
        manifest = self._read(identity, read_manifest)
        model = self._read(identity, lambda folder: read_model(folder, manifest))
        # Or a model that is refitted all day would fill the cache with its past.
        if self._finder.glance(identity.name, None) == identity:
            self._forget(identity.name)
        return StoredModel(identity, manifest, model)

    def fits_in_cache(self, manifest: Manifest) -> bool:
        return self._cache.size + manifest.size + _OVERHEAD <= self._capacity

    def publish(self, name: str, draft: Path, base: Identity | None) -> Identity:
        """Make the written folder `draft` the next version, if `base` is still current."""
        with self.workspace.locked():
            self.check_free(name)
            if base and self.identify(name) != base:
                raise SupersededError(f"The model {quote(name)} keeps changing. Try again.")
            version = max(self._finder.numbers(name), default=0) + 1
            if (self.root / name).exists():
                self._add_version(self.root / name, version, draft)
            else:
                # Put together aside, so that a crash leaves no model without a version.
                (aside := draft.with_name(f"{draft.name}.new")).mkdir()
                self._add_version(aside, version, draft)
                move(aside, self.root / name)
                sync_folder(self.root)
            return self.identify(name, version)

    def _add_version(self, folder: Path, version: int, draft: Path) -> None:
        move(draft, folder / str(version))
        try:
            sync_folder(folder)
            self._point_to(folder, version)
        except OSError:
            move(folder / str(version), draft)
            raise

    def _point_to(self, folder: Path, version: int) -> None:
        replace_file(folder / CURRENT, b"%d\n" % version, self.workspace.folder)

    def make_current(self, name: str, version: int) -> StoredModel:
        # From the disk, as other workers will find it, whatever this one has cached.
        self._cache.drop(lambda identity: (identity.name, identity.version) == (name, version))
        stored = self.open(name, version)
        with self.workspace.locked():
            if self.identify(name, version) != stored.identity:
                raise ConflictError(f"The model {quote(name)} was replaced meanwhile. Try again.")
            self._point_to(self.root / name, version)
        return stored

    def delete(self, name: str) -> None:
        self.versions(name)
        with self.workspace.locked():
            self.versions(name)
            self._forget(name)  # Windows cannot move a file that is mapped.
            remains = self.workspace.discard(self.root / name)
            sync_folder(self.root)
        shutil.rmtree(remains, ignore_errors=True)

    def sweep(self) -> None:
        self.workspace.sweep()
