"""The types of the client's replies, for editors and type checkers. It is never imported to run.

A reply takes its fields from the service's own class. Answers are the exception: the service keeps
them as dictionaries, for speed and since they leave out what was not asked for. No type checker
shows a dictionary's keys as attributes, so the usual ones are named here.
"""

from datetime import datetime
from typing import Any

from ..core.data.cells import Cell
from ..core.data.columns import Label
from ..core.data.table import Join, Skipped
from ..core.frozen import Notice
from ..core.identification.finding import Decision
from ..core.model.answering.estimates import Verdict
from ..service import exploring, replies
from ..service.catalogue import models, samples, status
from ..service.changing import comparing, releasing
from ..service.predicting import evaluations
from ..service.predicting.shapes import Conformity
from ..service.predicting.skipping import SkippedSample
from ..service.records import monitor, references, results
from .reply import Fields, Reply


class Report(Reply, replies.Report):
    recipe: dict[str, Any]  # type: ignore[assignment]


class Evaluation(Reply, evaluations.RegressionEvaluation): ...


class Released(Reply, replies.Released):
    recipe: dict[str, Any]  # type: ignore[assignment]


class Releases(Reply, releasing.Releases): ...


class Comparison(Reply, comparing.VersionComparison):
    a: comparing.ComparedRegression
    b: comparing.ComparedRegression


class Models(Reply, models.Models): ...


class Versions(Reply, models.Versions): ...


class Importance(Reply, models.VersionImportance): ...


class Matches(Reply, references.Matches): ...


class Monitor(Reply, monitor.Monitor): ...


class ModelStates(Reply, monitor.ModelStates): ...


class DeletedResults(Reply, results.DeletedResults): ...


class Jobs(Reply, status.Jobs): ...


class JobStatus(Reply, status.JobStatus): ...


class TrainingSamples(Reply, samples.TrainingSamples): ...


class Exploration(Reply, exploring.Exploration): ...


class NamedVersion(Reply):
    model: str
    version: int
    fingerprint: str


class Answered(NamedVersion):
    warnings: list[Notice]
    skipped: list[SkippedSample]
    rows: list[list[int]]


class TargetAnswer(Fields):
    value: Any
    """A number, a class, or None if the sample is unusable."""
    interval: tuple[float, float] | None
    probabilities: dict[str, float] | None
    spread: float | None
    conformity: Conformity
    verdict: Verdict
    novelty: float | None
    flags: list[Notice]


class Prediction(TargetAnswer):
    id: str
    result: int | None
    n_replicates: int
    notes: dict[str, Cell]
    targets: dict[str, TargetAnswer]


class Predictions(Answered):
    predictions: list[Prediction]
    recorded: bool


class Neighbour(Fields):
    id: str
    index: int
    distance: float
    target: Label


class Neighbourhood(Fields):
    id: str
    neighbours: list[Neighbour]
    flags: list[Notice]


class Neighbourhoods(Answered):
    results: list[Neighbourhood]


class Hit(Fields):
    name: Label
    score: float
    fits: bool


class Component(Fields):
    name: Label
    share: float
    amount: float | None


class Identification(Fields):
    id: str
    result: int | None
    notes: dict[str, Cell]
    identity: Label | None
    decision: Decision
    claimed: Label | None
    confirmed: bool | None
    novelty: float | None
    hits: list[Hit]
    components: list[Component] | None
    flags: list[Notice]


class Identifications(Answered):
    results: list[Identification]
    recorded: bool


class RecordedResult(Prediction):
    void: bool
    check: bool
    candidate: bool
    history: list[Fields]
    measured: datetime
    version: int
    instrument: str | None
    references: dict[str, Label]


class Results(Reply):
    total: int
    results: list[RecordedResult]


class HeldOutSample(Fields):
    id: str
    index: int
    target: Label
    value: Label | None


class HeldOutSamples(NamedVersion):
    target: str
    predictions: list[HeldOutSample]
    limits: dict[str, float]


class Inspection(Reply):
    format: str
    n_samples: int
    axis: list[float] | None
    columns: dict[str, Fields]
    samples: list[Fields]
    join: Join | None
    skipped: list[Skipped]
    warnings: list[Notice]
