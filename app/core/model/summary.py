"""What a fit says about itself."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field
from typing_extensions import TypedDict

from ..data.columns import Label
from ..data.layout import Feature, FeatureName
from ..data.statistics import ClassStatistics, RegressionStatistics, Validation
from ..data.table import Join, Skipped
from ..data.target import Bounds, TaskName
from ..data.units import AxisUnit, Signal
from ..frozen import Frozen, Notice
from ..identification.identifier import IdentificationMethod
from ..identification.matching import Matching
from ..identification.trials import Evidence
from ..methods.recipe import Recipe
from ..training.plan import AnyPlan
from ..training.splits import ValidationOption
from ..training.transfer import TransferMethod
from .evaluation import ClassScores, RegressionScores, Scores


class Candidate(Frozen):
    recipe: Recipe
    validation: Validation | None
    """On the same folds as the other candidates."""
    n_selected: int
    """The features that it keeps when fitted on all samples."""


class Generation(Frozen):
    """Fitness steers the search. It is optimistic, and is not an estimate of the model's error."""

    best_fitness: float
    median_fitness: float
    n_features: int


class Frequency(Frozen):
    feature: FeatureName
    share: float
    """Of the validation folds that chose it."""


class Selection(Frozen):
    """The search for features in one member of the recipe."""

    member: int
    selected: list[FeatureName]
    history: list[Generation]
    frequency: list[Frequency]


class SpectrumShape(Frozen):
    channels: int
    range: tuple[float, float]
    needed_range: tuple[float, float]
    """What a query must cover."""
    axis_unit: AxisUnit | None = None
    signal: Signal | None = None
    """Null where the samples did not state it."""
    weight: float | None = None
    """Beside the columns, where one was given."""


class Procedure(Frozen):
    """The options of a fit that a change of samples repeats."""

    validation: ValidationOption = "auto"
    """`auto` is leave-one-out where that is cheap, else folds. A number is that many folds."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    """The same data, options and seed give the same model."""


Change = TypedDict(
    "Change",
    {
        "kind": Literal["fit", "add", "retire", "refit", "instrument"],
        "from": int | None,
        "ids": list[str],
    },
)
"""What made a version: from which one, and with which samples."""

ChosenBy: TypeAlias = Literal["user", "comparison", "auto"]


class IdentificationSummary(Frozen):
    method: IdentificationMethod
    matching: Matching
    chosen_from: Evidence
    """What the trials were made of, which choose the matching and set the limits."""
    n_trials: int
    first: float
    """The share of the trials whose right name came first."""
    predicts: bool
    """Whether /predict's value is the best hit, and `validation` that of the trials."""


class CalibrationSummary(Frozen):
    task: TaskName
    classes: tuple[Label, ...] | None
    unit: str | None = None
    bounds: Bounds | None = None
    n_samples: int
    selected: list[FeatureName] | None
    """The axis values and columns that the model uses; null if all."""
    recipe: Recipe
    """As fitted. It can be sent again."""
    chosen_by: ChosenBy
    neighbour_space: str
    """Where /neighbours measures its distances, in words."""
    validation: Validation | None
    """An estimate of the error on new samples, from fits and choices that never saw them."""
    tuned_pls: Validation | None = None
    """Beside a search by auto: the same for a PLS that was tuned afresh in each of those folds."""
    candidates: list[Candidate]
    selection: list[Selection]
    identification: IdentificationSummary | None = None
    """For classes of spectra. Null also in format 1, which gets the standard matching."""
    warnings: list[Notice]


class CorrectionSummary(Frozen):
    validation: Validation
    """On the instrument's standards, each held out of the correction and of the training set."""
    uncorrected: Validation
    """The same with no correction."""


class InstrumentSummary(CorrectionSummary):
    method: TransferMethod
    n_samples: int
    n_paired: int
    """The standards that are training specimens measured again."""
    targets: dict[str, CorrectionSummary]


class _Added(Frozen):
    """The statistics beside these are those of /evaluate, from the version before."""

    outliers: list[str]
    """The ids of the added samples that were not `ok`."""
    target: str
    targets: dict[str, Scores]
    held_out: RegressionStatistics | ClassStatistics | None = None
    """Of the added samples alone, in the new version's validation. Null in a dry run."""


class AddedAmounts(RegressionScores, _Added):
    pass


class AddedClasses(ClassScores, _Added):
    pass


Added: TypeAlias = AddedAmounts | AddedClasses


class Summary(CalibrationSummary):
    """Its own fields describe the first target, but `n_samples` and `warnings` cover them all."""

    target: str
    targets: dict[str, CalibrationSummary]
    n_features: int
    """Channels and columns, before cropping and selection."""
    spectrum: SpectrumShape | None
    columns: tuple[Feature, ...]
    id_column: str | None
    group: str | None
    requested: list[AnyPlan]
    """The recipes as they were first asked for, which a refit repeats."""
    procedure: Procedure
    instruments: dict[str, InstrumentSummary] = {}
    skipped: tuple[Skipped, ...] = ()
    """What `skip_bad` left out of the samples that made this version."""
    join: Join | None = None
    """How a sheet of references was joined to them."""
    added: Added | None = None
    """Of a version that an addition made."""
    change: Change | None
    """Null for a version in format 1, which did not record it."""
