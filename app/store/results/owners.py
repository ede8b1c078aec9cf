"""Which recorded results belong to a model.

They are filed under the model's name and a key, which is taken from its first version. So a model
that is restored from any backup finds them again, and a later model of the same name does not.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...core.errors import StorageError, UnreadableModelError, quote
from ..disk import entries, replace_file
from ..finding import Finder
from ..workspace import Workspace

RESULTS_FOLDER = ".results"
_KEY_FILE = "results.key"
_KEY_LENGTH = 32


class Owner(NamedTuple):
    """The name and key under which a model's results are filed."""

    name: str
    key: str


class Owners:
    def __init__(self, root: Path, finder: Finder, workspace: Workspace) -> None:
        self._root, self._finder, self._workspace = root, finder, workspace
        self._deleted = root / RESULTS_FOLDER / "deleted"

    def of(self, name: str) -> Owner:
        oldest = self._finder.versions(name)[0]
        try:
            key = (self._root / name / _KEY_FILE).read_bytes().strip()
        except FileNotFoundError:
            key = self._finder.look_up(name, oldest).checksum[:_KEY_LENGTH]
        except OSError:
            key = b""
        if len(key) != _KEY_LENGTH or not key.isalnum():
            raise UnreadableModelError(
                f"The results of the model {quote(name)} cannot be found, as its file "
                f"`{_KEY_FILE}` or its version {oldest} is damaged. Restore it from a backup."
            )
        return Owner(name, key.decode())

    def keep_key(self, name: str) -> None:
        """Write the key into the model's folder, so that it outlasts the first version.

        A full or read-only disk is no reason to refuse what the caller is about to do.
        """
        path = self._root / name / _KEY_FILE
        if not path.exists():
            with suppress(StorageError, UnreadableModelError), self._workspace.locked():
                replace_file(path, self.of(name).key.encode(), self._workspace.folder)

    def note_deletion(self, name: str) -> None:
        """Remember the key of a model that is about to go, so that its results can be deleted."""
        # Deleting is how a full disk is freed, so it must not depend on this note.
        with suppress(OSError, UnreadableModelError):
            if (self._root / name / _KEY_FILE).exists():
                self._deleted.mkdir(parents=True, exist_ok=True)
                (self._deleted / f"{self.of(name).key}.{name}").touch()

    def deleted(self, name: str) -> list[Owner]:
        """List the deleted models of this name that may have left results."""
        notes = (entry.partition(".") for entry in entries(self._deleted))
        return [Owner(name, key) for key, _, noted in notes if noted == name]
