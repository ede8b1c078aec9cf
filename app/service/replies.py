"""What the use cases answer. Those that may be long are plain dictionaries."""

from datetime import datetime

from typing_extensions import TypedDict

from ..core.data.cells import Cell
from ..core.data.columns import Label
from ..core.data.layout import Kind
from ..core.data.statistics import Validation
from ..core.data.target import Task
from ..core.frozen import Frozen, Notice
from ..core.model.replies import HeldOutSample, Neighbourhood, Prediction
from ..core.model.summary import Summary
from ..store import Manifest


class _Version(Frozen):
    model: str
    version: int
    created: datetime


class Report(Summary, _Version):
    @classmethod
    def of(cls, model: str, version: int, manifest: Manifest) -> "Report":
        summary = dict(manifest.model.summary)
        return cls(model=model, version=version, created=manifest.created, **summary)


class Brief(_Version):
    task: Task
    target: str
    n_samples: int
    n_features: int
    validation: Validation | None


class Damaged(Frozen):
    model: str
    version: int | None
    detail: str


class Models(Frozen):
    models: list[Brief]
    """The current version of each."""
    damaged: list[Damaged]


class Versions(Frozen):
    model: str
    current: int | None
    """Null if the record of which is current is damaged."""
    versions: list[Brief]
    """Oldest first."""
    damaged: list[Damaged]


class _Answer(TypedDict):
    model: str
    version: int


class Predictions(_Answer):
    predictions: list[Prediction]
    warnings: list[Notice]


class Neighbourhoods(_Answer):
    results: list[Neighbourhood]
    warnings: list[Notice]


class HeldOutSamples(_Answer):
    predictions: list[HeldOutSample]


class TrainingSample(TypedDict):
    id: str
    index: int
    target: Label | None
    spectrum: list[float] | None
    columns: dict[str, Cell]


class TrainingSamples(_Answer):
    total: int
    axis: list[float] | None
    samples: list[TrainingSample]


class ColumnKind(TypedDict):
    kind: Kind


class Inspection(TypedDict):
    """`axis`, `columns` and `samples` are in the shape that /fit takes."""

    format: str
    n_samples: int
    axis: list[float] | None
    columns: dict[str, ColumnKind]
    samples: list[dict[str, Cell | list[float]]]
    warnings: list[Notice]
