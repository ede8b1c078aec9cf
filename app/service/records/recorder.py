"""The service's access to recorded results. Nothing is opened or imported until it is needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from threading import Lock
from typing import TYPE_CHECKING

from ...core.errors import ConflictError, NotFoundError, UnavailableError, quote
from ...settings import Settings
from ...store import Store, VersionId
from ...store.results.owners import RESULTS_FOLDER
from ...store.results.records import Filter

if TYPE_CHECKING:
    from ...store.results.database import Database
    from ...store.results.reading import ResultReader
    from ...store.results.writing import ResultWriter


class Recorder:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._url = settings.database_url.get_secret_value() if settings.database_url else None
        self._file = store.root / RESULTS_FOLDER / "results.sqlite"
        self._opened: Database | None = None
        self._opening = Lock()

    @property
    def _has_database(self) -> bool:
        try:
            return self._url is not None or self._file.exists()
        except OSError:  # Opening it will give the reason.
            return True

    @property
    def _database(self) -> "Database":
        from ...store.results.database import Database

        with self._opening:
            self._opened = self._opened or Database(self._url, self._file)
            return self._opened

    @contextmanager
    def reading(self, name: str) -> Iterator["ResultReader | None"]:
        """Give a reader of a model's results, or None if it has never recorded."""
        self._store.versions(name)
        if not self._has_database:
            yield None
            return
        with self._database.reader(self._store.owners.of(name)) as reader:
            yield reader

    @contextmanager
    def writing(self, version_id: VersionId) -> Iterator["ResultWriter"]:
        """Give a writer of a model's results, provided that this very version is still there."""
        name, owners = version_id.name, self._store.owners
        owners.keep_key(name)
        with self._database.writer(owner := owners.of(name)) as writer:
            if (
                self._store.look_up(name, version_id.version) != version_id
                or owners.of(name) != owner
            ):
                raise ConflictError(f"The model {quote(name)} was replaced meanwhile. Try again.")
            yield writer

    def count(self, name: str, version: int | None = None) -> int:
        """Count the recorded results of a model, or of one of its versions."""
        with self.reading(name) as reader:
            return reader.count(Filter(version=version, void=None, check=None)) if reader else 0

    def refuse_if_recorded(self, name: str, version: int | None = None) -> None:
        """Refuse to delete a model or version that recorded results refer to."""
        try:
            if version is not None:
                self._store.look_up(name, version)
            count = self.count(name, version)
        except NotFoundError:
            return
        except UnavailableError as error:
            raise UnavailableError(
                f"{error} To delete without asking it for the model's results, send `force`."
            ) from error
        if count:
            subject = "The model" if version is None else f"Version {version} of the model"
            raise ConflictError(
                f"{subject} {quote(name)} has {count:,} recorded result{'s' * (count > 1)}, which "
                "could no longer be traced to it. Send `force` to delete it all the same. The "
                "results are kept either way."
            )

    def delete(self, name: str, until: datetime | None) -> int:
        """Delete and count a model's results, or with no such model, those that it left."""
        try:
            owners = [self._store.owners.of(name)]
        except NotFoundError:
            if not (owners := self._store.owners.deleted(name)):
                raise
        if not self._has_database:
            return 0
        return sum(self._database.delete(owner, until) for owner in owners)

    def close(self) -> None:
        if self._opened:
            self._opened.close()
