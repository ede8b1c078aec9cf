"""The service's access to recorded results. Nothing is opened or imported until it is needed."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import TYPE_CHECKING

from ..core.errors import ConflictError, VicinalError, quote
from ..settings import Settings
from ..store import Identity, Store
from ..store.results.owners import FOLDER, Owner, Owners

if TYPE_CHECKING:
    from ..store.results.archive import Archive
    from ..store.results.writing import Writer

logger = logging.getLogger("vicinal")


class Recorder:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._url = store, settings.database_url
        self.owners = Owners(store)
        self._archive: Archive | None = None
        self._opening = Lock()

    @property
    def archive(self) -> "Archive":
        from ..store.results.archive import Archive
        from ..store.results.database import Database

        with self._opening:
            if self._archive is None:
                url = self._url.get_secret_value() if self._url else None
                self._archive = Archive(Database(url, self._store.root / FOLDER / "results.sqlite"))
            return self._archive

    def owner(self, name: str) -> Owner | None:
        """None if the model has never recorded, so that the database need not be asked."""
        self._store.versions(name)
        return self.owners.find(name)

    @contextmanager
    def writer(self, identity: Identity) -> Iterator["Writer"]:
        """For what that very version answered."""
        owner = self.owners.claim(identity.name)
        with self.archive.writer(owner) as writer:
            name, version, _ = identity
            if self._store.identify(name, version) != identity or self.owner(name) != owner:
                raise ConflictError(f"The model {quote(name)} was replaced meanwhile. Try again.")
            yield writer

    def remove_departed(self) -> None:
        """The results of deleted models. If the database is down, they wait for the next call."""
        try:
            for owner in self.owners.departed():
                self.archive.forget(owner)
        except VicinalError as error:
            logger.warning(f"The results of a deleted model are not removed yet. {error}")

    def close(self) -> None:
        if self._archive:
            self._archive.database.close()
