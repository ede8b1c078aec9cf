"""What each use case takes besides its samples."""

from typing import Annotated, TypeAlias

from pydantic import Discriminator, Field, Tag

from ..core.data.references import LabelOptions
from ..core.data.training_set import DataOptions
from ..core.frozen import Frozen
from ..core.methods.recipe import Recipe
from ..core.model.summary import Procedure
from ..core.training.plan import AnyPlan, Plan
from ..readers import ReadOptions

Number: TypeAlias = Annotated[int, Field(ge=1, le=10**9)]
Offset: TypeAlias = Annotated[int, Field(ge=0, le=10**9)]
Plans: TypeAlias = Annotated[
    Annotated[AnyPlan, Tag("one")] | Annotated[list[AnyPlan], Field(min_length=1), Tag("several")],
    Discriminator(lambda value: "several" if isinstance(value, list) else "one"),
]


class NoOptions(Frozen):
    pass


class SourceOptions(ReadOptions):
    axis: Annotated[list[float], Field(fail_fast=True)] | None = None
    """The positions of the channels, for spectra that carry none. Default: 0, 1, 2, ..."""
    id: str | None = None
    """The column of sample ids. Default: `id`, else the file name, else the row number."""


class _Named(Frozen):
    model: str = "default"
    """The model's name."""


class VersionOptions(Frozen):
    version: Number | None = None
    """Default: the current one."""


class WaitOptions(Frozen):
    wait: bool = True
    """False answers 202 at once, with a job to ask about."""


class _Recipes(Frozen):
    recipe: Plans = Field(default_factory=Recipe)
    """One recipe; a list of them, of which the best is kept; or "auto"."""


class FitOptions(SourceOptions, WaitOptions, Procedure, _Recipes, DataOptions, _Named):
    @property
    def plans(self) -> list[Plan]:
        return self.recipe if isinstance(self.recipe, list) else [self.recipe]

    @property
    def procedure(self) -> Procedure:
        return Procedure(validation=self.validation, seed=self.seed)


class QueryOptions(SourceOptions, VersionOptions, _Named):
    pass


class _IntervalOptions(QueryOptions):
    confidence: Annotated[float, Field(gt=0, lt=1)] = 0.95
    """The share of true values that the intervals should hold."""


class PredictOptions(_IntervalOptions):
    explain: bool = False
    """Add the neighbours, their weights, and what makes up each distance."""


class NeighbourOptions(QueryOptions):
    k: Number | None = None
    """Default: the model's."""


class EvaluateOptions(LabelOptions, _IntervalOptions):
    pass


class InspectOptions(SourceOptions):
    offset: Offset = 0
    """The row of the first sample to show."""
    limit: Offset | None = None
    """The most samples to show. Default: all."""


class AdditionOptions(SourceOptions, WaitOptions, LabelOptions):
    pass


class CurrentOptions(Frozen):
    version: Number
    """The version that is to answer from now on."""


class PageOptions(VersionOptions):
    offset: Offset = 0
    """The index of the first sample to show."""
    limit: Offset = 100
    """The most samples to show."""
    index: list[Offset] = []
    """Show just these samples, in this order."""
