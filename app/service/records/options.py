"""The options of a request whose answers may be recorded."""

from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Annotated, Self, TypeAlias
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, model_validator

from ...core.frozen import Frozen
from ...settings import Settings
from ..options import Time

_AHEAD = timedelta(days=1)
_RANGE = r"[0-9]{1,9}(-[0-9]{1,9})?"
_zone_names = cache(available_timezones)


def latest_plausible() -> datetime:
    """Return the latest time that a measurement can have. A day allows for any time zone."""
    return datetime.now(UTC) + _AHEAD


def _not_ahead(time: datetime) -> datetime:
    if time > latest_plausible():
        raise ValueError("it is over a day ahead, in the future. Check the date and the clock")
    return time


def _known_zone(name: str) -> str:
    if name not in _zone_names():
        raise ValueError("it is no time zone. Name one such as Europe/Berlin")
    return name


PastTime: TypeAlias = Annotated[Time, AfterValidator(_not_ahead)]


class RecordingOptions(Frozen):
    rows: Annotated[str, Field(pattern=f"^{_RANGE}(,{_RANGE})*$")] | None = None
    """Answer only these rows, counted from 0, such as 3,7-9. Default: all."""
    record: bool | None = None
    """Keep the results, with their samples. Default: VICINAL_RECORD."""
    measured: PastTime | None = None
    """When the recorded samples were measured, in ISO 8601; UTC if it has no zone. Default: now."""
    measured_column: str | None = None
    """The column that dates each sample, in place of `measured`."""
    measured_zone: Annotated[str, AfterValidator(_known_zone)] | None = None
    """The time zone of that column's times, such as Europe/Berlin. Default: UTC."""
    check: bool = False
    """Record these as check samples: stable ones that are measured again and again."""

    @model_validator(mode="after")
    def _one_date(self) -> Self:
        if self.measured and self.measured_column:
            raise ValueError("give `measured` or `measured_column`, not both")
        return self

    def records(self, settings: Settings) -> bool:
        return settings.record if self.record is None else self.record
