"""The options that several operations share. A handler's own options are defined beside it."""

from datetime import UTC, date, datetime
from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator, Field

from ..core.frozen import Frozen
from ..readers import ReadOptions

Number: TypeAlias = Annotated[int, Field(ge=1, le=10**9)]
Offset: TypeAlias = Annotated[int, Field(ge=0, le=10**9)]


def _read_time(value: object) -> datetime:
    """Read a time in ISO 8601. pydantic alone would take 20260301 for seconds since 1970."""
    try:
        time = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else str(value))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise ValueError(
            "it should be in ISO 8601, such as 2026-03-01 or 2026-03-01T08:30:00+01:00 (in a URL, "
            "+ is %2B)"
        ) from None


Time: TypeAlias = Annotated[datetime, BeforeValidator(_read_time)]


class NoOptions(Frozen):
    pass


class SourceOptions(ReadOptions):
    axis: Annotated[list[float], Field(fail_fast=True)] | None = None
    """The positions of the channels, for spectra that carry none. Default: 0, 1, 2, ..."""
    id: str | None = None
    """The column of sample ids. Default: `id`, else the file name, else the row number."""


class ModelOptions(Frozen):
    model: str = "default"
    """The model's name."""


class VersionOptions(Frozen):
    version: Number | None = None
    """The model's version. Default: the current one."""


class WaitOptions(Frozen):
    wait: bool = True
    """False answers 202 at once, with a job to ask about."""


class MeasuredOnOptions(Frozen):
    instrument: str | None = None
    """Which of the model's other instruments measured the samples. Default: its own."""


class FormatOptions(Frozen):
    format: Literal["json", "csv", "xlsx"] = "json"
    """`csv` and `xlsx` give a file for a spreadsheet."""
    semicolons: bool = False
    """Write CSV with semicolons and decimal commas, as Excel expects in much of Europe."""
    readable: bool = False
    """Round each answer in a file to the digits that its interval supports, and call an `ok`
    answer with flags `flagged`. A file for /fit keeps every digit."""


class TargetOptions(VersionOptions):
    target: str | None = None
    """One of the model's targets. Default: the first."""
