"""The state of jobs, and of the service itself."""

from .. import __version__
from ..core.errors import NotFoundError
from ..jobs.queue import Record
from . import Service
from .options import NoOptions
from .replies import File, Health, JobStatus, Problem
from .request import Request


def get_job(service: Service, request: Request[NoOptions]) -> JobStatus:
    return _status(service, request.path["id"], service.jobs.read(request.path["id"]))


def cancel_job(service: Service, request: Request[NoOptions]) -> JobStatus:
    return _status(service, request.path["id"], service.jobs.cancel(request.path["id"]))


def _status(service: Service, job: str, record: Record) -> JobStatus:
    return JobStatus(
        job=job,
        model=record.model,
        state=record.state,
        progress=record.progress,
        result=service.changes.result(record),
        error=Problem.of(record.error.code, record.error.detail) if record.error else None,
    )


async def health(service: Service, request: Request[NoOptions]) -> Health:
    return Health(status="ok", version=__version__)


def metrics(service: Service, request: Request[NoOptions]) -> File:
    if service.metrics is None:
        raise NotFoundError("Only a server keeps metrics.")
    return File(service.metrics.render(), "text/plain; version=0.0.4")
