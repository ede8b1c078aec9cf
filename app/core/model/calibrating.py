"""Fitting and validating the calibrations of targets that the same samples have."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data.samples import Samples
from ..data.statistics import Validation, as_validation, score
from ..data.target import Target
from ..data.training_set import TrainingSet
from ..diagnostics.data_warnings import check_data
from ..diagnostics.fit_warnings import check_fit
from ..diagnostics.reliability import Reliability
from ..diagnostics.training_neighbours import TrainingNeighbours
from ..errors import InputError, quote
from ..frozen import Notice
from ..identification.identifier import is_library
from ..identification.matching import FEWEST_CHANNELS
from ..methods.preprocess.chain import Chain
from ..methods.recipe import Recipe, join_leaves
from ..numerics.arrays import Flags
from ..training.auto import AutoRecipe
from ..training.plan import Plan, first_auto
from ..training.runner import Runner
from ..training.splits import Splits, ValidationOption, choose_splits
from ..training.validation import HeldOut, Outcome, fit_and_validate
from .calibration import Calibration
from .describe import describe_selection, describe_space, kept_features
from .identifying import Setup, library_recipe
from .summary import CalibrationSummary, Candidate, ChosenBy, Procedure
from .updating import Update

_OF_CLASSIFIERS = "no_skill", "pls_is_better", "likely_replicates", "suspect_reference"
"""Warnings that rest on held-out samples, or on classes of many."""


@dataclass(frozen=True, eq=False)
class Calibrator:
    training: TrainingSet
    numbers: list[int]
    """Of its targets."""
    asked: list[Plan]
    procedure: Procedure
    update: Update | None = None
    """The calibration whose samples were changed, if this repeats its recipe."""

    @cached_property
    def samples(self) -> list[Samples]:
        first, *others = map(self.training.samples_of, self.numbers)
        return [first, *(replace(one, values=first.values, shared=first.shared) for one in others)]

    @cached_property
    def _matches(self) -> bool:
        """Whether the samples are a library whose values are to be its best hits."""
        if self.update:
            earlier = self.update.earlier.summary.identification
            wanted = earlier is not None and earlier.predicts
        else:
            wanted = len(self.asked) == 1 and isinstance(self.asked[0], AutoRecipe)
        return wanted and is_library(self.samples[0])

    @cached_property
    def _validation(self) -> ValidationOption:
        """A library has its trials instead, and a large one too many classes to tabulate."""
        target = self.training.schema.targets[self.numbers[0]]
        if self._matches or (target.has_many_classes and is_library(self.samples[0])):
            if len(self.asked) > 1:
                raise InputError(
                    'A library this large cannot compare recipes. Send one, or "auto".'
                )
            return "none"
        return self.procedure.validation

    @cached_property
    def _plans(self) -> list[Plan]:
        samples, (plan, *others) = self.samples[0], self.asked
        one_class = samples.n_classes == 1 and samples.layout.n_channels >= FEWEST_CHANNELS
        if (self._matches or one_class) and isinstance(plan, AutoRecipe) and not others:
            return [library_recipe(plan, samples)]
        n_rows = len(self.samples[0])
        return [_with_k(plan, n_rows) if isinstance(plan, Recipe) else plan for plan in self.asked]

    @cached_property
    def _carries_over(self) -> bool:
        wanted = self._validation != "none"
        return wanted and self.update is not None and self.update.carries_over(self.samples[0])

    @cached_property
    def splits(self) -> Splits:
        samples, seed = self.samples[0], self.procedure.seed
        if self.update and self._carries_over:
            return self.update.splits(samples, seed)
        return choose_splits(self._validation, self._plans, samples, seed)

    @property
    def _chosen_by(self) -> ChosenBy:
        if self.update:
            return self.update.earlier.summary.chosen_by
        if first_auto(self.asked):
            return "auto"
        return "user" if len(self.asked) == 1 else "comparison"

    def run(self, runner: Runner) -> list[Calibration]:
        seed, wanted = self.procedure.seed, self._validation != "none"
        try:
            outcomes = fit_and_validate(
                self._plans, self.samples, self.splits, seed, runner, nested=wanted
            )
        except InputError as error:
            if len(self.training.schema.targets) == 1:
                raise
            names = ", ".join(quote(self.training.schema.targets[n].name) for n in self.numbers)
            raise InputError(f"For {names}: {error}") from error
        parts = zip(self.numbers, self.samples, outcomes, strict=True)
        return [self._calibration(*part) for part in parts]

    def _calibration(self, number: int, samples: Samples, outcome: Outcome) -> Calibration:
        schema, seed = self.training.schema, self.procedure.seed
        samples.memo.clear()
        samples.shared.clear()
        target, best = schema.targets[number], outcome.best(samples)
        predictor = outcome.predictors[best]
        result = outcome.of_choice() if self._validation != "none" else None
        if self.update and self._carries_over:
            result = self.update.held_out(samples, target, result)
        held = HeldOut.of_values(np.empty(0, int), np.empty(0), samples.n_classes)

        neighbours = TrainingNeighbours.of(predictor, samples)
        warnings = [
            *check_data(samples, schema, target, neighbours),
            *self._validation_warnings(result),
        ]
        warnings += _passed_over(outcome, best)
        if isinstance(result, HeldOut):
            held = replace(result, values=target.within_bounds(result.values))
            warnings += check_fit(samples, target, predictor, held, seed)
        needed = predictor.needed_channels() | self._judged_anyway(samples)
        reliability = Reliability.fit(samples, predictor, held, neighbours, needed)
        setup = Setup.of(samples, target, needed, self.update, self._matches)
        if setup and setup.identifier.is_library:
            warnings = [
                setup.notice(),
                *(one for one in warnings if one.code not in _OF_CLASSIFIERS),
            ]
        summary = self._summarise(samples, target, outcome, best, result, warnings)
        if setup:
            validation = setup.validation if self._matches else summary.validation
            summary = summary.model_copy(
                update={"identification": setup.summary, "validation": validation}
            )
        rows, identifier = self.training.rows_of(number), setup.identifier if setup else None
        return Calibration(summary, target, rows, samples, predictor, reliability, held, identifier)

    def _judged_anyway(self, samples: Samples) -> Flags:
        """Auto may crop, but only its user can say that part of the spectrum does not matter."""
        if self.update and self._chosen_by == "auto":
            return self.update.earlier.reliability.needed
        if not self._matches and (auto := first_auto(self.asked)):
            return Chain.fit(auto.preprocess, replace(samples, shared={}))[0].needed_channels()
        return np.zeros(samples.layout.n_channels, bool)

    def _validation_warnings(self, result: HeldOut | InputError | None) -> list[Notice]:
        if isinstance(result, InputError):
            detail = (
                "The model is not validated, so its error is unknown: it cannot be fitted when "
                f"samples are held out. Add samples, or simplify the recipe. In a fold: {result}"
            )
            return [Notice(code="not_validated", detail=detail)]
        if result and self.update and (self._carries_over or self._chosen_by != "user"):
            return [self.update.notice(self._carries_over)]
        return []

    def _score(
        self, samples: Samples, target: Target, held: HeldOut | InputError | None
    ) -> Validation | None:
        if not isinstance(held, HeldOut):
            return None
        statistics = score(target, samples.y[held.rows], target.within_bounds(held.values))
        return as_validation(statistics, self.splits.scheme, self.splits.n_folds)

    def _summarise(
        self,
        samples: Samples,
        target: Target,
        outcome: Outcome,
        best: int,
        result: HeldOut | InputError | None,
        warnings: list[Notice],
    ) -> CalibrationSummary:
        layout, predictor = samples.layout, outcome.predictors[best]
        selected = kept_features(predictor, layout)
        candidates = [
            Candidate(
                recipe=one.recipe,
                validation=self._score(
                    samples, target, result if self.update else outcome.of_plan(number)
                ),
                n_selected=len(kept_features(one, layout)),
            )
            for number, one in enumerate(outcome.predictors)
        ]
        comparable = isinstance(self.asked[best], Recipe)
        masks = [fold.masks[best] for fold in outcome.folds if comparable and fold.masks]
        return CalibrationSummary(
            task=target.task,
            classes=target.classes or None,
            unit=target.unit,
            bounds=target.bounds,
            n_samples=len(samples),
            selected=selected if len(selected) < layout.width else None,
            recipe=predictor.recipe,
            chosen_by=self._chosen_by,
            neighbour_space=describe_space(predictor),
            validation=self._score(samples, target, result),
            tuned_pls=self._score(samples, target, outcome.of_tuned_pls() if result else None),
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
