"""The stages of the search: rank preparations, tune learners on the best, keep contenders."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...data.folds import class_ranks, make_folds, spread_rows, thin
from ...data.samples import Samples
from ...data.statistics import varies
from ...errors import InputError
from ...methods.missing import MissingValues
from ...methods.preprocess.chain import Chain
from ...methods.recipe import Recipe
from ...methods.transform import Transform
from ...numerics.arrays import Integers
from ..tuning import needs_only_a_search
from . import preparations
from .blend import affordable, contenders, in_turns, mean_of, members_among
from .effort import Effort
from .families import Candidates, Family, LearnerName
from .preparations import Preparation, best_of_each_crop, is_spectral, of_varied_filters, varied
from .screening import ranked
from .trials import Entry, refit, try_recipe

_FEWEST_GROUPS = 4


@dataclass(frozen=True)
class Search:
    samples: Samples
    learners: list[LearnerName]
    effort: Effort
    seed: int

    def run(self) -> Recipe:
        few = self._thinned(self.effort.searched_rows)
        entries = self._finalists(few) if _can_compare(few) else []
        if entries and len(self.samples) > 3 * len(few):
            # Neighbours gain more from more samples than kernels do, so they start further back.
            hopeful = in_turns(contenders(entries, few, slack=3.0))
            entries = self._rematch(hopeful[: self.effort.count(7)])
        ordered = in_turns(members_among(entries, few))
        sound = (entry for entry in ordered if self._suits_all(entry.recipe, few))
        members = affordable(sound, self.samples, self.effort)
        return mean_of(members, self.samples) if members else self._fallback()

    def _thinned(self, most: int) -> Samples:
        """Without exact copies, which would reward whatever recalls them."""
        samples = self.samples
        if len(samples) > most and samples.n_classes > most // 8:
            samples = _some_classes(samples, most // 8)
        samples = thin(samples, most, self.seed)
        rows = zip(samples.values, samples.y.tolist(), strict=True)
        distinct = {(row.tobytes(), y): number for number, (row, y) in enumerate(rows)}
        if len(distinct) == len(samples):
            return samples
        kept = np.sort(list(distinct.values()))
        shared = samples.shared.setdefault(kept.tobytes(), {})
        return replace(samples.take(kept), shared=shared)

    def _finalists(self, few: Samples) -> list[Entry]:
        folds, finalists = make_folds(few, 5, self.seed), []
        rule = {"missing_values": self._rule_for_gaps(few, folds)}
        averaged = is_spectral(few.layout) and not few.n_classes
        judged = spread_rows(few, self.effort.judged_rows if averaged else len(few), self.seed)
        for family in self._families(few):
            entries = []
            for recipe in filter(self._allows, family.recipes):
                with suppress(InputError):  # these samples cannot support this recipe
                    trial = try_recipe(recipe.changed(**rule), few, folds, judged, self.seed)
                    entries.append(trial)
            finalists += sorted(entries, key=lambda entry: entry.rank)[: family.places]
        return [entry for entry in finalists if np.isfinite(entry.loss)]

    def _rule_for_gaps(self, few: Samples, folds: list[Integers]) -> MissingValues:
        """Imputing, unless plain kNN is clearly better without."""
        if not np.isnan(self.samples.values[:, few.layout.n_channels :]).any():
            return "skip"
        skip, impute = (
            refit(Recipe(k=1 + (len(few) > 9), missing_values=rule), few, folds, self.seed).loss
            for rule in ("skip", "impute")
        )
        return "skip" if skip < 0.9 * impute else "impute"

    def _families(self, few: Samples) -> Iterable[Family]:
        options = self._transforms(), self.learners, self.effort, self.seed
        if not is_spectral(few.layout):
            both = preparations.for_tables()
            return Candidates(both, both, both, *options).for_tables()
        if not (order := self._ranked(few)):
            return []
        best = (varied if few.n_classes else of_varied_filters)(order, self.effort.count(12))
        candidates = Candidates(order, best, best_of_each_crop(order), *options)
        if few.n_classes:
            return candidates.for_classes(few)
        return candidates.for_amounts(few, self.samples.n_groups)

    @cached_property
    def _at_set_levels(self) -> bool:
        """Whether these are spectra of standards that share a few concentrations.

        Held out, kNN then recalls each level exactly, yet it cannot answer between them.
        """
        samples = self.samples
        if samples.n_classes or not is_spectral(samples.layout):
            return False
        return 2 * len(np.unique(samples.y)) <= samples.n_groups

    def _allows(self, recipe: Recipe) -> bool:
        learner = recipe.sole_learner
        if learner.averages_neighbours and len(self.learners) > 1 and self._at_set_levels:
            return False
        return recipe.learner.kind in self.learners and (
            self.samples.n_classes <= learner.most_classes or needs_only_a_search(recipe)
        )

    def _ranked(self, few: Samples) -> list[Preparation]:
        ways = preparations.for_classes if few.n_classes else preparations.for_amounts
        most = self.effort.screened_rows(bool(few.n_classes))
        screened = self._thinned(most) if len(few) > most else few
        order = ranked(list(ways(few.layout, self.effort)), screened, self.seed)
        if screened is few or not few.n_classes:
            return order
        short, regions = varied(order, self.effort.count(16), 2), best_of_each_crop(order)
        return ranked([*short, *(one for one in regions if one not in short)], few, self.seed)

    def _transforms(self) -> list[Transform]:
        """For a positive target with a long upper tail."""
        y = self.samples.y
        if self.samples.n_classes or y.min() <= 0:
            return []
        return ["sqrt", "log"] if np.mean(((y - y.mean()) / y.std()) ** 3) > 1 else []

    def _rematch(self, entries: list[Entry]) -> list[Entry]:
        more = self._thinned(self.effort.final_rows)
        held, results = make_folds(more, 4, self.seed)[:1], []
        for entry in entries:
            with suppress(InputError):
                results.append(refit(entry.recipe, more, held, self.seed))
        return results

    def _suits_all(self, recipe: Recipe, few: Samples) -> bool:
        """A flat spectrum cannot be scaled, and may be among the rows that the search left out."""
        if len(few) == len(self.samples) or not any(s.removes_intensity for s in recipe.preprocess):
            return True
        try:
            Chain.fit(recipe.preprocess, replace(self.samples, origin=None, shared={}))
        except InputError:
            return False
        return True

    def _fallback(self) -> Recipe:
        """Where held-out samples cannot tell recipes apart."""
        if "knn" not in self.learners:
            return Recipe.model_validate({"learner": self.learners[0]})
        return Recipe(k=1) if self.samples.n_classes else Recipe()


def _can_compare(samples: Samples) -> bool:
    if samples.n_groups < _FEWEST_GROUPS or not varies(samples.y):
        return False
    if not samples.n_classes:
        return True
    # A sample can be recognised only if another group holds its class.
    classes = np.unique(np.column_stack([samples.y, samples.groups]), axis=0)[:, 0].astype(int)
    return bool(np.mean(np.bincount(classes)[classes] > 1) > 0.5)


def _some_classes(samples: Samples, count: int) -> Samples:
    """The commonest, so that each keeps several samples when the set is thinned."""
    ranks = class_ranks(samples)[samples.y.astype(int)]
    kept = samples.take(np.flatnonzero(ranks < count), share=False)
    return replace(kept, y=ranks[ranks < count].astype(float), n_classes=count)
