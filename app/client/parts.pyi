"""Written by `python -m app.client.stubs`, from the table of operations."""

from datetime import datetime
from typing import Any, Literal

from .reply import Record, Reply

class Check(Record):
    value: float | None
    limit: float

class Notice(Record):
    code: str
    detail: str

class Skipped(Record):
    source: str
    detail: str

class Confusion(Record):
    labels: tuple[bool | int | float | str, ...]
    matrix: list[list[int]]

class Frequency(Record):
    feature: float | str
    share: float

class Procedure(Record):
    validation: Literal["auto", "leave_one_out", "none"] | int
    seed: int

class CorrectionSummary(Record):
    validation: Validation
    uncorrected: Validation

class Contribution(Record):
    column: str
    band: tuple[float, float] | None
    share: float

class Change(Record):
    kind: Literal["fit", "add", "retire", "refit", "instrument"]
    ids: list[str]

class Neighbourhood(Record):
    id: str
    neighbours: list[Neighbour]
    flags: list[Notice]

class LibrarySpectrum(Record):
    name: bool | int | float | str
    id: str
    index: int

class Candidate(Record):
    recipe: dict[str, Any]
    validation: Validation | None
    n_selected: int

class Generation(Record):
    best_fitness: float
    median_fitness: float
    n_features: int

class Matching(Record):
    root: bool
    smoothing: float
    shift: float

class ScoredSample(Record):
    id: str
    reference: bool | int | float | str
    value: bool | int | float | str | None
    verdict: Literal["ok", "outlier", "unusable"]

class Neighbour(Record):
    id: str
    index: int
    distance: float
    target: bool | int | float | str

class Component(LibrarySpectrum):
    share: float

class Point(Record):
    id: str
    measured: datetime
    value: float
    rules: list[Literal["action", "two_of_three", "nine_in_a_row"]]

class Selection(Record):
    member: int
    selected: list[float | str]
    history: list[Generation]
    frequency: list[Frequency]

class Feature(Record):
    name: str
    kind: Literal["continuous", "nominal", "ordinal", "date"]
    levels: tuple[str, ...]
    differences: tuple[tuple[str, str, float], ...]
    weight: float | None

class Join(Record):
    source: str
    column: str
    matches: dict[str, int]
    unmatched_samples: list[str]
    unmatched_rows: list[str]

class Outcomes(Record):
    n: int
    right: int
    wrong: int
    ambiguous: int
    unknown: int

class Alarm(Record):
    code: Literal["bias", "precision", "drift", "outlier_rate"]
    detail: str
    target: str | None
    instrument: str | None
    since: datetime

class Differences(Record):
    n: int
    bias: float
    bias_limit: float
    sep: float
    sep_limit: float | None

class ExplainedNeighbour(Record):
    id: str
    index: int
    distance: float | None
    target: bool | int | float | str
    weight: float | None
    contributions: list[Contribution]

class Hit(LibrarySpectrum):
    score: float
    fits: bool
    spectrum: list[float]

class HeldOutSample(Record):
    id: str
    index: int
    target: bool | int | float | str
    value: bool | int | float | str | None
    t2: float | None
    q: float | None

class IdentificationSummary(Record):
    method: Literal["library", "class_models"]
    matching: Matching
    chosen_from: Literal["repeats", "simulated_distortions"]
    n_trials: int
    first: float
    predicts: bool

class SpectrumShape(Record):
    channels: int
    range: tuple[float, float]
    needed_range: tuple[float, float]
    axis_unit: Literal["nm", "um", "cm-1", "raman_shift"] | None
    signal: Literal["absorbance", "transmittance", "reflectance", "intensity"] | None
    weight: float | None

class InstrumentSummary(CorrectionSummary):
    method: Literal["auto", "bias", "slope_bias", "pds"]
    n_samples: int
    n_paired: int
    targets: dict[str, CorrectionSummary]

class IdentificationScores(Outcomes):
    classes: dict[str, Outcomes]

class Statistics(Record):
    n: int
    rmse: float | None
    max_error: float | None
    bias: float | None
    r2: float | None
    accuracy: float | None
    balanced_accuracy: float | None
    confusion: Confusion

class Answer(Record):
    value: bool | int | float | str | None
    interval: tuple[float, float] | None
    probabilities: dict[str, float] | None
    verdict: Literal["ok", "outlier", "unusable"]
    novelty: float | None
    flags: list[Notice]
    decision: Literal["identified", "ambiguous", "unknown"]
    identity: bool | int | float | str | None
    diagnostics: dict[str, Check]
    neighbours: list[ExplainedNeighbour]

class Chart(Record):
    kind: Literal["difference", "wrong_class_rate", "drift", "outlier_rate"]
    title: str
    target: str | None
    instrument: str | None
    unit: str | None
    centre: float
    warning: tuple[float, float] | None
    action: tuple[float | None, float] | None
    statistics: Differences | None
    points: list[Point]

class Validation(Statistics):
    scheme: Literal["leave_one_out", "k_fold", "repeats", "simulated_distortions"]
    folds: int

class TargetAnswer(Answer):
    unit: str | None

class Identification(Record):
    id: str
    identity: bool | int | float | str | None
    decision: Literal["identified", "ambiguous", "unknown"]
    claimed: bool | int | float | str | None
    confirmed: bool | None
    novelty: float | None
    hits: list[Hit]
    components: list[Component] | None
    unexplained: float | None
    flags: list[Notice]
    spectrum: list[float | None]

class Prediction(Answer):
    id: str
    targets: dict[str, TargetAnswer]

class CalibrationSummary(Record):
    task: Literal["regression", "classification"]
    classes: tuple[bool | int | float | str, ...] | None
    unit: str | None
    bounds: tuple[float | None, float | None] | None
    n_samples: int
    selected: list[float | str] | None
    recipe: dict[str, Any]
    chosen_by: Literal["user", "comparison", "auto"]
    neighbour_space: str
    validation: Validation | None
    tuned_pls: Validation | None
    candidates: list[Candidate]
    selection: list[Selection]
    identification: IdentificationSummary | None
    warnings: list[Notice]

class Scores(Statistics):
    n_samples: int
    n_outliers: int
    n_unusable: int
    unit: str | None
    sep: float | None
    slope: float | None
    intercept: float | None
    rpd: float | None
    bias_significant: bool | None
    slope_significant: bool | None
    repeatability: float | None
    coverage: float | None
    samples: list[ScoredSample]
    identification: IdentificationScores | None

class Added(Scores):
    outliers: list[str]
    target: str
    targets: dict[str, Scores]
    held_out: Statistics | None

class Evaluation(Scores, Reply):
    model: str
    version: int
    fingerprint: str
    target: str
    targets: dict[str, Scores]
    warnings: list[Notice]
    skipped: list[Skipped]
    recorded: bool
