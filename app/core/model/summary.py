"""What a fit says about itself."""

from typing import Annotated, Literal

from pydantic import Field

from ..data.columns import Label
from ..data.layout import Feature, FeatureName
from ..data.statistics import Validation
from ..data.target import Task
from ..frozen import Frozen, Notice
from ..methods.recipe import Recipe
from ..training.splits import ValidationOption


class Candidate(Frozen):
    recipe: Recipe
    validation: Validation | None
    """On the same folds as the other candidates."""
    n_selected: int
    """The features that it keeps when fitted on all samples."""


class Generation(Frozen):
    """Fitness steers the search. It flatters, and is not an estimate of the model's error."""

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


class Procedure(Frozen):
    """The options of a fit that a change of samples repeats."""

    validation: ValidationOption = "auto"
    """`auto` is leave-one-out where that is cheap, else folds. A number is that many folds."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    """The same data, options and seed give the same model."""


class Summary(Frozen):
    task: Task
    target: str
    classes: tuple[Label, ...] | None
    n_samples: int
    n_features: int
    """Channels and columns, before cropping and selection."""
    spectrum: SpectrumShape | None
    columns: tuple[Feature, ...]
    group: str | None
    selected: list[FeatureName] | None
    """The axis values and columns that the model uses; null if all."""
    recipe: Recipe
    """As fitted. It can be sent again."""
    chosen_by: Literal["user", "comparison", "auto"]
    neighbour_space: str
    """Where /neighbours measures its distances, in words."""
    procedure: Procedure
    validation: Validation | None
    """An estimate of the error on new samples: every choice was made again in each fold."""
    candidates: list[Candidate]
    selection: list[Selection]
    warnings: list[Notice]
