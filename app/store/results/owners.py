"""Which results are a model's.

They are filed under a random key that lies in the model's folder. The key goes when the folder
goes, so a later model of the same name never sees them, even if the database was down meanwhile.
"""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..disk import entries, replace_file, writing
from ..names import is_name
from ..store import Store

FOLDER = ".results"
"""In the models folder. No model's name starts with a dot."""

_KEY = "results.key"


class Owner(NamedTuple):
    name: str
    key: str


class Owners:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._leaving = store.root / FOLDER / "deleted"

    def find(self, name: str) -> Owner | None:
        """None if the model has never recorded."""
        if not is_name(name):
            return None
        try:
            key = (self._store.root / name / _KEY).read_bytes().strip()[:32]
        except (FileNotFoundError, NotADirectoryError):
            return None
        return Owner(name, key.decode()) if key.isalnum() else None

    def claim(self, name: str) -> Owner:
        while (owner := self.find(name)) is None:
            with self._store.workspace.locked():
                self._store.versions(name)
                if self.find(name) is None:
                    key = secrets.token_hex(16).encode()
                    replace_file(self._store.root / name / _KEY, key, self._store.workspace.folder)
        return owner

    def mark_leaving(self, name: str) -> None:
        """Before a model is deleted, so that its results go too, whatever happens next."""
        # Deleting is how a full disk is freed, so it must not depend on this note.
        if owner := self.find(name):
            with suppress(OSError):
                self._leaving.mkdir(parents=True, exist_ok=True)
                (self._leaving / f"{owner.key}.{name}").touch()

    def departed(self) -> Iterator[Owner]:
        """Deleted models whose results remain. Each is forgotten when the next is asked for."""
        for entry in entries(self._leaving):
            key, _, name = entry.partition(".")
            if self.find(name) != (owner := Owner(name, key)):
                yield owner
                with writing():
                    (self._leaving / entry).unlink(missing_ok=True)
