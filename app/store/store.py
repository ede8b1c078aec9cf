"""Loading, publishing, releasing and deleting versions."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from ..core.errors import ConflictError, NotFoundError, UnreadableModelError, VicinalError, quote
from ..core.limits import MEGABYTE
from .cache import Cache
from .disk import move, move_durably, replace_file, sync_folder
from .finding import CURRENT, LAST, Finder, VersionId
from .manifest import SHARED, Manifest, read_manifest
from .releases import RELEASES, Release, Status, StoredRelease, as_file
from .results.owners import Owners
from .shared_files import UNSWEPT, drop_derived, free_unused, taking_in
from .version import StoredModel, read_version
from .workspace import Workspace

Content = TypeVar("Content")

_OVERHEAD = MEGABYTE // 2
"""The bytes that a loaded model is counted beyond its arrays, so that tiny ones are bounded too."""


class SupersededError(ConflictError):
    """The version that a change started from is no longer the model's starting point."""


class _ReplacedError(Exception):
    """The model was deleted, and perhaps fitted again, while it was being read."""


class Store:
    """The models folder. Every use asks the disk, as another process may have changed it."""

    def __init__(self, root: Path, cache_mb: int = 1024) -> None:
        self.root = root.absolute()
        self.workspace = Workspace(self.root)
        self._finder = Finder(self.root)
        self.owners = Owners(self.root, self._finder, self.workspace)
        self._capacity = cache_mb * MEGABYTE
        self._cache: Cache[VersionId, StoredModel] = Cache(
            self._capacity, lambda stored: stored.manifest.size + _OVERHEAD
        )

    def names(self) -> list[str]:
        return self._finder.names()

    def versions(self, name: str) -> list[int]:
        return self._finder.versions(name)

    def next_number(self, name: str) -> int:
        return self._finder.next_number(name)

    def check_free(self, name: str) -> None:
        self._finder.check_free(name)

    def look_up(self, name: str, version: int | None = None) -> VersionId:
        try:
            return self._finder.look_up(name, version)
        except NotFoundError:
            if version is None:
                self._forget(name)
            raise

    def starting_point(self, name: str) -> VersionId:
        """Look up the version that a change starts from."""
        return self._finder.starting_point(name)

    def is_released(self, name: str) -> bool:
        return self._finder.is_released(name)

    def releases(self, name: str) -> list[Release]:
        return [one.public for one in self._finder.releases(name)]

    def status(self, version_id: VersionId) -> Status:
        return self._finder.status(version_id)

    def _forget(self, name: str) -> None:
        self._cache.drop(lambda version_id: version_id.name == name)

    def peek(self, name: str, version: int | None) -> StoredModel | None:
        """Return the version if it is loaded already, and None otherwise."""
        version_id = self._finder.glance(name, version)
        stored = version_id and self._cache.peek(version_id)
        return stored and self._intact(stored)

    def _intact(self, stored: StoredModel) -> StoredModel:
        try:
            stored.files.check_mapped()
        except UnreadableModelError:
            self._cache.drop(lambda version_id: version_id == stored.version_id)
            raise
        return stored

    def open(self, name: str, version: int | None = None) -> StoredModel:
        while True:
            with suppress(_ReplacedError):
                return self._intact(self._cache.get(self.look_up(name, version), self._load))

    def open_starting_point(self, name: str) -> StoredModel:
        return self.open(name, self.starting_point(name).version)

    def describe(self, name: str, version: int | None = None) -> tuple[VersionId, Manifest]:
        """Read a version's manifest, without loading its arrays."""
        while True:
            with suppress(_ReplacedError):
                version_id = self.look_up(name, version)
                return version_id, self._read(version_id, read_manifest)

    def manifest_of(self, version_id: VersionId) -> Manifest | None:
        """Read the manifest of that very version, or return None if it is gone or unreadable."""
        with suppress(_ReplacedError, VicinalError):
            return self._read(version_id, read_manifest)
        return None

    def _read(self, version_id: VersionId, read: Callable[[Path], Content]) -> Content:
        """Read a version without a lock, and then check that it was not replaced meanwhile."""
        try:
            content = read(self.root / version_id.name / str(version_id.version))
        except UnreadableModelError:
            self._check_in_place(version_id)
            raise
        self._check_in_place(version_id)
        return content

    def _check_in_place(self, version_id: VersionId) -> None:
        with suppress(NotFoundError):
            if self._finder.look_up(version_id.name, version_id.version) == version_id:
                return
        raise _ReplacedError

    def _load(self, version_id: VersionId) -> StoredModel:
        manifest = self._read(version_id, read_manifest)
        stored = self._read(version_id, lambda folder: read_version(folder, version_id, manifest))
        # Or a model that is refitted all day would fill the cache with its past.
        if self._finder.glance(version_id.name, None) == version_id:
            self._forget(version_id.name)
        return stored

    def fits_in_cache(self, manifest: Manifest) -> bool:
        return self._cache.size + manifest.size + _OVERHEAD <= self._capacity

    def publish(self, name: str, draft: Path, base: VersionId | None) -> VersionId:
        """Make the written folder `draft` the next version, if changes still start from `base`.

        It becomes current, unless the model was released: then it is a candidate.
        """
        with self.workspace.locked():
            self.check_free(name)
            if base and self.starting_point(name) != base:
                raise SupersededError(f"The model {quote(name)} keeps changing. Try again.")
            version, earlier = self._finder.next_number(name), self._finder.numbers(name)
            in_service = [one.version for one in self.releases(name)[-1:]]
            if (self.root / name).exists():
                self._add_version(self.root / name, version, draft, make_current=not in_service)
            else:
                # Put together aside, so that a crash leaves no model without a version.
                (aside := draft.with_name(f"{draft.name}.new")).mkdir()
                self._add_version(aside, version, draft, make_current=True)
                move_durably(aside, self.root / name)
            for number in set(earlier[-2:]).difference(in_service):
                drop_derived(self.root / name / str(number))
            return self.look_up(name, version)

    def _add_version(self, folder: Path, version: int, draft: Path, *, make_current: bool) -> None:
        with taking_in(folder, draft):
            move(draft, folder / str(version))
            try:
                sync_folder(folder)
                if make_current:
                    self._point_to(folder, version)
            except OSError:
                move(folder / str(version), draft)
                raise

    def _point_to(self, folder: Path, version: int) -> None:
        replace_file(folder / CURRENT, b"%d\n" % version, self.workspace.folder)

    def open_afresh(self, name: str, version: int) -> StoredModel:
        """Load a version from the disk, as other workers will find it, whatever is cached."""
        self._cache.drop(
            lambda version_id: (version_id.name, version_id.version) == (name, version)
        )
        return self.open(name, version)

    def make_current(self, name: str, version: int) -> StoredModel:
        with self.workspace.locked():
            if self.is_released(name):
                raise ConflictError(
                    f"The model {quote(name)} has been released, so only a release can change "
                    f"its current version. Send `version` and `reason` to /models/{name}/releases, "
                    "or use `vicinal release`."
                )
            stored = self.open_afresh(name, version)
            self._point_to(self.root / name, version)
        return stored

    def release(self, name: str, release: Release) -> None:
        """Add a release, which makes its version current in the same step."""
        folder, scratch = self.root / name, self.workspace.folder
        with self.workspace.locked():
            if self.look_up(name, release.version).fingerprint != release.fingerprint:
                raise ConflictError(f"The model {quote(name)} was replaced meanwhile. Try again.")
            earlier = self._finder.releases(name)
            entry = StoredRelease(**dict(release), newest=self.next_number(name) - 1)
            replace_file(folder / RELEASES, as_file([*earlier, entry]), scratch)
            if not earlier:
                replace_file(folder / CURRENT, f"{RELEASES}\n".encode(), scratch)
            elif earlier[-1].version != release.version:
                drop_derived(folder / str(earlier[-1].version))

    def delete(self, name: str) -> None:
        """Delete a model with all its versions. Its recorded results stay in their database."""
        self.versions(name)
        with self.workspace.locked():
            self.versions(name)
            self._forget(name)  # Windows cannot move a file that is mapped.
            self.owners.note_deletion(name)
            remains = self.workspace.discard(self.root / name)
        shutil.rmtree(remains, ignore_errors=True)

    def delete_version(self, name: str, version: int) -> VersionId:
        folder = self.root / name
        self.look_up(name, version)
        with self.workspace.locked():
            version_id = self.look_up(name, version)
            if self.look_up(name).version == version:
                raise ConflictError(
                    f"Version {version} of the model {quote(name)} is the current one. Make "
                    "another current first, or delete the model."
                )
            if version + 1 == self._finder.next_number(name):
                replace_file(folder / LAST, b"%d\n" % version, self.workspace.folder)
            self.owners.keep_key(name)
            self._cache.drop(lambda one: one == version_id)
            (folder / SHARED).mkdir(exist_ok=True)
            (folder / SHARED / UNSWEPT).touch()
            remains = self.workspace.discard(folder / str(version))
            free_unused(folder, self._finder.numbers(name))
        shutil.rmtree(remains, ignore_errors=True)
        return version_id

    def sweep(self) -> None:
        """Remove what killed processes left behind."""
        self.workspace.sweep()
        for name in self.names():
            if (self.root / name / SHARED / UNSWEPT).exists():
                with self.workspace.locked():
                    free_unused(self.root / name, self._finder.numbers(name))
