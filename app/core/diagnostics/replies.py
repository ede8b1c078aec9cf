"""The answers for single samples. Plain dictionaries, as thousands are made for one request."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from ..data.columns import Label
from ..frozen import Notice


class Contribution(TypedDict):
    """A column, or a band of the spectrum, and its share of a distance."""

    column: str
    band: tuple[float, float] | None
    share: float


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


class Prediction(TypedDict):
    id: str
    value: Label | None
    interval: tuple[float, float] | None
    probabilities: dict[str, float] | None
    verdict: Literal["ok", "outlier", "unusable"]
    flags: list[Notice]
    neighbours: NotRequired[list[ExplainedNeighbour]]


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
