"""Searching for a recipe."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from ...data.samples import Samples
from ...methods.method import Method
from ...methods.recipe import Recipe
from .effort import Effort
from .families import LearnerName
from .search import Search

_LEVELS = {"low": 0.3, "default": 1.0, "high": 3.0}


class AutoRecipe(Method):
    """Tries many recipes by cross-validation, and returns the mean of the best of each kind."""

    kind: Literal["auto"] = "auto"
    learners: Annotated[list[LearnerName], Field(min_length=1, max_length=5)] = list(
        get_args(LearnerName)
    )
    """Those that the result may use."""
    effort: Literal["low", "default", "high"] | Annotated[float, Field(ge=0.1, le=10)] = "default"
    """More tries more recipes on more samples. "low" is 0.3, "default" 1 and "high" 3."""

    def _effort(self, width: int) -> Effort:
        return Effort(_LEVELS[self.effort] if isinstance(self.effort, str) else self.effort, width)

    def cost(self, n_rows: int, width: int) -> float:
        return self._effort(width).seconds(n_rows)

    def search(self, samples: Samples, seed: int) -> Recipe:
        learners = sorted(set(self.learners))
        return Search(samples, learners, self._effort(samples.layout.width), seed).run()
