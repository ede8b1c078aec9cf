from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from ...data.samples import Samples
from ...numerics.arrays import Arrays, Flags, Floats
from ..method import Method

Fitness: TypeAlias = Callable[[Flags], Floats]
"""From masks (masks, features) to the cross-validated error of the learner with each."""


@dataclass(frozen=True)
class RoughFitness:
    """A fitness too noisy to choose among good masks, with a slower one that can."""

    rough: Fitness
    careful: Fitness

    def __call__(self, masks: Flags) -> Floats:
        return self.rough(masks)


@dataclass(frozen=True)
class Evidence:
    """What a selector may look at."""

    preprocessed: Samples
    fitness: Callable[[], Fitness]
    seed: int
    in_fold: bool


class Selector(Method):
    learns: ClassVar[bool] = True

    @property
    def n_masks(self) -> int:
        """About how many it asks the learner to score."""
        return 0

    @abstractmethod
    def fit(self, evidence: Evidence) -> Arrays:
        """At least a `mask` over the features."""


class NoSelection(Selector):
    """Every feature."""

    kind: Literal["none"] = "none"
    learns: ClassVar[bool] = False

    def fit(self, evidence: Evidence) -> Arrays:
        return {"mask": np.ones(evidence.preprocessed.layout.width, bool)}
