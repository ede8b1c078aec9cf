"""The answers for single samples. They are plain dictionaries, as one request makes thousands."""

from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from ...core.data.cells import Cell
from ...core.data.columns import Label
from ...core.data.target import Bounds
from ...core.diagnostics.explain import Contribution
from ...core.frozen import Notice
from ...core.identification.finding import Decision
from ...core.model.answering.estimates import Verdict

Conformity: TypeAlias = Literal["pass", "fail", "undecided"]


class Neighbour(TypedDict):
    id: str
    index: int
    distance: float
    target: Label


class ExplainedNeighbour(TypedDict):
    """`weight` is null unless the answer is a kNN one."""

    id: str
    index: int
    distance: float | None
    target: Label
    weight: float | None
    contributions: list[Contribution]


class Check(TypedDict):
    value: float | None
    limit: float


class _Answer(TypedDict):
    value: Label | None
    interval: tuple[float, float] | None
    probabilities: dict[str, float] | None
    verdict: Verdict
    novelty: float | None
    flags: list[Notice]
    conformity: NotRequired[Conformity]
    spread: NotRequired[float | None]
    decision: NotRequired[Decision]
    identity: NotRequired[Label | None]
    diagnostics: NotRequired[dict[str, Check]]
    neighbours: NotRequired[list[ExplainedNeighbour]]


class TargetAnswer(_Answer):
    unit: str | None
    specification: NotRequired[Bounds]


class Prediction(_Answer):
    """Its own fields describe the first target; `verdict` and `novelty` are the worst of all.

    `conformity` covers every target that has a specification. An average has `n_replicates`, the
    number of scans in it, and their standard deviation as `spread`. `notes` holds the columns of
    `keep`, and `result` is the number under which it was recorded. `spectrum` and `columns` are the
    sample as the model saw it; for an average, they are its most unusual scan.
    """

    id: str
    targets: dict[str, TargetAnswer]
    n_replicates: NotRequired[int]
    notes: NotRequired[dict[str, Cell]]
    result: NotRequired[int]
    spectrum: NotRequired[list[float | None]]
    columns: NotRequired[dict[str, Cell]]


class Neighbourhood(TypedDict):
    id: str
    neighbours: list[Neighbour]
    flags: list[Notice]


class HeldOutSample(TypedDict):
    """A training sample, and what was predicted for it while it was held out."""

    id: str
    index: int
    target: Label
    value: Label | None
    t2: float | None
    q: float | None
