"""The stages of the search: rank the views, tune learners on the best, keep the contenders."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from ...data.folds import class_ranks, make_folds, thin
from ...data.samples import Samples
from ...data.statistics import varies
from ...errors import InputError
from ...methods.normalise import NoNormalising
from ...methods.preprocess.chain import Chain
from ...methods.recipe import Recipe
from ...methods.transform import Transform
from ..tuning import needs_only_a_search
from .blend import affordable, contenders, in_turns, mean_of
from .effort import Effort
from .families import Candidates, LearnerName
from .preprocessings import (
    FEWEST_CHANNELS,
    View,
    best_of_each_crop,
    spectrum_views,
    table_views,
    varied,
)
from .trials import Entry, refit, screen, try_recipe

_FEWEST_GROUPS = 4
_MOST_CLASSES = {"local_pls": 10, "pls": 30, "neural_net": 30, "kernel_ridge": 100, "knn": 100}
"""Past these, a learner (for kNN, its projection or weights) is slow and no match for plain kNN."""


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
        ordered = in_turns(contenders(entries, few))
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
        return samples.take(np.sort(list(distinct.values())), share=False)

    def _finalists(self, few: Samples) -> list[Entry]:
        spectral = few.layout.n_channels >= FEWEST_CHANNELS
        views = self._ranked_views(few) if spectral else table_views()
        if not views:
            return []
        regions = best_of_each_crop(views)
        best = varied(views, self.effort.count(12)) if spectral else views
        candidates = Candidates(best, regions, self._transforms(), self.learners, self.effort)
        folds, finalists = make_folds(few, 5, self.seed), []
        for family in candidates.for_spectra(few) if spectral else candidates.for_tables():
            entries = []
            for recipe in filter(self._allows, family.recipes):
                with suppress(InputError):  # these samples cannot support this recipe
                    entries.append(try_recipe(recipe, few, folds, self.seed))
            finalists += sorted(entries, key=lambda entry: entry.rank)[: family.places]
        return [entry for entry in finalists if np.isfinite(entry.loss)]

    @cached_property
    def _at_set_levels(self) -> bool:
        """Whether these are spectra of standards that share a few concentrations.

        Held out, kNN then recalls each level exactly, yet it cannot answer between them.
        """
        samples = self.samples
        if samples.n_classes or samples.layout.n_channels < FEWEST_CHANNELS:
            return False
        return 2 * len(np.unique(samples.y)) <= samples.n_groups

    def _allows(self, recipe: Recipe) -> bool:
        kind, n_classes = recipe.learner.kind, self.samples.n_classes
        if kind == "knn" and len(self.learners) > 1 and self._at_set_levels:
            return False
        return kind in self.learners and (
            n_classes <= _MOST_CLASSES[kind] or needs_only_a_search(recipe)
        )

    def _ranked_views(self, few: Samples) -> list[View]:
        views, screened = list(spectrum_views(few.layout, self.effort)), few
        if len(few) > self.effort.screened_rows:
            screened = self._thinned(self.effort.screened_rows)
        views = self._rank(views, screened)
        if screened is few:
            return views
        regions = best_of_each_crop(views)[: None if few.n_classes else 2]
        short = varied(views, self.effort.count(16), one_each=False)
        return self._rank([*short, *(view for view in regions if view not in short)], few)

    def _rank(self, views: list[View], samples: Samples) -> list[View]:
        def ranks() -> Iterator[tuple[float, View]]:
            for _, alike in groupby(views, key=lambda view: (view.before, view.filter)):
                # A fresh copy shares these first steps, and lets their output go afterwards.
                fresh = replace(samples, origin=None, shared={})
                for view in alike:
                    with suppress(InputError):
                        yield screen(view.recipe(), fresh, self.seed), view

        return [view for _, view in sorted(ranks(), key=lambda ranked: ranked[0])]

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
        layout = self.samples.layout
        if not self.samples.n_classes:
            return Recipe()
        if layout.columns or layout.n_channels < FEWEST_CHANNELS:
            return Recipe(k=1)
        return Recipe(k=1, normalise=NoNormalising(), distance="correlation")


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
