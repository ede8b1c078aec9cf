"""Which models and versions a store holds. Nothing here locks, writes or remembers what it read."""

import os
import re
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from ..core.errors import (
    ConflictError,
    InputError,
    NotFoundError,
    UnreadableModelError,
    VicinalError,
    quote,
    quote_some,
)
from .disk import entries
from .manifest import MANIFEST, MANIFEST_CHECKSUM
from .names import check_name, is_name
from .releases import RELEASES, Status, StoredRelease, damaged_releases, read_releases

CURRENT = "current"
LAST = "last"
"""The file that holds the highest number that a deleted version had."""

_NUMBER = re.compile(r"[1-9][0-9]*")


class VersionId(NamedTuple):
    """What names one stored version of a model."""

    name: str
    version: int
    checksum: bytes
    """The manifest's SHA-256, which tells it from a deleted version of that name and number."""

    @property
    def fingerprint(self) -> str:
        return self.checksum.decode("ascii", "replace")


def _first_line(path: str | bytes) -> bytes:
    """Read the start of a file, or nothing if that fails. Every request does this a few times."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 64).strip().partition(b"\n")[0].strip()
        finally:
            os.close(descriptor)
    except OSError:
        return b""


@lru_cache(1024)
def _marker(root: str, name: str, version: int | None) -> bytes:
    """Return the path of a version's checksum, or else of the current version's number."""
    check_name(name)
    file = CURRENT if version is None else f"{version}/{MANIFEST_CHECKSUM}"
    return os.fsencode(f"{root}/{name}/{file}")


class Finder:
    def __init__(self, root: Path) -> None:
        self._root, self._marker = root, partial(_marker, str(root))

    def names(self) -> list[str]:
        return sorted(name for name in entries(self._root) if self.numbers(name))

    def numbers(self, name: str) -> list[int]:
        """List a model's versions. Another program's folder has none, and so is never deleted."""
        folder = self._root / name
        found = entries(folder) if is_name(name) else []
        numbers = sorted(int(text) for text in found if _NUMBER.fullmatch(text))
        markers = {MANIFEST, MANIFEST_CHECKSUM}
        ours = CURRENT in found or any(markers <= {*entries(folder / str(n))} for n in numbers)
        return numbers if ours else []

    def versions(self, name: str) -> list[int]:
        if numbers := self.numbers(name):
            return numbers
        raise NotFoundError(
            f"There is no model {quote(name)}. Name another with `model`, or fit it first. "
            f"The known models are: {quote_some(self.names(), 50)}."
        )

    def next_number(self, name: str) -> int:
        last = _first_line(f"{self._root}/{name}/{LAST}")
        # A backup may lack a released version. A new one with its number would answer at once.
        released = [one.newest for one in self.releases(name)[-1:]]
        return max([*self.numbers(name), *released, int(last) if last.isdigit() else 0]) + 1

    def glance(self, name: str, version: int | None) -> VersionId | None:
        """Look up a version with a few small reads, or return None if anything is amiss."""
        try:
            if version is None:
                if not (current := self._current_text(name)).isdigit():
                    return None
                version = int(current)
            checksum = _first_line(self._marker(name, version))
        except InputError:
            return None
        return VersionId(name, version, checksum) if checksum else None

    def look_up(self, name: str, version: int | None) -> VersionId:
        if version_id := self.glance(name, version):
            return version_id
        if version is None:
            version = self._current(name)
        elif version not in (numbers := self.versions(name)):
            raise NotFoundError(
                f"The model {quote(name)} has no version {quote(version)}. "
                f"Its versions, newest first, are: {quote_some(reversed(numbers))}."
            )
        return self.glance(name, version) or VersionId(name, version, b"")

    def _current_text(self, name: str) -> bytes:
        text = _first_line(self._marker(name, None))
        return text if text.isdigit() else _first_line(f"{self._root}/{name}/{RELEASES}") or text

    def _current(self, name: str) -> int:
        seen = None
        # It is damaged only if it looks the same twice; else another process was changing it.
        for _ in range(8):
            numbers = self.versions(name)
            text = self._current_text(name)
            if text.isdigit() and int(text) in numbers:
                return int(text)
            found = set() if text else {*entries(self._root / name)}
            if found and found.isdisjoint((CURRENT, RELEASES)):
                return numbers[-1]
            if seen == (seen := (numbers, text)):
                break
        if self.is_released(name):
            raise damaged_releases(name)
        raise UnreadableModelError(
            f"The model {quote(name)} is damaged: its file `{CURRENT}` names none of its "
            f"versions. Make one of them current: {quote_some(reversed(numbers))}."
        )

    def is_released(self, name: str) -> bool:
        """Tell whether a model was ever released, even if either of the two files is damaged."""
        # A number in `current` beside releases is a first release that was cut off.
        if not is_name(name) or (text := _first_line(self._marker(name, None))).isdigit():
            return False
        return text == RELEASES.encode() or (self._root / name / RELEASES).exists()

    def releases(self, name: str) -> list[StoredRelease]:
        try:
            return read_releases(self._root / name) if self.is_released(name) else []
        except UnreadableModelError:
            self.versions(name)  # The model may just have been deleted.
            raise

    def status(self, version_id: VersionId) -> Status:
        """Say what a version is now. A candidate is newer than every version ever released."""
        if self._current_text(version_id.name) == b"%d" % version_id.version:
            return "current"
        with suppress(VicinalError):  # A damaged model's versions are still listed.
            if released := [one.version for one in self.releases(version_id.name)]:
                return "candidate" if version_id.version > max(released) else "earlier"
            if self._current(version_id.name) == version_id.version:
                return "current"
        return "earlier"

    def starting_point(self, name: str) -> VersionId:
        """Look up the newest candidate since the last release, or else the current version."""
        releases, newest = self.releases(name), self.versions(name)[-1]
        return self.look_up(name, newest if releases and newest > releases[-1].newest else None)

    def check_free(self, name: str) -> None:
        """Refuse a name that is taken by something else, on Windows and macOS too."""
        for other in entries(self._root):
            if other.lower() == name.lower() and other != name:
                raise ConflictError(
                    f"The models folder already holds {quote(other)}, so {quote(name)} "
                    "cannot name a model. Spell it the same, or choose another name."
                )
        folder = self._root / name
        found = entries(folder)
        foreign = found and CURRENT not in found and not self.numbers(name)
        if foreign or folder.is_file():
            raise ConflictError(
                f"The models folder already holds {quote(name)}, which is not a model. "
                "Move it away, or choose another name."
            )
