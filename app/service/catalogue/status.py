"""The state of jobs, and of the service itself."""

from datetime import UTC, datetime
from itertools import islice
from typing import Literal

from ... import __version__
from ...core.errors import NotFoundError
from ...core.frozen import Frozen
from ...jobs.records import JobRecord, JobState, arrival
from .. import Service
from ..options import NoOptions, Offset
from ..records.monitor import gauges
from ..replies import Changed, File, Problem
from ..request import Request


class JobOptions(Frozen):
    model: str | None = None
    """Show only this model's jobs."""
    state: JobState | None = None
    """Show only those in this state."""
    limit: Offset = 100
    """The most jobs to show."""


class JobStatus(Frozen):
    job: str
    model: str
    created: datetime
    state: JobState
    progress: float
    """The share that is done, from 0 to 1."""
    result: Changed | None
    """The new version's report, once the job is done, unless the model was deleted since."""
    error: Problem | None


class Jobs(Frozen):
    jobs: list[JobStatus]
    """The newest comes first."""


class Health(Frozen):
    status: Literal["ok"]
    version: str


def list_jobs(service: Service, request: Request[JobOptions]) -> Jobs:
    options = request.options
    wanted = (
        record
        for record in service.jobs.recent()
        if options.model in (None, record.model) and options.state in (None, record.state)
    )
    return Jobs(jobs=[_status(service, record) for record in islice(wanted, options.limit)])


def get_job(service: Service, request: Request[NoOptions]) -> JobStatus:
    return _status(service, service.jobs.read(request.path["id"]))


def cancel_job(service: Service, request: Request[NoOptions]) -> JobStatus:
    return _status(service, service.jobs.cancel(request.path["id"]))


def _status(service: Service, record: JobRecord) -> JobStatus:
    return JobStatus(
        job=record.job,
        model=record.model,
        created=datetime.fromtimestamp(arrival(record.job), UTC),
        state=record.state,
        progress=record.progress,
        result=_result(service, record),
        error=Problem.of(record.error.code, record.error.detail) if record.error else None,
    )


def _result(service: Service, record: JobRecord) -> Changed | None:
    """Give what a job published, unless it is gone: its name and number may be another's now."""
    if (version_id := record.version_id) and (manifest := service.store.manifest_of(version_id)):
        return Changed.of(version_id, manifest, service.store.status(version_id))
    return None


def health(service: Service, request: Request[NoOptions]) -> Health:
    return Health(status="ok", version=__version__)


def metrics(service: Service, request: Request[NoOptions]) -> File:
    if service.metrics is None:
        raise NotFoundError("Only a server keeps metrics.")
    return File(service.metrics.render() + gauges(service), "text/plain; version=0.0.4")
