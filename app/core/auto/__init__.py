"""Searching for a recipe."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from ..features import FeatureMaker
from ..folds import make_folds, thin
from ..method import Method
from ..recipe import Recipe, join_leaves
from ..samples import Samples
from ..tuning import best_trial

LearnerName: TypeAlias = Literal["knn", "pls", "local_pls", "kernel_ridge", "neural_net"]


class AutoRecipe(Method):
    """Tries many recipes by cross-validation, and returns the mean of the best few."""

    kind: Literal["auto"] = "auto"
    learners: Annotated[list[LearnerName], Field(min_length=1)] = ["knn", "pls", "kernel_ridge"]
    effort: Annotated[float, Field(ge=0.1, le=10)] = 1.0

    def cost(self, n_rows: int, width: int) -> float:
        return 0.1 + 0.005 * min(n_rows, 600)

    def search(self, samples: Samples, seed: int) -> Recipe:
        samples = thin(samples, 600, seed)
        folds, trials = make_folds(samples, 5, seed), []
        for learner in self.learners:
            recipe = Recipe.model_validate({"learner": learner, "k": "auto"})
            _, features = FeatureMaker.fit(recipe, samples, seed)
            trials.append(best_trial(recipe, features, folds, seed))
        best = sorted(trials, key=lambda trial: trial.loss)[:2]
        return join_leaves([(trial.recipe, 1 / len(best)) for trial in best])
