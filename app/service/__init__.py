"""The use cases, shared by the HTTP routes and the command line."""

from ..jobs.cores import pin_blas
from ..settings import Settings
from ..store import Store
from .audit import Audit
from .metrics import Metrics
from .scheduler import Scheduler


class Service:
    def __init__(self, settings: Settings, *, serving: bool = True) -> None:
        """While `serving`, long fits run in child processes, so that they delay no request."""
        from .catalogue import Catalogue
        from .changes import Changes
        from .queries import Queries

        pin_blas()
        self.scheduler = Scheduler()
        self.metrics: Metrics | None = None
        self.settings = settings
        self.store = Store(settings.models, settings.cache_mb)
        audit = Audit(settings.audit_log)
        self.catalogue = Catalogue(self.store, settings)
        self.queries = Queries(self.store, settings, audit)
        self.changes = Changes(self.store, settings, audit, serving)
        self.jobs = self.changes.jobs

    def close(self) -> None:
        self.changes.jobs.close()
        self.queries.close()
