"""The operations' handlers, and what they share."""

import logging
from collections.abc import Hashable
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from ..core.errors import NotFoundError, VicinalError
from ..jobs.cores import pin_blas
from ..settings import Settings
from ..store import Store
from .audit import Audit
from .scheduler import Scheduler

if TYPE_CHECKING:
    from .metrics import Metrics

logger = logging.getLogger("vicinal")


class Service:
    def __init__(
        self, settings: Settings, *, serving: bool = True, metrics: "Metrics | None" = None
    ) -> None:
        """While `serving`, long fits run in child processes, so that they delay no request."""
        from .changes import Changes

        pin_blas()
        self.settings, self.metrics = settings, metrics
        self.store = Store(settings.models, settings.cache_mb)
        self.scheduler = Scheduler(settings.cores)
        self.audit = Audit(settings.audit_log)
        self.changes = Changes(self.store, settings, self.audit, serving)
        self.jobs = self.changes.jobs
        self.answered_kinds: WeakKeyDictionary[Hashable, set[type]] = WeakKeyDictionary()
        """For each loaded model, the kinds of question that it has answered."""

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
        self.scheduler.close()
