"""The replies that several operations share. A handler's own reply is defined beside it."""

from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus
from typing import Self

from typing_extensions import TypedDict

from ..core.frozen import Frozen
from ..core.model.reports.summary import Summary
from ..store import Manifest, VersionId
from ..store.history import Origin
from ..store.releases import Release, Status

STATUSES = {
    "unauthorised": 401,
    "forbidden": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "conflict": 409,
    "cancelled": 409,
    "precondition_failed": 412,
    "too_large": 413,
    "bad_input": 422,
    "queue_full": 429,
    "internal": 500,
    "fit_failed": 500,
    "unreadable_model": 503,
    "unavailable": 503,
    "storage": 507,
}


class Problem(Frozen):
    type: str
    title: str
    status: int
    detail: str
    """The cause, and what to do about it."""
    code: str
    """The kind of failure, for programs."""

    @classmethod
    def of(cls, code: str, detail: str) -> "Problem":
        status = STATUSES[code]
        title = HTTPStatus(status).phrase
        return cls(type="about:blank", title=title, status=status, detail=detail, code=code)


@dataclass(frozen=True)
class File:
    """A reply that is not JSON."""

    content: bytes
    media_type: str
    name: str | None = None
    """The name to save it under. A file without one is for showing."""


class NamedVersion(TypedDict):
    model: str
    version: int
    fingerprint: str


def naming(version_id: VersionId) -> NamedVersion:
    name, version, _ = version_id
    return {"model": name, "version": version, "fingerprint": version_id.fingerprint}


class StoredVersion(Frozen):
    model: str
    version: int
    fingerprint: str
    """A hash of this version, which tells it from any other of the same name and number."""
    created: datetime
    status: Status
    """A `candidate` was made for a released model, and answers only when it is asked for."""

    @property
    def version_id(self) -> VersionId:
        return VersionId(self.model, self.version, self.fingerprint.encode())


class Report(Summary, StoredVersion):
    origin: Origin | None
    """What a published zip was exported as. It is null for a version that was made here."""

    @classmethod
    def of(cls, version_id: VersionId, manifest: Manifest, status: Status) -> Self:
        return cls(
            **naming(version_id),
            **dict(manifest.model.summary),
            created=manifest.created,
            status=status,
            origin=manifest.imported[0].origin if manifest.imported else None,
        )


class Changed(Report):
    """The report of the version that a change made."""


class Released(Report, Release):
    """The report of a version that was just released, with the fields of that release."""

    @property
    def release(self) -> Release:
        return Release(**{name: getattr(self, name) for name in Release.model_fields})


@dataclass(frozen=True)
class Started:
    """A change that runs as a job. Its caller waits for the outcome, or answers `Accepted`."""

    job: str
    wait: bool
    outcome: Future[Changed]


class Accepted(Frozen):
    job: str
