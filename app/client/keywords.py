"""The keywords that several methods of the client share."""

from collections.abc import Sequence
from datetime import date
from typing import Any, Literal, TypeAlias, TypedDict

Time: TypeAlias = date | str


class Reading(TypedDict, total=False):
    """These say how samples are read, in every method that takes some."""

    references: Any
    id: str | None
    axis: Any
    axis_unit: Literal["nm", "um", "cm-1", "raman_shift"] | None
    signal: Literal["absorbance", "transmittance", "reflectance", "intensity"] | None
    encoding: str | None
    sheet: str | int | None
    decimal: Literal[".", ","] | None
    layout: Literal["auto", "rows", "columns"] | None
    spectrum_prefix: str | None
    missing: str | float | Sequence[str | float] | None
    day_first: bool | None
    skip_bad: bool | None
    join: str | None


class Asking(Reading, total=False):
    """A question can insist on the fingerprint of the version that answers it."""

    if_match: str | None


class Recording(Asking, total=False):
    """These say whether answers are recorded, and how."""

    record: bool | None
    measured: Time | None
    measured_column: str | None
    measured_zone: str | None
    check: bool | None
    rows: str | None
    idempotency_key: str | None


class Saving(TypedDict, total=False):
    """These ask for a file for a spreadsheet, in place of the reply."""

    format: Literal["json", "csv", "xlsx"] | None
    semicolons: bool | None
    readable: bool | None


class RecordingAndSaving(Recording, Saving, total=False):
    pass


class Changing(TypedDict, total=False):
    """These make a change conditional, or safe to repeat."""

    if_match: str | None
    if_none_match: str | None
    idempotency_key: str | None


class Explained(Changing, total=False):
    """A change to a model also takes its reason."""

    reason: str | None


class ReadingAndChanging(Reading, Changing, total=False):
    pass


class ReadingAndExplained(Reading, Explained, total=False):
    pass


class Refitting(Explained, total=False):
    """These are the options of a refit, where None differs from leaving one out."""

    target: str | Sequence[str] | None
    y: Any
    id: str | None
    task: Literal["regression", "classification"] | None
    group: str | None
    ignore: str | Sequence[str]
    columns: dict[str, Any]
    recipe: Any
    validation: str | int
    seed: int
    amount: str | None
    background: str | Sequence[str]
    wait: bool
