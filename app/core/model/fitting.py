"""From a training set and a plan to a validated model and its summary."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from ..data.statistics import Validation, as_validation, score
from ..data.training_set import TrainingSet
from ..diagnostics.data_warnings import check_data
from ..diagnostics.fit_warnings import check_fit
from ..diagnostics.intervals import Intervals
from ..diagnostics.novelty import Novelty
from ..diagnostics.training_neighbours import TrainingNeighbours
from ..errors import InputError
from ..frozen import Notice
from ..methods.recipe import Recipe, join_leaves
from ..numerics.arrays import Flags
from ..training.auto import AutoRecipe
from ..training.pipeline import Pipeline
from ..training.plan import Plan
from ..training.runner import Runner, run_in_turn
from ..training.splits import Splits, choose_splits
from ..training.validation import HeldOut, Outcome, fit_and_validate
from .describe import describe_selection, describe_space, describe_spectrum, kept_features
from .model import Model
from .summary import Candidate, Procedure, Summary


@dataclass(frozen=True, eq=False)
class Fit:
    """Everything that decides a model."""

    training: TrainingSet
    plans: list[Plan]
    procedure: Procedure = field(default_factory=Procedure)
    earlier: Summary | None = None
    """The version whose samples were changed, if this fit repeats its recipe."""

    @cached_property
    def _plans(self) -> list[Plan]:
        n_rows = len(self.training.samples)
        return [_with_k(plan, n_rows) if isinstance(plan, Recipe) else plan for plan in self.plans]

    @cached_property
    def splits(self) -> Splits:
        option, seed = self.procedure.validation, self.procedure.seed
        return choose_splits(option, self._plans, self.training.samples, seed)

    @property
    def _chosen_by(self) -> Literal["user", "comparison", "auto"]:
        if self.earlier:
            return self.earlier.chosen_by
        if any(isinstance(plan, AutoRecipe) for plan in self.plans):
            return "auto"
        return "user" if len(self.plans) == 1 else "comparison"

    def run(self, runner: Runner = run_in_turn) -> Model:
        samples, seed = self.training.samples, self.procedure.seed
        wanted = self.procedure.validation != "none"
        outcome = fit_and_validate(self._plans, samples, self.splits, seed, runner, nested=wanted)
        samples.memo.clear()
        best = outcome.best(samples)
        predictor, result = outcome.predictors[best], outcome.of_choice() if wanted else None
        held = result if isinstance(result, HeldOut) else None

        survey = TrainingNeighbours.of(predictor, samples, seed)
        # Auto may crop, but its user never said that the rest of the spectrum does not matter.
        needed = predictor.needed_channels() | (self._chosen_by == "auto")
        shape_only = all(map(_ignores_intensity, predictor.pipelines))
        novelty = Novelty.fit(samples, needed, shape_only, survey, seed)
        warnings = [*self.training.warnings, *check_data(self.training, survey)]
        warnings += self._validation_warnings(result)
        warnings += _passed_over(outcome, best)
        if held:
            warnings += check_fit(self.training, predictor, held, seed)
        summary = self._summarise(outcome, best, held, needed, warnings)

        rows, values = (held.rows, held.values) if held else (np.empty(0, int), np.empty(0))
        known = rows[np.isfinite(values)]
        n_groups = len(np.unique(samples.groups[known]))
        intervals = Intervals.fit(samples.y[known], values[np.isfinite(values)], n_groups)
        return Model(summary, self.training, predictor, novelty, intervals, rows, values)

    def _validation_warnings(self, result: HeldOut | InputError | None) -> list[Notice]:
        if isinstance(result, InputError):
            detail = (
                "The model is not validated, so its error is unknown: it cannot be fitted when "
                f"samples are held out. Add samples, or simplify the recipe. In a fold: {result}"
            )
            return [Notice(code="not_validated", detail=detail)]
        if result and self.earlier and self.earlier.chosen_by != "user":
            detail = (
                "The recipe was chosen on an earlier version of these samples, and that choice "
                "was not repeated in the folds, so the error and intervals may flatter. Fit "
                "afresh for an honest estimate."
            )
            return [Notice(code="recipe_chosen_earlier", detail=detail)]
        return []

    def _score(self, held: HeldOut | InputError | None) -> Validation | None:
        if not isinstance(held, HeldOut):
            return None
        y = self.training.samples.y[held.rows]
        statistics = score(self.training.schema.target, y, held.values)
        return as_validation(statistics, self.splits.scheme, self.splits.n_folds)

    def _summarise(
        self,
        outcome: Outcome,
        best: int,
        held: HeldOut | None,
        needed: Flags,
        warnings: list[Notice],
    ) -> Summary:
        schema, predictor = self.training.schema, outcome.predictors[best]
        layout, selected = schema.layout, kept_features(predictor, schema.layout)
        candidates = [
            Candidate(
                recipe=one.recipe,
                validation=self._score(outcome.of_plan(number)),
                n_selected=len(kept_features(one, layout)),
            )
            for number, one in enumerate(outcome.predictors)
        ]
        comparable = isinstance(self.plans[best], Recipe)
        masks = [fold.masks[best] for fold in outcome.folds if comparable and fold.masks]
        return Summary(
            task=schema.target.task,
            target=schema.target.name,
            classes=schema.target.classes or None,
            n_samples=len(self.training.samples),
            n_features=layout.width,
            spectrum=describe_spectrum(layout, needed),
            columns=layout.columns,
            group=schema.group_column,
            selected=selected if len(selected) < layout.width else None,
            recipe=predictor.recipe,
            chosen_by=self._chosen_by,
            neighbour_space=describe_space(predictor),
            procedure=self.procedure,
            validation=self._score(held),
            candidates=candidates,
            selection=describe_selection(predictor, masks),
            warnings=warnings,
        )


def _passed_over(outcome: Outcome, best: int) -> Iterator[Notice]:
    for number in range(len(outcome.predictors)):
        if number != best and isinstance(error := outcome.of_plan(number), InputError):
            detail = (
                f"recipe[{number}] was not compared, as it cannot be fitted when samples are held "
                f"out. Add samples, or simplify it. In a fold: {error}"
            )
            yield Notice(code="candidate_not_validated", detail=detail)


def _with_k(recipe: Recipe, n_rows: int) -> Recipe:
    """The default k depends on the number of samples, and a fold must not shrink it."""
    leaves = []
    for leaf, share in recipe.leaves():
        default = leaf.sole_learner.default_k
        pinned = leaf.k is None and default and leaf.sole_learner.uses_neighbours
        leaves.append((leaf.changed(k=min(default or 0, n_rows)) if pinned else leaf, share))
    return join_leaves(leaves)


def _ignores_intensity(pipeline: Pipeline) -> bool:
    recipe = pipeline.recipe
    angular = pipeline.space.metric.angular and recipe.normalise.kind == "none"
    scaled = any(step.removes_intensity for step in recipe.preprocess)
    return bool(pipeline.maker.chain.layout.n_channels) and (angular or scaled)
