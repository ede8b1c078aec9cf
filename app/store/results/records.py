"""What goes into the database, and what comes out."""

import unicodedata
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple, TypeAlias

from typing_extensions import TypedDict

from ...core.data.columns import Label
from ...core.data.table import Table

Naming: TypeAlias = Literal["column", "file", "row"]
"""Where a sample's id came from."""


class Reference(TypedDict):
    target: str
    value: Label
    received: str
    """In ISO 8601."""


@dataclass(frozen=True)
class Recording:
    """The answers of one request."""

    version: int
    fingerprint: str
    instrument: str | None
    measured: datetime
    alarm_rate: float
    naming: Naming
    table: Table
    answers: list[dict[str, Any]]
    """Each with an `id` and a `verdict`."""
    references: list[list[Reference]]
    evaluation: dict[str, Any] | None = None
    receipt: str | None = None
    """A recording that repeats it is not stored again."""


class Result(NamedTuple):
    number: int
    version: int
    fingerprint: str
    instrument: str | None
    measured: datetime
    alarm_rate: float
    naming: Naming
    answer: dict[str, Any]
    history: list[Reference]
    """Oldest first."""

    @property
    def id(self) -> str:
        return str(self.answer["id"])

    @property
    def order(self) -> tuple[datetime, int]:
        return self.measured, self.number

    @property
    def references(self) -> dict[str, Label]:
        return {one["target"]: one["value"] for one in self.history}


class RecordedEvaluation(NamedTuple):
    version: int
    instrument: str | None
    measured: datetime
    scores: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Filter:
    """None lets everything through."""

    id: str | None = None
    search: str | None = None
    version: int | None = None
    instrument: str | None = None
    """"" is the one that the model was fitted on."""
    verdict: str | None = None
    referenced: bool | None = None
    since: datetime | None = None
    until: datetime | None = None


def spelling(sample_id: str) -> str:
    """The form in which ids match loosely."""
    return unicodedata.normalize("NFC", sample_id.strip().casefold())
