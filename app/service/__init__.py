"""The operations' handlers, and what they share."""

import logging
from collections.abc import Hashable
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from ..core.errors import NotFoundError, StorageError, VicinalError
from ..jobs.queue import JobQueue
from ..settings import Settings
from ..store import Store, VersionId
from .idempotency import Idempotency
from .pool import Pool
from .records.audit import Audit
from .records.recorder import Recorder

if TYPE_CHECKING:
    from .records.metrics import Metrics

logger = logging.getLogger("vicinal")


class Service:
    def __init__(
        self, settings: Settings, *, serving: bool = True, metrics: "Metrics | None" = None
    ) -> None:
        """While `serving`, even the largest fits run in child processes, to delay no request."""
        self.settings, self.serving, self.metrics = settings, serving, metrics
        self.store = Store(settings.models, settings.cache_mb)
        self.pool = Pool(settings.cores)
        self.audit = Audit(settings.audit_log)
        self.jobs = JobQueue(self.store, settings.parallel_fits, settings.max_queued_jobs)
        self.idempotency = Idempotency(self.jobs)
        self.recorder = Recorder(self.store, settings)
        self.answered: WeakKeyDictionary[Hashable, set[type]] = WeakKeyDictionary()
        """The kinds of question that each loaded model has answered, by their options' class."""

    def require(self, name: str) -> None:
        """Refuse an unknown model. One whose first fit is under way is known."""
        try:
            self.store.versions(name)
        except NotFoundError:
            if not self.jobs.is_changing(name):
                self.store.versions(name)  # That fit may just have ended.

    def announce(self, event: str, subject: VersionId | str, **details: object) -> None:
        """Log a change that has been made to a version, or to a whole model."""
        name, version = subject[:2] if isinstance(subject, VersionId) else (subject, None)
        fields = {"event": event, "model": name, "version": version}
        logger.info("A model changed", extra={"fields": fields})
        try:
            self.audit.record(event, subject, **details)
        except StorageError as error:
            # The change is made, so its caller must not be told that it failed.
            logger.error(str(error), extra={"fields": fields})

    def sweep(self) -> None:
        """Finish or remove what killed processes left behind."""
        if self.jobs.records.unsettled:
            with self.store.workspace.locked():
                self.jobs.records.settle()
        self.store.sweep()

    def preload(self) -> None:
        """Load the current versions, as far as the cache has room."""
        for name in self.store.names():
            try:
                if self.store.fits_in_cache(self.store.describe(name)[1]):
                    self.store.open(name)
            except NotFoundError:
                continue
            except VicinalError as error:
                logger.warning(str(error), extra={"fields": {"model": name}})

    def close(self) -> None:
        self.jobs.close()
        self.pool.close()
        self.recorder.close()
