"""Written by `python -m app.client.stubs`, from the table of operations."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, TypedDict

class _Samples(TypedDict, total=False):
    axis: Any
    axis_unit: Literal["nm", "um", "cm-1", "raman_shift"] | None
    day_first: bool | None
    decimal: Literal[".", ","] | None
    encoding: str | None
    id: str | None
    join: str | None
    layout: Literal["auto", "rows", "columns"]
    missing: Sequence[str | float] | None
    references: Any
    sheet: str | int | None
    signal: Literal["absorbance", "transmittance", "reflectance", "intensity"] | None
    skip_bad: bool
    spectrum_prefix: str | None

class _Change(TypedDict, total=False):
    idempotency_key: str | None
    if_match: str | None

class Predict(_Samples, total=False):
    model: str
    version: int | None
    instrument: str | None
    alarm_rate: float
    record: bool | None
    measured: datetime | str | None
    confidence: float
    format: Literal["json", "csv", "xlsx"]
    explain: bool
    diagnostics: bool

class Fit(_Samples, _Change, total=False):
    model: str
    target: str | Sequence[str] | None
    y: Any
    task: Literal["regression", "classification"] | None
    group: str | None
    ignore: Sequence[str]
    columns: Any
    recipe: Any
    validation: Literal["auto", "leave_one_out", "none"] | int
    seed: int
    wait: bool

class Refit(_Change, total=False):
    target: str | Sequence[str] | None
    y: Any
    id: str | None
    task: Literal["regression", "classification"] | None
    group: str | None
    ignore: Sequence[str]
    columns: Any
    validation: Literal["auto", "leave_one_out", "none"] | int
    seed: int
    wait: bool
    recipe: Any

class Neighbours(_Samples, total=False):
    model: str
    version: int | None
    instrument: str | None
    target: str | None
    k: int | None

class Identify(_Samples, total=False):
    model: str
    version: int | None
    instrument: str | None
    alarm_rate: float
    record: bool | None
    measured: datetime | str | None
    target: str | None
    format: Literal["json", "csv", "xlsx"]
    k: int
    claimed: bool | int | float | str | None
    claimed_column: str | None
    mixture: int | None
    spectra: bool

class Evaluate(_Samples, total=False):
    model: str
    version: int | None
    instrument: str | None
    alarm_rate: float
    record: bool | None
    measured: datetime | str | None
    confidence: float
    target: str | Sequence[str] | None
    y: Any
    group: str | None

class Inspect(_Samples, total=False):
    offset: int
    limit: int | None

class Report(TypedDict, total=False):
    version: int | None

class Validation(TypedDict, total=False):
    version: int | None
    target: str | None

class Importance(TypedDict, total=False):
    version: int | None
    target: str | None

class Samples(TypedDict, total=False):
    version: int | None
    search: str
    id: str | None
    offset: int
    limit: int | None
    index: Any
    format: Literal["json", "csv"]

class Add(_Samples, _Change, total=False):
    instrument: str | None
    wait: bool
    target: str | Sequence[str] | None
    y: Any
    results: Any
    dry_run: bool

class Retire(_Change, total=False):
    wait: bool

class SetInstrument(_Samples, _Change, total=False):
    target: str | Sequence[str] | None
    y: Any
    method: Literal["auto", "bias", "slope_bias", "pds"]
    wait: bool
    results: Any

class RemoveInstrument(_Change, total=False):
    wait: bool

class Rollback(_Change, total=False): ...

class Export(TypedDict, total=False):
    version: int | None

class Publish(_Change, total=False):
    wait: bool

class DeleteVersion(_Change, total=False): ...
class Delete(_Change, total=False): ...

class Results(TypedDict, total=False):
    instrument: str | None
    since: datetime | str | None
    until: datetime | str | None
    format: Literal["json", "csv", "xlsx"]
    id: str | None
    search: str | None
    verdict: Literal["ok", "outlier", "unusable"] | None
    referenced: bool | None
    offset: int
    limit: int | None

class DeleteResults(_Change, total=False):
    until: datetime | str | None

class References(_Change, total=False):
    target: str | Sequence[str] | None
    y: Any
    id: str | None
    instrument: str | None
    since: datetime | str | None
    until: datetime | str | None
    encoding: str | None
    sheet: str | int | None
    decimal: Literal[".", ","] | None
    layout: Literal["auto", "rows", "columns"]
    spectrum_prefix: str | None
    axis_unit: Literal["nm", "um", "cm-1", "raman_shift"] | None
    signal: Literal["absorbance", "transmittance", "reflectance", "intensity"] | None
    missing: Sequence[str | float] | None
    day_first: bool | None
    skip_bad: bool
    join: str | None
    references: Any

class Monitor(TypedDict, total=False):
    version: int | None
    instrument: str | None
    since: datetime | str | None
    target: str | None

class Dossier(TypedDict, total=False):
    version: int | None

class Jobs(TypedDict, total=False):
    model: str | None
    state: Literal["queued", "running", "done", "failed", "cancelled"] | None
    limit: int

class Cancel(_Change, total=False): ...
